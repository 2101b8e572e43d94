import { ReactNode, useMemo, useState } from "react";

import { Content, Properties } from "../api/types";
import { count } from "../format";
import { Empty } from "../widgets/parts";
import { Table } from "../widgets/table";
import { Hl7, parse, Segment } from "./hl7";
import { aboutSegment, labelsOf } from "./labels";

const segmentsAtOnce = 100;
const mostFields = 200;
export const longestValue = 2000;
const longestText = 200_000;

export function shortened(text: string, most = longestValue): string {
  return text.length > most
    ? `${text.slice(0, most)}… and ${count(text.length - most)} more characters`
    : text;
}

/** Lays out the fields that have a value, and with `isFull` also those that are usual. */
export function Fields(props: {
  hl7: Hl7;
  isFull?: boolean;
  show?: (segment: Segment, number: number) => ReactNode;
}): JSX.Element {
  const { segments } = props.hl7;
  const [shown, setShown] = useState(segmentsAtOnce);
  const show = props.show ?? ((segment, number) => shortened(segment.fields[number] ?? ""));
  const rowsOf = (segment: Segment): JSX.Element[] => {
    const labels = labelsOf(segment.name);
    const isWanted = (number: number): boolean =>
      props.isFull ? number < segment.fields.length || number in labels : !!segment.fields[number];
    return Array.from({ length: mostFields }, (_, place) => place + 1)
      .filter(isWanted)
      .map((number) => (
        <tr key={number}>
          <td className="code muted narrow">{`${shortened(segment.path, 12)}-${number}`}</td>
          <td className="muted narrow">{labels[number]}</td>
          <td className="code value">{show(segment, number)}</td>
        </tr>
      ));
  };
  return (
    <>
      <table className="hl7">
        {segments.slice(0, shown).map((segment, place) => (
          <tbody key={place}>
            <tr>
              <th colSpan={3}>
                <span className="code">{shortened(segment.path)}</span> {aboutSegment(segment.name)}
              </th>
            </tr>
            {rowsOf(segment)}
          </tbody>
        ))}
      </table>
      {segments.length > shown && (
        <footer className="row">
          <button type="button" onClick={() => setShown(2 * shown)}>
            Show more of {count(segments.length)} segments
          </button>
        </footer>
      )}
    </>
  );
}

export function Text({ body }: { body: string }): JSX.Element {
  if (body === "") return <Empty>The body is empty.</Empty>;
  return <pre>{shortened(body, longestText).replace(/\r\n?/g, "\n")}</pre>;
}

function PropertyTable({ properties }: { properties: Properties }): JSX.Element {
  return (
    <Table
      rows={Object.entries(properties).flatMap(([name, values]) =>
        values.map((value) => ({ name, value })),
      )}
      empty="It has no properties."
      columns={[
        ["Property", (each) => each.name, "narrow"],
        ["Value", (each) => shortened(each.value), "code value"],
      ]}
    />
  );
}

/** The ways to look at a message, by the names of their tabs. */
export function useViews({ body, properties }: Content): Record<string, JSX.Element> {
  const hl7 = useMemo(() => parse(body), [body]);
  return {
    ...(hl7 && { Fields: <Fields hl7={hl7} /> }),
    Text: <Text body={body} />,
    Properties: <PropertyTable properties={properties} />,
  };
}

/** Byte for byte, given a content that was not decoded. */
export function download(id: string, { body, encoding }: Content): void {
  const bytes =
    encoding === "latin-1" ? Uint8Array.from(body, (letter) => letter.charCodeAt(0)) : body;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = `${id}.msg`;
  link.click();
  URL.revokeObjectURL(link.href);
}
