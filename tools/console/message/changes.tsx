import { diffArrays } from "diff";
import { useMemo } from "react";

import { Content } from "../api/types";
import { count } from "../format";
import { Empty } from "../widgets/parts";
import { Table } from "../widgets/table";
import { shortened } from "./body";
import { parse, Segment } from "./hl7";
import { labelsOf } from "./labels";

const mostRows = 500;

/** Beyond this many lines, matching them up would freeze the page. */
const mostLinesMatched = 1000;

interface Difference {
  where: string;
  label?: string;
  before?: string;
  after?: string;
}

/** Pairs what was removed with what was added in its place. */
function unlike<Line>(
  before: Line[],
  after: Line[],
  textOf: (line: Line) => string,
): [Line?, Line?][] {
  const zipped = (old: Line[], fresh: Line[]): [Line?, Line?][] =>
    Array.from({ length: Math.max(old.length, fresh.length) }, (_, place) => [
      old[place],
      fresh[place],
    ]);
  const isSame = (one?: Line, other?: Line): boolean =>
    !!one && !!other && textOf(one) === textOf(other);
  if (before.length + after.length > mostLinesMatched) {
    return zipped(before, after).filter((pair) => !isSame(...pair));
  }
  return diffArrays(before, after, { comparator: isSame }).flatMap((run, place, runs) => {
    if (run.removed)
      return zipped(run.value, runs[place + 1]?.added ? (runs[place + 1]?.value ?? []) : []);
    return run.added && !runs[place - 1]?.removed ? zipped([], run.value) : [];
  });
}

function ofBodies(before: string, after: string): Difference[] {
  const [old, fresh] = [parse(before), parse(after)];
  if (!old || !fresh) {
    const linesOf = (body: string): { text: string; number: number }[] =>
      body.split(/\r\n?|\n/).map((text, place) => ({ text, number: place + 1 }));
    return unlike(linesOf(before), linesOf(after), (line) => line.text).map(([one, other]) => ({
      where: `Line ${(other ?? one)?.number}`,
      before: one?.text,
      after: other?.text,
    }));
  }
  const whole = (body: string, segment?: Segment): string | undefined =>
    segment && body.slice(segment.start, segment.end);
  return unlike(old.segments, fresh.segments, (segment) => segment.fields.join("\r")).flatMap(
    ([one, other]) => {
      if (!one || one.name !== other?.name) {
        return [
          {
            where: (other ?? one)?.path ?? "",
            before: whole(before, one),
            after: whole(after, other),
          },
        ];
      }
      const longer = one.fields.length > other.fields.length ? one : other;
      return longer.fields.map((_, number): Difference => ({
        where: `${other.path}-${number}`,
        label: labelsOf(one.name)[number],
        before: one.fields[number],
        after: other.fields[number],
      }));
    },
  );
}

function differences(before: Content, after: Content): Difference[] {
  const [old, fresh] = [
    new Map(Object.entries(before.properties)),
    new Map(Object.entries(after.properties)),
  ];
  const names = new Set([...old.keys(), ...fresh.keys()]);
  names.delete("route:Definition"); // The engine's doing, and not the filter's.
  const ofProperties = [...names].map((name): Difference => ({
    where: name,
    label: "Property",
    before: old.get(name)?.join("\n"),
    after: fresh.get(name)?.join("\n"),
  }));
  const isChange = (each: Difference): boolean => (each.before ?? "") !== (each.after ?? "");
  const ofBody = ofBodies(before.body, after.body).filter(isChange);
  if (ofBody.length === 0 && before.body !== after.body) {
    ofBody.push({ where: "Body", label: "Only line ends or empty fields" });
  }
  return [...ofBody, ...ofProperties.filter(isChange)];
}

export function Changes({ before, after }: { before: Content; after: Content }): JSX.Element {
  const rows = useMemo(() => differences(before, after), [before, after]);
  return (
    <>
      <Table
        rows={rows.slice(0, mostRows)}
        empty="This step changed nothing."
        columns={[
          [
            "What",
            (each) => (
              <>
                <span className="code">{shortened(each.where, 40)}</span>{" "}
                <span className="muted">{each.label}</span>
              </>
            ),
            "narrow",
          ],
          ["Before", (each) => each.before && <del>{shortened(each.before)}</del>, "code value"],
          ["After", (each) => each.after && <ins>{shortened(each.after)}</ins>, "code value"],
        ]}
      />
      {rows.length > mostRows && (
        <Empty>{count(rows.length - mostRows)} more changes are left out.</Empty>
      )}
    </>
  );
}
