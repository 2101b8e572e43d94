import { ReactNode } from "react";

import { call } from "../api/client";
import { useAnswer, useAttempt } from "../api/hooks";
import { keyOf } from "../api/scene";
import { Details, Throttle } from "../api/types";
import { count, counted, duration } from "../format";
import { Input, onValues, Select, Values } from "../widgets/form";
import { Card, Facts, Failure } from "../widgets/parts";
import { Table } from "../widgets/table";

interface Props {
  details: Details;
  refresh: () => void;
}

function SettingForm(
  props: Props & { apply: (values: Values) => Promise<unknown>; children: ReactNode },
): JSX.Element | null {
  const { run, isBusy, error } = useAttempt();
  if (!props.details.summary.may_operate) return null;
  return (
    <form
      className="setting"
      onSubmit={onValues((values) => run(() => props.apply(values).then(props.refresh)))}
    >
      <div className="fields">
        {props.children}
        <button className="primary" disabled={isBusy}>
          Apply
        </button>
      </div>
      <Failure error={error} />
      <p className="muted">A change here lasts until the next reload.</p>
    </form>
  );
}

function describe(throttle: Throttle | null): string {
  if (!throttle) return "None";
  const scope = throttle.per_connection ? "for each connection" : "for the whole point";
  return `${counted(throttle.messages, "message")} per ${throttle.per}, ${throttle.behavior}, ${scope}`;
}

function ThrottleCard(props: Props & { direction: "in" | "out" }): JSX.Element {
  const { direction, details } = props;
  const name = keyOf(details.summary);
  const throttle = details.status[`throttle_${direction}`];
  const senders = useAnswer("connections", direction === "in" ? { name } : null, "live").answer;
  const heldBack = senders
    ? `${counted(senders.at_gate, "sender")} with a message ready`
    : counted(details.status.queued, "queued message");
  const apply = ({ messages, per, behavior, per_connection }: Values): Promise<unknown> =>
    call("throttle", {
      name,
      direction,
      messages: Number(messages ?? -1),
      per,
      behavior,
      per_connection: !!per_connection,
    });

  return (
    <Card title={direction === "in" ? "Incoming throttle" : "Outgoing throttle"}>
      <Facts
        of={{
          Limit: describe(throttle),
          "Holding back": throttle && heldBack,
          "Oldest has waited":
            throttle && !senders && details.status.oldest_ns && duration(details.status.oldest_ns),
          "Pauses so far": throttle && count(details.status.throttle_waits),
        }}
      />
      <SettingForm key={describe(throttle)} {...props} apply={apply}>
        <Input
          label="Messages"
          name="messages"
          type="number"
          min={1}
          placeholder="no limit"
          defaultValue={throttle?.messages}
        />
        <Input label="Per" name="per" defaultValue={throttle?.per ?? "1s"} />
        <Select
          label="Behavior"
          name="behavior"
          choices={["bursty", "linear"]}
          chosen={throttle?.behavior}
        />
        <Input
          label="For each connection"
          name="per_connection"
          type="checkbox"
          defaultChecked={throttle?.per_connection}
        />
      </SettingForm>
    </Card>
  );
}

function RouteCards(props: Props): JSX.Element {
  const { summary, status } = props.details;
  const priorities = ["low", "below-normal", "normal", "above-normal", "high", "realtime"];
  return (
    <>
      <Card title="Priority">
        <Facts of={{ Now: status.priority }} />
        <SettingForm
          key={status.priority}
          {...props}
          apply={({ priority }) => call("priority", { name: keyOf(summary), priority })}
        >
          <Select label="Change to" name="priority" choices={priorities} chosen={status.priority} />
        </SettingForm>
      </Card>
      <Card title="Filters">
        <Table
          rows={status.filters}
          empty="This route has no filters."
          columns={[
            ["Filter", (each) => each.name],
            ["Calls", (each) => count(each.calls), "number"],
            ["Mean time", (each) => duration(each.mean_ns), "number"],
          ]}
        />
      </Card>
    </>
  );
}

export function ManagementTab(props: Props): JSX.Element {
  const { summary, settings, status } = props.details;
  const { kind, type, mode } = summary;
  const isThrottledIn = ["input", "bidirectional", "in-out"].includes(mode) && type !== "router";
  const isThrottledOut = ["output", "bidirectional", "out-in"].includes(mode);
  return (
    <div className="columns">
      <Card title="Settings">
        <Facts
          of={{
            "Start-up":
              settings.startup +
              (settings.only_if_previously_running ? ", only if it was running" : ""),
            "FIFO mode": settings.fifo,
            "After an error": kind === "route" && (settings.stop_on_error ? "stops" : "goes on"),
            Definitions: settings.definitions && (settings.definitions.join(", ") || "none"),
            Mode: kind === "point" && mode,
            Address: summary.address,
            Worker: `${status.worker}`,
          }}
        />
      </Card>
      {kind === "route" && <RouteCards {...props} />}
      {kind === "point" && isThrottledIn && <ThrottleCard {...props} direction="in" />}
      {kind === "point" && isThrottledOut && <ThrottleCard {...props} direction="out" />}
    </div>
  );
}
