import { useEffect, useState } from "react";

import { call, setSession } from "./api/client";
import { useAttempt } from "./api/hooks";
import { SceneContext, useScenePoll } from "./api/scene";
import { Session } from "./api/types";
import { count } from "./format";
import { address, go, useAddress } from "./navigation";
import { ComponentPage } from "./pages/component";
import { MessagePage } from "./pages/message";
import { NotificationsPage } from "./pages/notifications";
import { OverviewPage } from "./pages/overview";
import { PerformancePage } from "./pages/performance";
import { QueuePage } from "./pages/queue";
import { SearchPage } from "./pages/search";
import { onValues, Values } from "./widgets/form";
import { Guard } from "./widgets/guard";
import { Failure } from "./widgets/parts";

interface Search {
  values: Values;
  round: number;
  start: (values: Values) => void;
}

function CurrentPage({ search }: { search: Search }): JSX.Element {
  const [page, { name, id, step, tab, component }] = useAddress();
  const key = [page, name, id, component].join();
  useEffect(() => void scrollTo(0, 0), [key]);
  if (page === "component" && name) return <ComponentPage key={key} name={name} tab={tab} />;
  if (page === "message" && id) return <MessagePage key={key} id={id} step={step} />;
  if (page === "notifications") return <NotificationsPage />;
  if (page === "performance") return <PerformancePage />;
  if (page === "search") {
    const values = component ? { component } : search.values;
    return <SearchPage key={key + search.round} values={values} search={search.start} />;
  }
  if (page === "errors" || page === "held" || page === "queue") {
    return <QueuePage key={key} queue={{ kind: page, name }} id={id} component={component} />;
  }
  return <OverviewPage />;
}

/** The frame around every page. All that it holds goes when the session ends. */
export function Shell({ session }: { session: Session }): JSX.Element {
  const scene = useScenePoll();
  const [page, { name, id }] = useAddress();
  const leaving = useAttempt();
  const [last, setLast] = useState({ values: {} as Values, round: 0 });
  // The log names messages by their ids, so one of those leads straight to its message.
  const start = (values: Values): void => {
    const id = /^\d{19}$/.exec(values.value?.trim() ?? "")?.[0];
    if (id)
      return void call("messages/show", { id }).then(
        () => go("message", { id }),
        () => search(values),
      );
    search(values);
  };
  const search = (values: Values): void => {
    setLast({ values, round: last.round + 1 });
    go("search");
  };
  const section = { component: "overview", queue: "overview", message: "search" }[page] ?? page;
  const item = (to: string, title: string, figure = 0): JSX.Element => (
    <a href={address(to)} aria-current={to === section}>
      {title} {figure > 0 && <b className={to}>{count(figure)}</b>}
    </a>
  );

  return (
    <SceneContext.Provider value={scene}>
      <nav>
        <a className="brand" href={address("overview")}>
          <img src="icon.svg" alt="" /> Segue
        </a>
        {session.has_history && (
          <form key={last.round} role="search" onSubmit={onValues(start)}>
            <input
              name="value"
              type="search"
              autoComplete="off"
              aria-label="Find a patient"
              placeholder="Find a patient"
            />
          </form>
        )}
        {item("overview", "Overview")}
        {session.has_history && item("search", "Messages")}
        {item("errors", "Error queue", scene.overview?.errors)}
        {item("held", "Hold queue", scene.overview?.held)}
        {item("notifications", "Notifications", scene.overview?.notifications)}
        {item("performance", "Performance")}
        <footer>
          <span>{session.user}</span>
          <button
            onClick={() => leaving.run(() => call("logout", {}).then(() => setSession(null)))}
          >
            Log out
          </button>
        </footer>
      </nav>
      <main>
        <Failure error={scene.error ?? leaving.error} />
        <Guard key={[page, name, id].join()}>
          <CurrentPage search={{ ...last, start }} />
        </Guard>
      </main>
    </SceneContext.Provider>
  );
}
