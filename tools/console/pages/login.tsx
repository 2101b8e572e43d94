import { call, setSession } from "../api/client";
import { useAttempt } from "../api/hooks";
import { Input, onValues } from "../widgets/form";
import { Failure } from "../widgets/parts";

export function LoginPage(): JSX.Element {
  const { run, isBusy, error } = useAttempt();
  return (
    <form
      className="login card"
      onSubmit={onValues((values) => run(() => call("login", values).then(setSession)))}
    >
      <h1 className="brand">
        <img src="icon.svg" alt="" /> Segue
      </h1>
      <Input label="User" name="user" autoComplete="username" required autoFocus />
      <Input
        label="Password"
        name="password"
        type="password"
        autoComplete="current-password"
        required
      />
      <Failure error={error} />
      <button className="primary" disabled={isBusy}>
        Log in
      </button>
      <p className="muted">
        Accounts are made on the server, with <code>segue user add</code>.
      </p>
    </form>
  );
}
