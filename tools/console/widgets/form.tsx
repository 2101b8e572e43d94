import { FormEvent, InputHTMLAttributes, ReactNode, useEffect, useId, useRef } from "react";

import { useAttempt } from "../api/hooks";
import { keyOf, useScene } from "../api/scene";
import { Failure } from "./parts";

export type Values = Partial<Record<string, string>>;

/** A submit handler that gets what is filled in, by name. */
export function onValues(
  use: (values: Values) => void,
): (event: FormEvent<HTMLFormElement>) => void {
  return (event) => {
    event.preventDefault();
    const filled = [...new FormData(event.currentTarget)].filter(([, value]) => value !== "");
    use(Object.fromEntries(filled) as Values);
  };
}

type InputProps = InputHTMLAttributes<HTMLInputElement> & { label: string; name: string };

export function Input({ label, ...rest }: InputProps): JSX.Element {
  return (
    <label className={rest.type === "checkbox" ? "check" : "input"}>
      <span>{label}</span>
      <input autoComplete="off" spellCheck={false} {...rest} />
    </label>
  );
}

export function Select(props: {
  label: string;
  name: string;
  choices: string[];
  chosen?: string;
}): JSX.Element {
  return (
    <label className="input">
      <span>{props.label}</span>
      <select name={props.name} defaultValue={props.chosen}>
        {props.choices.map((choice) => (
          <option key={choice} value={choice}>
            {choice || "any"}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Suggests the names of routes and points, with the kind in front only where two share one. */
export function ComponentInput(props: InputProps): JSX.Element {
  const { components } = useScene();
  const list = useId();
  const names = [...components.values()].map((each) => {
    const twin = keyOf({ kind: each.kind === "route" ? "point" : "route", name: each.name });
    return components.has(twin) ? keyOf(each) : each.name;
  });
  return (
    <>
      <Input list={list} {...props} />
      <datalist id={list}>
        {names.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

/** Asks before a change, and stays open with the reason if that is refused. */
export function Dialog(props: {
  title: string;
  verb: string;
  confirm: (values: Values) => Promise<unknown>;
  close: () => void;
  children: ReactNode;
}): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const { run, isBusy, error } = useAttempt();
  useEffect(() => void dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} onClose={props.close}>
      <form onSubmit={onValues((values) => run(() => props.confirm(values).then(props.close)))}>
        <h2>{props.title}</h2>
        {props.children}
        <Failure error={error} />
        <footer className="row">
          <button type="button" onClick={props.close}>
            Cancel
          </button>
          <button className={props.verb === "Delete" ? "danger" : "primary"} disabled={isBusy}>
            {props.verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
