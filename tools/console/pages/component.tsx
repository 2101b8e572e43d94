import { useAnswer } from "../api/hooks";
import { keyOf, useScene } from "../api/scene";
import { Details } from "../api/types";
import { ConnectionsTab } from "../component/connections";
import { ManagementTab } from "../component/management";
import { PathTab, UsesTab } from "../component/path";
import { Switch } from "../component/switch";
import { count, duration, partsOf, rate } from "../format";
import { address, go } from "../navigation";
import { QueueList } from "../queue/list";
import { Awaited, Badge, Failure, Notice, Page, Tabs, Tile } from "../widgets/parts";

function Tiles({ summary, status }: Details): JSX.Element {
  const component = keyOf(summary);
  const live = useScene().components.get(component);
  return (
    <div className="tiles">
      <Tile
        label="Messages"
        value={count(summary.messages)}
        href={address("search", { component })}
      />
      <Tile label="Rate" value={rate(live?.rate)} />
      <Tile label="Queued" value={count(summary.queued)} />
      <Tile
        label="Errors"
        value={count(summary.errors)}
        tone={summary.errors > 0 ? "error" : ""}
        href={address("errors", { component })}
      />
      <Tile label="Held" value={count(summary.held)} href={address("held", { component })} />
      {status.latency_ns && <Tile label="Latency, p99" value={duration(status.latency_ns.p99)} />}
    </div>
  );
}

function Component(props: { details: Details; tab?: string; refresh: () => void }): JSX.Element {
  const { details, refresh } = props;
  const { summary, status } = details;
  const name = keyOf(summary);
  const { locker, folder, leaf } = partsOf(summary.name);
  const isPoint = summary.kind === "point";
  const tabs: Record<string, JSX.Element | false> = {
    Path: <PathTab of={summary} />,
    Uses: isPoint && <UsesTab of={summary} />,
    Connections: summary.address !== "" && <ConnectionsTab of={summary} />,
    Management: <ManagementTab details={details} refresh={refresh} />,
    Queue: !(isPoint && summary.mode === "input") && <QueueList queue={{ kind: "queue", name }} />,
  };
  const names = Object.keys(tabs).filter((each) => tabs[each]);
  const tab = names.find((each) => each === props.tab) ?? "Path";

  return (
    <Page
      title={
        <>
          {leaf} <Badge word={summary.state} />
        </>
      }
      about={[
        locker,
        folder,
        summary.type,
        isPoint && summary.mode,
        summary.address.replace(/:0$/, `:${status.port}`),
      ]
        .filter(Boolean)
        .join(" · ")}
      aside={<Switch of={summary} onChange={refresh} />}
    >
      <Failure error={summary.cause} />
      {status.blocker && (
        <Notice tone="warning">
          A failed message holds this route up.{" "}
          <a href={address("errors", { id: status.blocker })}>Repair it</a>
        </Notice>
      )}
      <Tiles {...details} />
      <Tabs
        names={names}
        chosen={tab}
        choose={(chosen) => go("component", { name, tab: chosen })}
      />
      {tabs[tab]}
    </Page>
  );
}

export function ComponentPage({ name, tab }: { name: string; tab?: string }): JSX.Element {
  const asked = useAnswer("component", { name }, "live");
  return (
    <Awaited asked={asked}>
      {(details) => <Component details={details} tab={tab} refresh={asked.refresh} />}
    </Awaited>
  );
}
