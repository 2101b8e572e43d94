import { createContext, useContext, useMemo, useRef } from "react";

import { useAnswer } from "./hooks";
import { Kind, Overview, Summary } from "./types";

export interface Live extends Summary {
  /** Messages a second, from the second reading on. */
  rate?: number;
}

/** The one poll that all pages share. */
export interface Scene {
  overview?: Overview;
  error?: string;
  components: Map<string, Live>;
  refresh: () => void;
}

/** As the API takes a name that a route and a point may share. */
export function keyOf(component: { kind: Kind; name: string }): string {
  return `${component.kind}:${component.name}`;
}

export function useScenePoll(): Scene {
  const { answer: overview, error, refresh } = useAnswer("overview", undefined, "live");
  const before = useRef({ uptime_ns: 0, components: new Map<string, Live>() });

  const components = useMemo(() => {
    const now = new Map<string, Live>();
    if (!overview) return now;
    const seconds = (overview.uptime_ns - before.current.uptime_ns) / 1e9;
    for (const each of overview.components) {
      const old = before.current.components.get(keyOf(each));
      const rate =
        old && seconds > 0 ? Math.max(0, each.messages - old.messages) / seconds : undefined;
      now.set(keyOf(each), { ...each, rate });
    }
    before.current = { uptime_ns: overview.uptime_ns, components: now };
    return now;
  }, [overview]);
  return { overview, error, components, refresh };
}

export const SceneContext = createContext<Scene>({ components: new Map(), refresh: () => {} });

export function useScene(): Scene {
  return useContext(SceneContext);
}
