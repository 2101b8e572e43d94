import { Answers, Session } from "./types";

let session: Session | null = null;

/** Fires `change` when a session begins or ends. */
export const sessionEvents = new EventTarget();

export function currentSession(): Session | null {
  return session;
}

export function setSession(next: Session | null): void {
  session = next;
  sessionEvents.dispatchEvent(new Event("change"));
}

/** Only to leave out what would be refused. The server decides. */
export function mayOperate(locker: string): boolean {
  return Object.entries(session?.rights ?? {}).some(
    ([name, right]) =>
      right === "operate" && ["*", locker.toLowerCase()].includes(name.toLowerCase()),
  );
}

/** A GET without a request, otherwise a POST. It rejects with the server's reason. */
export async function call<Action extends keyof Answers>(
  action: Action,
  request?: object,
): Promise<Answers[Action]> {
  const post = request && {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-CSRF-Token": session?.csrf_token ?? "" },
    body: JSON.stringify(request),
  };
  const response = await fetch(`api/v1/${action}`, post).catch(() => {
    throw new Error("the engine does not answer");
  });
  if (response.status === 401) setSession(null);
  const answer: unknown = await response.json();
  if (!response.ok) throw new Error((answer as { error: string }).error);
  return answer as Answers[Action];
}
