import { useState } from "react";

import { call } from "../api/client";
import { useAttempt } from "../api/hooks";
import { keyOf, useScene } from "../api/scene";
import { Summary } from "../api/types";
import { capitalised } from "../format";
import { Dialog } from "../widgets/form";

/** Starts or stops. A stop is confirmed, since one slip in a list would halt a feed. */
export function Switch({
  of,
  onChange,
}: {
  of: Summary;
  onChange?: () => void;
}): JSX.Element | null {
  const scene = useScene();
  const { run, isBusy } = useAttempt();
  const [isStopping, setStopping] = useState(false);
  const [refusal, setRefusal] = useState<{ reason: string; isBlocked: boolean }>();
  if (!of.may_operate || of.state === "skipped" || (of.type === "router" && of.mode === "input"))
    return null;

  const name = keyOf(of);
  const change = async (action: "start" | "stop", more?: object): Promise<void> => {
    await call(action, { name, ...more });
    scene.refresh();
    onChange?.();
  };
  const start = (): Promise<void> =>
    change("start").catch(async (error: Error) => {
      const details = await call("component", { name }).catch(() => undefined);
      setRefusal({ reason: error.message, isBlocked: !!details?.status.blocker });
    });

  const isRunning = of.state === "running";
  return (
    <>
      <button
        className="switch"
        disabled={isBusy}
        onClick={() => (isRunning ? setStopping(true) : run(start))}
      >
        {isRunning ? "Stop" : "Start"}
      </button>
      {isStopping && (
        <Dialog
          title={`Stop ${of.name}?`}
          verb="Stop"
          confirm={() => change("stop")}
          close={() => setStopping(false)}
        >
          <p>Nothing is lost. Messages for it wait until it is started again.</p>
        </Dialog>
      )}
      {refusal && (
        <Dialog
          title={`${of.name} did not start`}
          verb={refusal.isBlocked ? "Start out of order" : "Try again"}
          confirm={() => change("start", { skip: refusal.isBlocked })}
          close={() => setRefusal(undefined)}
        >
          <p>
            {refusal.isBlocked
              ? "The message that stopped it is still in the error queue. If it starts now, later messages overtake that one."
              : capitalised(refusal.reason)}
          </p>
        </Dialog>
      )}
    </>
  );
}
