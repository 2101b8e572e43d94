import { useAnswer } from "../api/hooks";
import { Notification } from "../api/types";
import { capitalised, moment } from "../format";
import { address } from "../navigation";
import { Awaited, Badge, Card, ComponentLink, Page } from "../widgets/parts";
import { Column, Table } from "../widgets/table";

function textOf({ type, kind, component, text, cleared }: Notification): JSX.Element | string {
  if (type !== "errors" || cleared) return capitalised(text);
  return <a href={address("errors", { component: `${kind}:${component}` })}>{capitalised(text)}</a>;
}

const columns: Column<Notification>[] = [
  ["Severity", (each) => <Badge word={each.cleared ? "cleared" : each.severity} />, "narrow"],
  [
    "Where",
    ({ kind, component }) =>
      kind === "engine" ? "The engine" : <ComponentLink kind={kind} name={component} />,
  ],
  ["What", textOf],
  ["Raised", (each) => moment(each.raised), "narrow"],
];

export function NotificationsPage(): JSX.Element {
  const asked = useAnswer("notifications", undefined, "live");
  return (
    <Page title="Notifications" about="Each clears by itself once its cause is gone.">
      <Awaited asked={asked}>
        {({ notifications }) => (
          <>
            <Card title="Standing">
              <Table
                rows={notifications.filter((each) => !each.cleared)}
                columns={columns}
                empty="All is well."
              />
            </Card>
            <Card title="Cleared lately">
              <Table
                rows={notifications.filter((each) => each.cleared)}
                columns={[
                  ...columns,
                  ["Cleared", (each) => each.cleared && moment(each.cleared), "narrow"],
                ]}
                empty="None since the engine started."
              />
            </Card>
          </>
        )}
      </Awaited>
    </Page>
  );
}
