import { useEffect, useState } from "react";

import { call } from "./client";
import { Answers } from "./types";

export const pollMs = 2000;

export interface Asked<Answer> {
  answer?: Answer;
  error?: string;
  refresh: () => void;
}

/**
 * Asks whenever the request changes, unless it is null. A live answer is asked for again and again
 * while the page is in sight, which suits only operations that are not audited.
 */
export function useAnswer<Action extends keyof Answers>(
  action: Action,
  request?: object | null,
  pace: "once" | "live" = "once",
): Asked<Answers[Action]> {
  const question = JSON.stringify([action, request]);
  const [round, setRound] = useState(0);
  const [last, setLast] = useState<{
    question: string;
    answer?: Answers[Action];
    error?: string;
  }>();

  useEffect(() => {
    if (request === null) return;
    let isWanted = true;
    const ask = async (): Promise<void> => {
      const outcome = await call(action, request).then(
        (answer) => ({ answer }),
        (error: Error) => ({ error: error.message }),
      );
      if (!isWanted) return;
      setLast({ question, ...outcome });
      // A hidden page gets no frames.
      if (pace === "live") setTimeout(() => requestAnimationFrame(() => isWanted && ask()), pollMs);
    };
    void ask();
    return () => void (isWanted = false);
  }, [question, round]);

  // What was said of one patient must never stand under the name of the next.
  return { ...(last?.question === question && last), refresh: () => setRound((old) => old + 1) };
}

export interface Attempt {
  run: (work: () => Promise<unknown>) => void;
  isBusy: boolean;
  error?: string;
}

/** For what a button sets off. */
export function useAttempt(): Attempt {
  const [state, setState] = useState<Omit<Attempt, "run">>({ isBusy: false });
  const run = (work: () => Promise<unknown>): void => {
    setState({ isBusy: true });
    work().then(
      () => setState({ isBusy: false }),
      (error: Error) => setState({ isBusy: false, error: error.message }),
    );
  };
  return { ...state, run };
}
