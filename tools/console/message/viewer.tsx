import { useState } from "react";

import { Content } from "../api/types";
import { Tabs } from "../widgets/parts";
import { useViews } from "./body";
import { Changes } from "./changes";

/** With `before`, it opens on what has changed since. */
export function Viewer({ content, before }: { content: Content; before?: Content }): JSX.Element {
  const views: Record<string, JSX.Element> = {
    ...(before && { Changes: <Changes before={before} after={content} /> }),
    ...useViews(content),
  };
  const names = Object.keys(views);
  const [chosen, choose] = useState("");
  const tab = names.find((name) => name === chosen) ?? names[0] ?? "";
  return (
    <>
      <Tabs names={names} chosen={tab} choose={choose} />
      {views[tab]}
    </>
  );
}
