import { useState } from "react";

import { call } from "../api/client";
import { useAttempt } from "../api/hooks";
import { useScene } from "../api/scene";
import { Change, QueueKind } from "../api/types";
import { capitalised, counted } from "../format";
import { download } from "../message/body";
import { ComponentInput, Dialog, Input, Values } from "../widgets/form";
import { Failure } from "../widgets/parts";

/** The name is for the queue of a route or output. */
export interface Queue {
  kind: QueueKind;
  name?: string;
}

export const resumptions: Partial<Record<QueueKind, Change>> = {
  errors: "reprocess",
  held: "release",
};

const words: Record<Change, [verb: string, done: string, effect: string]> = {
  reprocess: ["Reprocess", "reprocessed", "Each is tried again where it failed."],
  release: ["Release", "released", "Each goes on from where it was held."],
  reinject: [
    "Reinject",
    "reinjected",
    "Each goes to all routes of its original input. Outputs that had it get it again.",
  ],
  redirect: [
    "Redirect",
    "redirected",
    "Each goes to the start of a route, to an output, or to the routes of an input.",
  ],
  edit: [
    "Set property",
    "changed",
    "Each gets this value in place of any other. Without a value it loses the property.",
  ],
  delete: ["Delete", "deleted", "Each leaves the queue for good, and is never delivered."],
};

export function report(change: Change, count: number): string {
  return capitalised(`${counted(count, "message")} ${words[change][1]}.`);
}

/** Buttons for the messages with these ids, or without any for all that meet the criteria. */
export function Actions(props: {
  queue: Queue;
  ids?: string[];
  criteria?: object;
  criteriaInWords?: string;
  canChange: boolean;
  done: (report: string, change: Change) => void;
}): JSX.Element {
  const { queue, ids } = props;
  const scene = useScene();
  const saving = useAttempt();
  const [asked, setAsked] = useState<Change>();
  const resumption = resumptions[queue.kind];
  const changes: Change[] = [
    ...(resumption ? [resumption] : []),
    "reinject",
    "redirect",
    "edit",
    "delete",
  ];

  const apply = async (change: Change, { to, property, value }: Values): Promise<void> => {
    const set = property && { [property.trim()]: value === undefined ? [] : [value] };
    const selection = ids ? { ids } : { ...props.criteria, all: true };
    const { count } = await call(`${queue.kind}/${change}`, {
      name: queue.name,
      ...selection,
      to,
      set,
    });
    scene.refresh();
    props.done(report(change, count), change);
  };
  const save = async (): Promise<void> => {
    for (const id of ids ?? [])
      download(id, await call(`${queue.kind}/show`, { name: queue.name, id }));
  };

  return (
    <>
      <Failure error={saving.error} />
      <button disabled={!ids?.length || saving.isBusy} onClick={() => saving.run(save)}>
        Download
      </button>
      {props.canChange &&
        changes.map((change) => (
          <button key={change} disabled={ids?.length === 0} onClick={() => setAsked(change)}>
            {words[change][0]}
          </button>
        ))}
      {asked && (
        <Dialog
          title={`${words[asked][0]}: ${ids ? counted(ids.length, "message") : "all that match, listed or not"}`}
          verb={words[asked][0]}
          confirm={(values) => apply(asked, values)}
          close={() => setAsked(undefined)}
        >
          {!ids && (
            <p>
              <strong>{props.criteriaInWords || "The whole queue"}</strong>
            </p>
          )}
          <p>{words[asked][2]}</p>
          {asked === "redirect" && <ComponentInput label="To" name="to" required />}
          {asked === "edit" && <Input label="Property" name="property" required />}
          {asked === "edit" && <Input label="Value" name="value" />}
        </Dialog>
      )}
    </>
  );
}
