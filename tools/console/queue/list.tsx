import { useState } from "react";

import { mayOperate } from "../api/client";
import { useAnswer } from "../api/hooks";
import { Queued } from "../api/types";
import { CommonCriteria, requestOf } from "../criteria";
import { moment, partsOf, size } from "../format";
import { address } from "../navigation";
import { Input, onValues, Values } from "../widgets/form";
import { Awaited, Card, ComponentLink, Notice, Patient } from "../widgets/parts";
import { Column, Pager, Table } from "../widgets/table";
import { Actions, Queue } from "./actions";

function columnsOf({ kind, name }: Queue): Column<Queued>[] {
  const link = ({ id }: Queued): string => address(kind, name ? { name, id } : { id });
  const why: Column<Queued>[] = [
    ["Where", (each) => <ComponentLink kind={each.kind} name={each.component} />],
    ["Cause", (each) => <span title={each.filter}>{each.cause}</span>, "cause"],
  ];
  return [
    ["Since", (each) => <a href={link(each)}>{moment(each.time)}</a>, "narrow"],
    ["Patient", (each) => <Patient of={each.headline} />],
    ["Type", (each) => each.headline.type, "code"],
    ...(kind === "queue" ? [] : why),
    ["Size", (each) => size(each.bytes), "number narrow"],
    ["", (each) => <a href={link(each)}>Open</a>, "narrow"],
  ];
}

function Entries({ queue, values }: { queue: Queue; values: Values }): JSX.Element {
  const criteria = requestOf(values);
  const [trail, setTrail] = useState<number[]>([]);
  const [picked, setPicked] = useState<string[] | "all">([]);
  const [report, setReport] = useState<string>();
  const asked = useAnswer(`${queue.kind}/list`, { name: queue.name, ...criteria, from: trail[0] });
  const messages = asked.answer?.messages ?? [];

  // Only what is in sight counts, so that a tick on another page is not acted on.
  const ids = messages.map(({ id }) => id).filter((id) => picked === "all" || picked.includes(id));
  const isPagePicked = ids.length === messages.length;
  const tick = (label: string, isTicked: boolean, next: string[]): JSX.Element => (
    <input type="checkbox" aria-label={label} checked={isTicked} onChange={() => setPicked(next)} />
  );
  const ticks: Column<Queued> = [
    tick("Select all", isPagePicked, isPagePicked ? [] : messages.map(({ id }) => id)),
    ({ id }) =>
      tick(
        "Select",
        ids.includes(id),
        ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id],
      ),
    "narrow",
  ];
  const done = (text: string): void => {
    setReport(text);
    setPicked([]);
    asked.refresh();
  };
  const title =
    picked === "all"
      ? "All that match"
      : ids.length > 0
        ? `${ids.length} selected`
        : "Oldest first";
  const hasOtherPages = asked.answer?.next !== undefined || trail.length > 0;

  return (
    <>
      {report && <Notice tone="good">{report}</Notice>}
      <Card
        title={title}
        aside={
          <>
            {hasOtherPages && isPagePicked && picked !== "all" && (
              <button onClick={() => setPicked("all")}>Select all that match</button>
            )}
            <Actions
              queue={queue}
              ids={picked === "all" ? undefined : ids}
              criteria={criteria}
              criteriaInWords={Object.entries(values)
                .flatMap(([name, value]) => (value ? `${name}: ${value}` : []))
                .join(", ")}
              canChange={messages.some(({ component }) => mayOperate(partsOf(component).locker))}
              done={done}
            />
          </>
        }
      >
        <Awaited asked={asked}>
          {({ next }) => (
            <>
              <Table
                rows={messages}
                columns={[ticks, ...columnsOf(queue)]}
                empty="There are no messages here."
              />
              <Pager trail={trail} setTrail={setTrail} next={next} words={["Earlier", "Later"]} />
            </>
          )}
        </Awaited>
      </Card>
    </>
  );
}

export function QueueList({ queue, component }: { queue: Queue; component?: string }): JSX.Element {
  const [{ values, round }, setSearch] = useState({ values: { component } as Values, round: 0 });
  return (
    <>
      <form
        className="card fields criteria"
        onSubmit={onValues((given) => setSearch({ values: given, round: round + 1 }))}
      >
        {queue.kind !== "queue" && <Input label="Text in the cause" name="cause" />}
        <CommonCriteria values={values} hasPlace={queue.kind !== "queue"} />
        <button className="primary">Search</button>
      </form>
      <Entries key={round} queue={queue} values={values} />
    </>
  );
}
