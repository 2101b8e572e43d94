import { useAnswer } from "../api/hooks";
import { keyOf } from "../api/scene";
import { Summary } from "../api/types";
import { counted, duration, size } from "../format";
import { Awaited, Badge, Card } from "../widgets/parts";
import { Table } from "../widgets/table";

export function ConnectionsTab({ of }: { of: Summary }): JSX.Element {
  const asked = useAnswer("connections", { name: keyOf(of) }, "live");
  return (
    <Card title={counted(asked.answer?.open ?? of.connections, "connection")}>
      <Awaited asked={asked}>
        {({ connections }) => (
          <Table
            rows={connections}
            empty="Nothing is connected."
            columns={[
              ["Peer", (each) => each.peer, "code"],
              ["State", (each) => <Badge word={each.is_at_gate ? "waiting" : "open"} />],
              ["Open for", (each) => duration(each.age_ns), "number"],
              ["Read, not yet admitted", (each) => size(each.pending_bytes), "number"],
            ]}
          />
        )}
      </Awaited>
    </Card>
  );
}
