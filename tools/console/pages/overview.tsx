import { useState } from "react";

import { keyOf, Live, useScene } from "../api/scene";
import { Switch } from "../component/switch";
import { count, counted, duration, partsOf, rate } from "../format";
import { address } from "../navigation";
import { Badge, Card, ComponentLink, Empty, Notice, Page, Tile } from "../widgets/parts";

const mostRows = 500;

function grouped(all: Live[], by: "locker" | "folder"): [string, Live[]][] {
  const groups = new Map<string, Live[]>();
  for (const each of all) {
    const name = partsOf(each.name)[by];
    groups.get(name)?.push(each) ?? groups.set(name, [each]);
  }
  return [...groups].sort(([one], [other]) => one.localeCompare(other));
}

function sum(all: Live[], figure: (each: Live) => number): number {
  return all.reduce((total, each) => total + figure(each), 0);
}

function Figure({ value, tone, href }: { value: number; tone: string; href: string }): JSX.Element {
  return (
    <td className="number">
      {value === 0 ? (
        <span className="faint">0</span>
      ) : (
        <a className={`badge ${tone}`} href={href}>
          {count(value)}
        </a>
      )}
    </td>
  );
}

function Row({ of }: { of: Live }): JSX.Element {
  const name = keyOf(of);
  return (
    <tr data-name={name}>
      <td className={`name ${of.kind}`}>
        <ComponentLink {...of} isBrief />
      </td>
      <td className="muted">{of.kind === "route" ? "route" : `${of.type}, ${of.mode}`}</td>
      <td title={of.cause}>
        <Badge word={of.state} />
      </td>
      <td className="number">{of.address && count(of.connections)}</td>
      <td className="number">{count(of.messages)}</td>
      <td className="number">{rate(of.rate)}</td>
      <Figure value={of.queued} tone="queued" href={address("component", { name, tab: "Queue" })} />
      <Figure value={of.errors} tone="error" href={address("errors", { component: name })} />
      <Figure value={of.held} tone="held" href={address("held", { component: name })} />
      <td className="number">
        <Switch of={of} />
      </td>
    </tr>
  );
}

function Locker({ name, components }: { name: string; components: Live[] }): JSX.Element {
  const running = components.filter((each) => each.state === "running").length;
  return (
    <Card
      title={name}
      aside={<span className="muted">{`${running} of ${components.length} running`}</span>}
    >
      <table className="overview">
        <thead>
          <tr>
            <th>Name</th>
            <th>Type</th>
            <th>State</th>
            {["Connections", "Messages", "Rate", "Queued", "Errors", "Held", ""].map((title) => (
              <th key={title} className="number">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        {grouped(components, "folder").map(([folder, members]) => (
          <tbody key={folder} className={folder && "folder"}>
            {folder && (
              <tr>
                <th colSpan={10}>{folder}</th>
              </tr>
            )}
            {members.map((each) => (
              <Row key={keyOf(each)} of={each} />
            ))}
          </tbody>
        ))}
      </table>
    </Card>
  );
}

export function OverviewPage(): JSX.Element | null {
  const { overview, components } = useScene();
  const [filter, setFilter] = useState("");
  if (!overview) return null;

  const all = [...components.values()];
  const inputs = all.filter(
    (each) => each.kind === "point" && each.type !== "router" && each.mode !== "output",
  );
  const running = all.filter((each) => each.state === "running").length;
  const found = all.filter((each) =>
    `${each.name} ${each.state}`.toLowerCase().includes(filter.toLowerCase()),
  );
  return (
    <Page
      title="Overview"
      about={`Up for ${duration(overview.uptime_ns)}`}
      aside={
        <input
          type="search"
          aria-label="Filter by name or state"
          placeholder="Filter by name or state"
          onChange={(event) => setFilter(event.target.value.trim())}
        />
      }
    >
      <div className="tiles">
        <Tile
          label="Running"
          value={`${count(running)} of ${count(all.length)}`}
          tone={running < all.length ? "warning" : ""}
        />
        <Tile
          label="At the inputs"
          value={rate(
            all[0]?.rate === undefined ? undefined : sum(inputs, (each) => each.rate ?? 0),
          )}
          href={address("performance")}
        />
        <Tile label="Queued" value={count(sum(all, (each) => each.queued))} />
        <Tile
          label="Errors"
          value={count(overview.errors)}
          tone={overview.errors > 0 ? "error" : ""}
          href={address("errors")}
        />
        <Tile label="Held" value={count(overview.held)} href={address("held")} />
      </div>
      {overview.orphans.map(({ name, queued }) => (
        <Notice key={name} tone="warning">
          {name} is no longer configured, and has{" "}
          <a href={address("queue", { name })}>{counted(queued, "message")} waiting</a>.
        </Notice>
      ))}
      {grouped(found.slice(0, mostRows), "locker").map(([name, members]) => (
        <Locker key={name} name={name} components={members} />
      ))}
      {found.length > mostRows && (
        <Empty>{count(found.length - mostRows)} more are left out. Use the filter.</Empty>
      )}
      {found.length === 0 && (
        <Card>
          <Empty>
            {filter
              ? "No route or point matches."
              : "There are no routes or points in your lockers."}
          </Empty>
        </Card>
      )}
    </Page>
  );
}
