import { useState } from "react";

import { call, mayOperate } from "../api/client";
import { useAnswer, useAttempt } from "../api/hooks";
import { Headline, Stay, Step } from "../api/types";
import { moment, partsOf } from "../format";
import { download } from "../message/body";
import { Position, Timeline, titleOf } from "../message/timeline";
import { Viewer } from "../message/viewer";
import { address } from "../navigation";
import { ComponentInput, Dialog } from "../widgets/form";
import {
  Awaited,
  Card,
  ComponentLink,
  Empty,
  Facts,
  Failure,
  LagNotice,
  Notice,
  Page,
} from "../widgets/parts";

type Place = Position & { what: Step; stay: Stay };

function placesOf(stays: Stay[]): Place[] {
  return stays.flatMap((stay) =>
    stay.steps.map((what, place) => ({ id: stay.id, step: stay.first_step + place, what, stay })),
  );
}

/** What a step that changes a message is compared with: for a copy or part, its parent. */
function formerOf(chosen: Place, places: Place[]): Position | undefined {
  if (!["changed", "edited", "derived"].includes(chosen.what.event)) return undefined;
  if (chosen.step > 0) return { id: chosen.id, step: chosen.step - 1 };
  return places
    .filter((each) => each.id === chosen.stay.parent && each.what.time <= chosen.what.time)
    .pop();
}

export function nameOf({ patient_name, patient_id, type }: Headline): string {
  return [patient_name, patient_id, type].filter(Boolean).join(" · ") || "Message";
}

function Resend({ at, done }: { at: Place; done: (id: string) => void }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const isEntrance = at.what.is_entrance;
  return (
    <>
      <button onClick={() => setOpen(true)}>Resend</button>
      {isOpen && (
        <Dialog
          title="Send this message again?"
          verb="Resend"
          close={() => setOpen(false)}
          confirm={({ to }) =>
            call("messages/resend", { id: at.id, step: at.step, time: at.what.time, to }).then(
              ({ new_id }) => done(new_id),
            )
          }
        >
          <p>
            It goes as it was at this step, under a new id. Receivers that had it get it once more.
          </p>
          <ComponentInput
            label="To"
            name="to"
            required={!isEntrance}
            placeholder={isEntrance ? at.what.component : ""}
          />
        </Dialog>
      )}
    </>
  );
}

/** For each relative that is waiting for an operator. */
function Calls({ stays }: { stays: Stay[] }): JSX.Element {
  const waiting = stays.filter(({ state }) => state === "failed" || state === "held");
  return (
    <>
      {waiting.slice(0, 5).map(({ id, state, steps }) => (
        <Notice key={id} tone={state === "failed" ? "error" : "warning"}>
          <span>
            {state === "failed" ? "In the error queue: " : "In the hold queue: "}
            {steps.filter(({ event }) => event === state).pop()?.cause}
          </span>
          <a className="button" href={address(state === "failed" ? "errors" : "held", { id })}>
            {state === "failed" ? "Repair" : "Review"}
          </a>
        </Notice>
      ))}
    </>
  );
}

export function MessagePage({ id, step }: { id: string; step?: string }): JSX.Element {
  const path = useAnswer("messages/show", { id });
  const places = placesOf(path.answer?.stays ?? []);
  const chosen = places
    .filter((each) => each.id === id && (step === undefined || `${each.step}` === step))
    .pop();
  const former = chosen && formerOf(chosen, places);
  const content = useAnswer(
    "messages/content",
    chosen ? { id, step: chosen.step, decode: true } : null,
  );
  const before = useAnswer(
    "messages/content",
    former ? { id: former.id, step: former.step, decode: true } : null,
  );
  const saving = useAttempt();
  const [resent, setResent] = useState<string>();
  const save = (): Promise<void> =>
    call("messages/content", { id, step: chosen?.step }).then((raw) => download(id, raw));

  return (
    <Page
      title={content.answer ? nameOf(content.answer.headline) : "Message"}
      about={`Message ${id}`}
      aside={<button onClick={path.refresh}>Refresh</button>}
    >
      <LagNotice lag={path.answer?.lag} />
      <Failure error={saving.error} />
      {resent && (
        <Notice tone="good">
          Sent again. <a href={address("message", { id: resent })}>Follow the new message</a>
        </Notice>
      )}
      <Awaited asked={path}>
        {({ stays, has_more }) => (
          <>
            <Calls stays={stays} />
            <div className="message">
              <div>
                <Timeline stays={stays} chosen={chosen ?? { id, step: -1 }} />
                {has_more && <Empty>It has more relatives than these.</Empty>}
              </div>
              {chosen && (
                <Card
                  title={titleOf(chosen.what)}
                  aside={
                    <>
                      <button onClick={() => saving.run(save)}>Download</button>
                      {mayOperate(partsOf(chosen.what.component).locker) && (
                        <Resend at={chosen} done={setResent} />
                      )}
                    </>
                  }
                >
                  <Facts
                    of={{
                      Where: <ComponentLink kind={chosen.what.kind} name={chosen.what.component} />,
                      When: moment(chosen.what.time),
                      Reply: chosen.what.reply && (
                        <pre>{chosen.what.reply.replace(/\r\n?/g, "\n")}</pre>
                      ),
                    }}
                  />
                  <Awaited asked={content}>
                    {(answer) => <Viewer content={answer} before={before.answer} />}
                  </Awaited>
                </Card>
              )}
            </div>
          </>
        )}
      </Awaited>
    </Page>
  );
}
