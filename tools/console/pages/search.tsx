import { useState } from "react";

import { useAnswer } from "../api/hooks";
import { Match } from "../api/types";
import { CommonCriteria, requestOf } from "../criteria";
import { moment } from "../format";
import { address } from "../navigation";
import { Input, onValues, Select, Values } from "../widgets/form";
import { Awaited, Badge, Card, ComponentLink, LagNotice, Page, Patient } from "../widgets/parts";
import { Column, Pager, Table } from "../widgets/table";

const states = [
  "",
  "delivered",
  "queued",
  "failed",
  "held",
  "dropped",
  "deleted",
  "split",
  "batched",
  "left",
];

const columns: Column<Match>[] = [
  [
    "Last moved",
    (each) => <a href={address("message", { id: each.id })}>{moment(each.last.time)}</a>,
    "narrow",
  ],
  ["Patient", (each) => <Patient of={each.headline} />],
  ["Type", (each) => each.headline.type, "code"],
  ["Control id", (each) => each.headline.control_id, "code"],
  ["State", (each) => <Badge word={each.state} />],
  ["Where", ({ last }) => <ComponentLink kind={last.kind} name={last.component} />],
  ["", (each) => <a href={address("message", { id: each.id })}>Open</a>, "narrow"],
];

function Results({ values }: { values: Values }): JSX.Element {
  const [cursors, setCursors] = useState<string[]>([]);
  const asked = useAnswer("messages/search", { ...requestOf(values), cursor: cursors[0] });
  return (
    <>
      <LagNotice lag={asked.answer?.lag} />
      <Card>
        <Awaited asked={asked}>
          {({ messages, cursor }) => (
            <>
              <Table
                rows={messages}
                columns={columns}
                empty={
                  cursor
                    ? "None so far, but older messages are yet to be searched."
                    : values.value
                      ? "No message matches. An id or a family name must be whole; for a part of one, use Text in the body."
                      : "No message matches."
                }
              />
              <Pager
                trail={cursors}
                setTrail={setCursors}
                next={cursor}
                words={["Newer", "Older"]}
              />
            </>
          )}
        </Awaited>
      </Card>
    </>
  );
}

export function SearchPage({
  values,
  search,
}: {
  values: Values;
  search: (values: Values) => void;
}): JSX.Element {
  return (
    <Page title="Messages" about="Everything that has passed through your lockers, latest first.">
      <form className="card fields criteria" onSubmit={onValues(search)}>
        <Input label="Patient, control id or value" name="value" defaultValue={values.value} />
        <Select label="State" name="state" choices={states} chosen={values.state} />
        <CommonCriteria values={values} hasPlace />
        <button className="primary">Search</button>
      </form>
      <Results values={{ ...values, value: values.value?.trim() }} />
    </Page>
  );
}
