import { useState } from "react";

import { call, currentSession, mayOperate } from "../api/client";
import { useAnswer, useAttempt } from "../api/hooks";
import { useScene } from "../api/scene";
import { Change, QueuedContent } from "../api/types";
import { moment, partsOf, size } from "../format";
import { Text } from "../message/body";
import { Draft, draftOf, editOf, Editor } from "../message/editor";
import { Viewer } from "../message/viewer";
import { address } from "../navigation";
import { nameOf } from "../pages/message";
import { Awaited, Card, ComponentLink, Facts, Failure, Notice, Page } from "../widgets/parts";
import { Actions, Queue, report, resumptions } from "./actions";

interface Props {
  queue: Queue;
  entry: QueuedContent;
  done: (report: string, change: Change) => void;
}

function Body({ queue, entry, done }: Props): JSX.Element {
  const scene = useScene();
  const [draft, setDraft] = useState<Draft>();
  const { run, isBusy, error } = useAttempt();
  const canChange = mayOperate(partsOf(entry.component).locker);
  if (!draft) {
    const buttons = (
      <>
        <Actions queue={queue} ids={[entry.id]} canChange={canChange} done={done} />
        {canChange && (
          <button className="primary" onClick={() => setDraft(draftOf(entry))}>
            Edit
          </button>
        )}
      </>
    );
    return (
      <Card title="Message" aside={buttons}>
        <Viewer content={entry} />
      </Card>
    );
  }

  const edit = editOf(entry, draft);
  const resumption = resumptions[queue.kind];
  const save = async (then?: Change): Promise<void> => {
    const selection = { name: queue.name, ids: [entry.id] };
    let { count } = await call(`${queue.kind}/edit`, {
      ...selection,
      ...edit,
      digest: entry.digest,
    });
    if (count === 0) throw new Error("the message has left this queue, so nothing was saved");
    if (then) ({ count } = await call(`${queue.kind}/${then}`, selection));
    setDraft(undefined);
    scene.refresh();
    done(report(then ?? "edit", count), then ?? "edit");
  };
  const buttons = (
    <>
      <button onClick={() => setDraft(undefined)}>Cancel</button>
      <button disabled={isBusy || !edit} onClick={() => run(save)}>
        Save
      </button>
      {resumption && (
        <button
          className="primary"
          disabled={isBusy || !edit}
          onClick={() => run(() => save(resumption))}
        >
          Save and {resumption}
        </button>
      )}
    </>
  );
  return (
    <Card title="Editing" aside={buttons}>
      <Failure error={error} />
      <Editor content={entry} cause={entry.cause} draft={draft} change={setDraft} />
    </Card>
  );
}

export function EntryPage({ queue, id }: { queue: Queue; id: string }): JSX.Element {
  const { kind, name } = queue;
  const asked = useAnswer(`${kind}/show`, { name, id, decode: true });
  const [outcome, setOutcome] = useState<{ text: string; hasLeft: boolean }>();
  const done = (text: string, change: Change): void => {
    setOutcome({ text, hasLeft: change !== "edit" });
    if (change === "edit") asked.refresh();
  };
  const links = (
    <>
      {currentSession()?.has_history && (
        <a className="button" href={address("message", { id })}>
          See its path
        </a>
      )}
      <a className="button" href={address(kind, name ? { name } : {})}>
        Back to the queue
      </a>
    </>
  );

  return (
    <Page
      title={asked.answer ? nameOf(asked.answer.headline) : "Message"}
      about={`Message ${id}`}
      aside={links}
    >
      {outcome && <Notice tone="good">{outcome.text}</Notice>}
      {!outcome?.hasLeft && (
        <Awaited asked={asked}>
          {(entry) => (
            <>
              {entry.cause && (
                <Notice tone={kind === "errors" ? "error" : "warning"}>{entry.cause}</Notice>
              )}
              <Card>
                <Facts
                  of={{
                    Where: <ComponentLink kind={entry.kind} name={entry.component} />,
                    Filter: entry.filter,
                    "Came in at": entry.input && <ComponentLink kind="point" name={entry.input} />,
                    Since: moment(entry.time),
                    Size: size(entry.bytes),
                    Reply: entry.reply && <Text body={entry.reply} />,
                  }}
                />
              </Card>
              <Body queue={queue} entry={entry} done={done} />
            </>
          )}
        </Awaited>
      )}
    </Page>
  );
}
