import { useSyncExternalStore } from "react";

// An address holds names and message ids, but nothing of a patient: browsers remember addresses.

export function address(page: string, parameters: Record<string, string> = {}): string {
  const query = new URLSearchParams(parameters).toString();
  return `#/${page}${query && "?"}${query}`;
}

export function go(page: string, parameters?: Record<string, string>): void {
  location.hash = address(page, parameters);
}

function subscribe(notify: () => void): () => void {
  addEventListener("hashchange", notify);
  return () => removeEventListener("hashchange", notify);
}

export function useAddress(): [page: string, parameters: Partial<Record<string, string>>] {
  const hash = useSyncExternalStore(subscribe, () => location.hash);
  const [page, query] = hash.slice(2).split("?");
  return [page || "overview", Object.fromEntries(new URLSearchParams(query))];
}
