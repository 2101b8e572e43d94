"""Users, logins, tokens, TLS and the audit log."""

import ssl
import subprocess

from harness import segue
from web import PASSWORD, Client, WebTest, report


class AccessTest(WebTest):
    def log_in(self, user: str = "chief", password: str = PASSWORD) -> Client:
        _, body, headers = self.client().ask("login", user=user, password=password)
        cookie, _, flags = headers["Set-Cookie"].partition("; ")
        self.assertEqual(flags, "Path=/; HttpOnly; SameSite=Strict" + "; Secure" * bool(self.tls))
        return self.client({"Cookie": f"other=1; {cookie}", "X-CSRF-Token": body["csrf_token"]})

    def certify(self) -> ssl.SSLContext:
        command = "openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out chain.pem"
        subject = "-subj /CN=console -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(
            f"{command} {subject}".split(), cwd=self.folder, capture_output=True, check=True
        )
        return ssl.create_default_context(cafile=self.folder / "chain.pem")

    def test_only_health_the_login_and_the_page_answer_a_stranger(self) -> None:
        self.start()
        for name, value in (("X", ""), ("Authorization", "Bearer "), ("Cookie", "segue_session=")):
            stranger = self.client({name: value})
            answering = [each for each in self.document["paths"] if stranger.ask(each)[0] != 401]
            self.assertEqual(answering, ["/healthz", "/api/v1/login"])
        page = self.client().exchange("GET", "/")
        self.assertIn("default-src 'none'", page.headers["Content-Security-Policy"])
        self.assertEqual(self.client().exchange("GET", "/../accounts.sqlite").status, 401)

    def test_there_is_no_user_until_one_is_made(self) -> None:
        self.configure()
        engine = self.run_engine()
        self.assertEqual(self.listed("user", "list"), [])
        self.assertIn("nobody can log in", self.stop(engine))

    def test_a_session_needs_its_own_token_for_each_post(self) -> None:
        self.start()
        session, other = self.log_in("CHIEF "), self.log_in()
        for token in ("", other.headers["X-CSRF-Token"]):
            forged = self.client(session.headers | {"X-CSRF-Token": token})
            self.assertEqual(forged.ask("stop", name="#Lab/Intake").status, 403)
        self.assertEqual(session("component", name="#Lab/Intake")["summary"]["state"], "running")
        form = self.client({"Content-Type": "text/plain"})
        self.assertEqual(form.ask("login", user="chief", password=PASSWORD).status, 415)
        session("logout")
        self.assertEqual([each.ask("status").status for each in (session, other)], [401, 200])

    def test_changes_to_a_user_hold_at_once(self) -> None:
        self.start()
        token, session = self.user("ann", "--view", "Lab"), self.log_in("ann")
        self.operate("user", "rights", "ann", "--operate", "Secrets")
        for client in (token, session):
            self.assertEqual(client("session")["rights"], {"secrets": "operate"})
        self.set_password(b"another long password", "passwd", "ann")
        self.assertEqual([each.ask("status").status for each in (token, session)], [200, 401])
        self.operate("user", "revoke", "ann", "tests")
        self.assertEqual(token.ask("status").status, 401)
        session = self.log_in("ann", "another long password")
        self.operate("user", "remove", "ann")
        self.assertEqual(session.ask("status").status, 401)

    def test_a_password_is_read_as_it_was_typed_and_never_stored(self) -> None:
        self.start()
        for typed in (f"{PASSWORD}\r\n".encode("utf-8-sig"), f"{PASSWORD}\r\n".encode("utf-16")):
            self.assertEqual(self.set_password(typed, "passwd", "chief").returncode, 0)
            self.assertEqual(self.log_in()("session")["user"], "chief")
        self.assertIn(b"12", self.set_password(b"too short", "passwd", "chief").stderr)
        stored = b"".join(file.read_bytes() for file in self.folder.glob("segue-data/a*"))
        self.assertIn(b"$argon2id$", stored)
        for secret in (PASSWORD, self.chief.headers["Authorization"].split()[1]):
            self.assertNotIn(secret.encode(), stored)

    def test_guessing_is_stopped_alike_for_any_name(self) -> None:
        self.start()
        for name in ("chief", "nobody"):
            answers = [self.client().ask("login", user=name, password="guess") for _ in range(6)]
            self.assertEqual([each.status for each in answers], [401] * 5 + [429])
        self.assertEqual(self.client().ask("login", user="chief", password=PASSWORD).status, 429)
        logins = [each["user"] for each in self.audited() if each.get("status") == 401]
        self.assertEqual(logins, ["chief"] * 5 + ["(unknown)"] * 5)
        self.assertIn(429, [each.get("status") for each in self.audited()])

    def test_every_change_and_look_is_audited_without_the_body(self) -> None:
        self.start()
        self.feed("Lab", report("1", name=""))
        failed = self.id_of("1", "failed")
        ann = self.user("ann", "--operate", "Lab")
        ann("overview")
        ann("errors/show", id=failed)
        ann("messages/content", id=failed)
        ann("errors/edit", ids=[failed], body=report("1", name="PRIVATE").decode())
        ann.ask("stop", name='#Secrets/A"\n{"user": "forged"}')
        entries = [each for each in self.audited() if each["user"] == "ann"]
        self.assertEqual(
            [(each["action"], each["status"], each["from"]) for each in entries],
            [
                (each, 200, "127.0.0.1")
                for each in ("errors/show", "messages/content", "errors/edit")
            ]
            + [("stop", 403, "127.0.0.1")],
        )
        self.assertEqual(entries[1]["step"]["component"], "#Lab/In")
        self.assertEqual(entries[2]["selected"], [failed])
        self.assertNotIn("PRIVATE", str(self.audited()) + self.stop(self.engine))

    def test_a_backup_has_the_users(self) -> None:
        self.start()
        self.assertEqual(self.operate("backup", self.folder / "copy").returncode, 0)
        self.assertIn("chief", segue("user", "list", "--data-dir", self.folder / "copy").stdout)
        self.assertEqual(self.chief.ask("backup", directory=str(self.folder / "b")).status, 403)

    def test_an_address_beyond_loopback_needs_tls(self) -> None:
        for address in ("0.0.0.0:8444", "[::]:8444"):
            file = self.write("open.toml", f'[admin]\naddress = "{address}"'.encode())
            result = segue("check", file)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stdout + result.stderr, "open.toml:2: .*needs TLS")

    def test_tls_is_served_and_renewed_by_a_reload(self) -> None:
        self.tls = self.certify()
        self.start(admin=', certificate = "chain.pem", private_key = "key.pem"')
        session = self.log_in()
        session.tls = self.certify()
        self.assertRaises(ssl.SSLCertVerificationError, session, "session")
        self.assertEqual(self.operate("reload").returncode, 0)
        self.assertEqual(session("session")["user"], "chief")
        self.write("key.pem", b"not a key")
        self.assertIn("private_key", str(session.ask("reload").body["problems"]))
