import { ReactNode } from "react";

import { Asked } from "../api/hooks";
import { keyOf } from "../api/scene";
import { Headline, Kind, Lag } from "../api/types";
import { capitalised, duration, partsOf } from "../format";
import { address } from "../navigation";

interface Section {
  title?: ReactNode;
  aside?: ReactNode;
  children?: ReactNode;
}

export function Page({
  title,
  about,
  aside,
  children,
}: Section & { about?: ReactNode }): JSX.Element {
  return (
    <>
      <header className="heading">
        <div>
          <h1>{title}</h1>
          {about && <div className="muted">{about}</div>}
        </div>
        <div className="row">{aside}</div>
      </header>
      {children}
    </>
  );
}

export function Card({ title, aside, children }: Section): JSX.Element {
  return (
    <section className="card">
      {(title || aside) && (
        <header>
          <h2>{title}</h2>
          <div className="row">{aside}</div>
        </header>
      )}
      {children}
    </section>
  );
}

export function Tile(props: {
  label: string;
  value: string;
  tone?: string;
  href?: string;
}): JSX.Element {
  return (
    <a className={`tile ${props.tone ?? ""}`} href={props.href}>
      <span>{props.label}</span>
      <strong>{props.value}</strong>
    </a>
  );
}

/** The word picks the colour. */
export function Badge({ word }: { word: string }): JSX.Element {
  return <span className={`badge ${word}`}>{word === "left" ? "passed on" : word}</span>;
}

export function Empty({ children }: { children: ReactNode }): JSX.Element {
  return <p className="empty">{children}</p>;
}

export function Notice(props: {
  tone: "good" | "warning" | "error";
  children: ReactNode;
}): JSX.Element {
  return (
    <div className={`notice ${props.tone}`} role={props.tone === "error" ? "alert" : "status"}>
      {props.children}
    </div>
  );
}

export function Failure({ error }: { error?: string }): JSX.Element | null {
  return error ? <Notice tone="error">{capitalised(error)}</Notice> : null;
}

export function Awaited<Answer>(props: {
  asked: Asked<Answer>;
  children: (answer: Answer) => ReactNode;
}): JSX.Element {
  const { answer, error } = props.asked;
  if (answer) return <>{props.children(answer)}</>;
  return error ? <Failure error={error} /> : <p className="empty loading">Loading…</p>;
}

export function LagNotice({ lag }: { lag?: Lag }): JSX.Element | null {
  return lag && lag.ns >= 2e9 ? (
    <Notice tone="warning">
      The index is {duration(lag.ns)} behind, so later events are missing.
    </Notice>
  ) : null;
}

export function Tabs<Name extends string>(props: {
  names: Name[];
  chosen: Name;
  choose: (name: Name) => void;
}): JSX.Element {
  return (
    <div className="tabs" role="tablist">
      {props.names.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          aria-selected={name === props.chosen}
          onClick={() => props.choose(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}

/** Those without a value are left out. */
export function Facts({ of }: { of: Record<string, ReactNode> }): JSX.Element {
  return (
    <dl className="facts">
      {Object.entries(of)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function ComponentLink(props: { kind: Kind; name: string; isBrief?: boolean }): JSX.Element {
  const { locker, folder, leaf } = partsOf(props.name);
  return (
    <a href={address("component", { name: keyOf(props) })} title={props.name}>
      {!props.isBrief && (
        <span className="muted">{[locker, folder].filter(Boolean).join(" / ")} / </span>
      )}
      {leaf}
    </a>
  );
}

export function Patient({ of }: { of: Headline }): JSX.Element {
  return (
    <>
      {of.patient_name} <span className="muted code">{of.patient_id}</span>
    </>
  );
}

export function Padlock(): JSX.Element {
  return (
    <svg
      className="padlock"
      viewBox="0 0 16 16"
      role="img"
      aria-label="A locker that you may not see"
    >
      <rect x="3" y="7" width="10" height="7.5" rx="1.5" fill="currentColor" />
      <path d="M5 7V5a3 3 0 0 1 6 0v2" fill="none" stroke="currentColor" strokeWidth="1.6" />
    </svg>
  );
}
