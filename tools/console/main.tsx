import { createRoot } from "react-dom/client";

import { call, currentSession, sessionEvents, setSession } from "./api/client";
import { LoginPage } from "./pages/login";
import { Shell } from "./shell";

const root = createRoot(document.getElementById("console") as HTMLElement);

sessionEvents.addEventListener("change", () => {
  const session = currentSession();
  root.render(session ? <Shell session={session} /> : <LoginPage />);
});
call("session").then(setSession, () => setSession(null));
