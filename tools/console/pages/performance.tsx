import { useEffect, useState } from "react";

import { useAnswer } from "../api/hooks";
import { Counters, Distribution, Status, Worker } from "../api/types";
import { capitalised, count, duration, percent, rate } from "../format";
import { Awaited, Card, ComponentLink, Page } from "../widgets/parts";
import { Plot, Series } from "../widgets/plot";
import { Column, Table } from "../widgets/table";

const mostSamples = 150;
const mostOutputs = 100;

/** What happened between two readings: for each plot, the value of each of its lines. */
interface Sample {
  time: number;
  plots: Record<"rates" | "latency" | "busy" | "flushes", Record<string, number | null>>;
}

type Distributions = (Distribution | null | undefined)[];

function percentiles(before: Distributions, now: Distributions): Record<string, number | null> {
  const counts = new Map<number, number>();
  for (const [sign, all] of [[-1, before] as const, [1, now] as const]) {
    for (const [value, times] of all.flatMap((each) => each?.buckets ?? [])) {
      counts.set(value, (counts.get(value) ?? 0) + sign * times);
    }
  }
  const buckets = [...counts]
    .filter(([, times]) => times > 0)
    .sort(([one], [other]) => one - other);
  const total = buckets.reduce((sum, [, times]) => sum + times, 0);
  const at = (share: number): number | null => {
    let seen = 0;
    return buckets.find(([, times]) => (seen += times) >= share * total)?.[0] ?? null;
  };
  return { p50: at(0.5), p99: at(0.99) };
}

function sampleOf(before: Status, now: Status): Sample {
  const ns = now.engine.uptime_ns - before.engine.uptime_ns;
  const perSecond = (figure: (point: Counters) => number): number => {
    const [old, total] = [before, now].map(({ points }) =>
      points.reduce((sum, each) => sum + figure(each), 0),
    );
    return (Math.max(0, (total ?? 0) - (old ?? 0)) / ns) * 1e9;
  };
  const latencies = ({ points }: Status): Distributions => points.map((each) => each.latency_ns);
  const busy = now.workers.map(({ worker, busy_ns }): [string, number] => [
    `Worker ${worker}`,
    (busy_ns - (before.workers[worker]?.busy_ns ?? 0)) / ns,
  ]);
  return {
    time: Date.now(),
    plots: {
      rates: {
        Admitted: perSecond((each) => each.admitted),
        Retried: perSecond((each) => each.retried),
      },
      latency: percentiles(latencies(before), latencies(now)),
      busy: Object.fromEntries(busy),
      flushes: percentiles([before.engine.journal?.flush_ns], [now.engine.journal?.flush_ns]),
    },
  };
}

function Plots({ status }: { status: Status }): JSX.Element {
  const [{ samples }, setPast] = useState({ last: status, samples: [] as Sample[] });
  useEffect(() => {
    setPast(({ last, samples }) => ({
      last: status,
      samples:
        last === status ? samples : [...samples.slice(1 - mostSamples), sampleOf(last, status)],
    }));
  }, [status]);

  const plot = (
    title: string,
    name: keyof Sample["plots"],
    format: (value: number) => string,
  ): JSX.Element => {
    const series = Object.keys(samples[0]?.plots[name] ?? {}).map((label): Series => ({
      label,
      data: samples.map(({ time, plots }) => ({ x: time, y: plots[name][label] ?? null })),
    }));
    return (
      <Card title={title}>
        <Plot series={series} format={format} />
      </Card>
    );
  };
  return (
    <div className="columns">
      {plot("Messages", "rates", rate)}
      {plot("Latency, from admission to delivery", "latency", duration)}
      {status.workers.length > 0 && plot("Time with work", "busy", percent)}
      {status.engine.journal?.flush_ns !== undefined &&
        plot("Journal flushes", "flushes", duration)}
    </div>
  );
}

function Workers({ workers }: { workers: Worker[] }): JSX.Element {
  const measured = Object.entries(workers[0]?.cpu_counters ?? {}).filter(
    ([, { total }]) => total !== undefined,
  );
  const cpuColumns = measured.map(([name]): Column<Worker> => [
    name === "cpu_ns" ? "CPU time" : capitalised(name.replace("_", " ")),
    (each) => (name === "cpu_ns" ? duration : count)(each.cpu_counters?.[name]?.total ?? 0),
    "number",
  ]);
  return (
    <Card title="Workers">
      <Table
        rows={workers}
        empty="Workers serve all lockers, so seeing them takes the right to view all."
        columns={[
          [
            "Worker",
            (each) => `${each.worker}, ${each.cpu === null ? "not pinned" : `on CPU ${each.cpu}`}`,
            "narrow",
          ],
          ["Messages", (each) => count(each.messages), "number"],
          ["Busy", (each) => percent(each.busy_share ?? 0), "number"],
          ["Usual batch", (each) => count(each.batch_sizes?.p50 ?? 0), "number"],
          ["Sleeps", (each) => count(each.sleeps), "number"],
          ["System calls", (each) => count(each.system_calls), "number"],
          ["Crossings", (each) => count(each.crossings), "number"],
          ...cpuColumns,
        ]}
      />
    </Card>
  );
}

function Outputs({ points }: { points: Counters[] }): JSX.Element {
  const slowness = (point: Counters): number => point.latency_ns?.p99 ?? 0;
  const timed = points
    .filter((each) => each.latency_ns)
    .sort((one, other) => slowness(other) - slowness(one));
  return (
    <Card title="Latency at each output, slowest first">
      <Table
        rows={timed.slice(0, mostOutputs)}
        empty="Nothing has been delivered yet."
        columns={[
          ["Output", (each) => <ComponentLink kind="point" name={each.name} />],
          ["Messages", (each) => count(each.messages), "number"],
          ...(["p50", "p99", "p99.9", "max"] as const).map((rank): Column<Counters> => [
            rank,
            (each) => duration(each.latency_ns?.[rank]),
            "number",
          ]),
        ]}
      />
    </Card>
  );
}

export function PerformancePage(): JSX.Element {
  const asked = useAnswer("status", undefined, "live");
  return (
    <Page
      title="Performance"
      about="Plots begin when this page is opened. Tables count from the engine's start."
    >
      <Awaited asked={asked}>
        {(status) => (
          <>
            <Plots status={status} />
            <Workers workers={status.workers} />
            <Outputs points={status.points} />
          </>
        )}
      </Awaited>
    </Page>
  );
}
