import { useEffect, useRef } from "react";

import { Link, Stay, Step } from "../api/types";
import { capitalised, duration, moment, partsOf } from "../format";
import { address } from "../navigation";
import { Badge, Card, Padlock } from "../widgets/parts";

export interface Position {
  id: string;
  step: number;
}

function addressOf({ id, step }: Position): string {
  return address("message", { id, step: `${step}` });
}

export function titleOf({ event, component, filter }: Step): string {
  const verb = event === "derived" ? "Made" : capitalised(event);
  if (filter) return `${verb} by ${filter}`;
  const preposition = { queued: "for", delivered: "to" }[event] ?? "at";
  return `${verb} ${preposition} ${partsOf(component).leaf}`;
}

function Crossing({
  id,
  link,
  way,
}: {
  id: string;
  link: Link | null;
  way: "From" | "On to";
}): JSX.Element | null {
  if (!link) return null;
  return link.locked ? (
    <span className="crossing muted">
      <Padlock /> {way} a locker that you may not see
    </span>
  ) : (
    <a className="crossing" href={addressOf({ id, step: link.step })}>
      {way === "From" ? "↑" : "↓"} {way} {link.locker}
    </a>
  );
}

function microseconds(time: string): number {
  return Date.parse(time) * 1e3 + Number(time.slice(-4, -1));
}

function StayCard({
  stay,
  chosen,
  first,
}: {
  stay: Stay;
  chosen: Position;
  first: Step;
}): JSX.Element {
  const { id, parent, batch } = stay;
  return (
    <Card
      title={stay.locker}
      aside={
        <>
          {parent && <span className="muted code">{id}</span>}
          <Badge word={stay.state} />
        </>
      }
    >
      {parent && (
        <a className="crossing" href={address("message", { id: parent })}>
          ↑ A copy or part of {parent}
        </a>
      )}
      <Crossing id={id} link={stay.from} way="From" />
      <ol className="timeline">
        {stay.steps.map((step, place) => (
          <li key={place} className={step.event}>
            <a
              href={addressOf({ id, step: stay.first_step + place })}
              aria-current={id === chosen.id && stay.first_step + place === chosen.step}
            >
              <strong>{titleOf(step)}</strong>
              <time title={moment(step.time)}>
                {step === first
                  ? moment(step.time)
                  : `+${duration(Math.max(0, microseconds(step.time) - microseconds(first.time)) * 1e3)}`}
              </time>
              {step.filter && <small>in {partsOf(step.component).leaf}</small>}
              {step.cause && <small className="cause">{step.cause}</small>}
            </a>
          </li>
        ))}
      </ol>
      <Crossing id={id} link={stay.to} way="On to" />
      {batch && (
        <a className="crossing" href={address("message", { id: batch })}>
          ↓ Into the batch {batch}
        </a>
      )}
    </Card>
  );
}

export function Timeline({ stays, chosen }: { stays: Stay[]; chosen: Position }): JSX.Element {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    frame.current?.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [chosen.id, chosen.step]);
  return (
    <div className="stays" ref={frame}>
      {stays.map((stay, place) => (
        <StayCard key={place} stay={stay} chosen={chosen} first={stays[0]?.steps[0] as Step} />
      ))}
    </div>
  );
}
