"""Runs an engine of two lockers with its console, and holds each answer to its OpenAPI document."""

import http.client
import json
import ssl
import subprocess
from typing import Any, NamedTuple

import jsonschema
from harness import SEGUE, TIMEOUT, ProgramTest, framed, frames, free_port

PASSWORD = "correct horse battery"

# ZZZ-1 says what becomes of a message.
LOCKER = """
locker = "{locker}"
point = [
  {{ name = "{own}In", type = "tcp-server", mode = "input", address = "127.0.0.1:{port}" }},
  {{ name = "{own}Out", type = "sink" }},
  {{ name = "{own}Shut", type = "sink", startup = "manual" }},
  {{ name = "{own}Send", type = "router", mode = "output", {sending} }},
  {{ name = "{own}Receive", type = "router", mode = "input", target = "{target}" }},
]
[[route]]
name = "{own}Intake"
inputs = ["{own}In"]
outputs = ["{own}Out", "{own}Shut", "{own}Send"]
[[route.filter]]
type = "switch"
cases = [
  {{ field = "ZZZ-1", equals = "wait", to = ["{own}Shut"] }},
  {{ field = "ZZZ-1", equals = "cross", to = ["{own}Send"] }},
  {{ field = "ZZZ-1", equals = "hold", to = ["{own}Review"] }},
]
otherwise = ["{own}Named"]
[[route.filter]]
name = "{own}Review"
type = "hold"
reason = "{own}Reason"
[[route.filter]]
name = "{own}Named"
type = "require-fields"
fields = ["PID-5.1"]
to = ["{own}Out"]
[[route]]
name = "{own}Arrivals"
inputs = ["{own}Receive"]
outputs = ["{own}Out"]
filter = [
  {{ name = "{own}Stamp", type = "set-fields", set = {{ "MSH-5" = "{own}Stamp" }} }},
  {{ type = "require-fields", fields = ["PID-5.1"] }},
]
"""


def report(patient: str, fate: str = "", name: str = "DOE") -> bytes:
    """One without a name fails."""
    header = f"MSH|^~\\&|LAB|NORTH|EHR|MAIN|20270101||ORU^R01|M{patient}|P|2.5"
    return f"{header}\rPID|1||{patient}||{name}\rZZZ|{fate}\r".encode()


def as_json_schema(part: Any) -> Any:
    """OpenAPI 3.0 has its own way to allow null."""
    if not isinstance(part, dict):
        return part
    whole = {key: as_json_schema(value) for key, value in part.items()}
    return whole | {"type": [part["type"], "null"]} if part.get("nullable") else whole


class Answer(NamedTuple):
    status: int
    body: Any
    headers: http.client.HTTPMessage


class Client:
    def __init__(self, port: int, headers: dict[str, str], tls: ssl.SSLContext | None = None):
        self.port = port
        self.headers: dict[str, str] = headers
        self.tls = tls
        self.document: Any = None

    def exchange(self, method: str, path: str, body: bytes | None = None) -> Answer:
        connection = (
            http.client.HTTPSConnection("127.0.0.1", self.port, timeout=TIMEOUT, context=self.tls)
            if self.tls
            else http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        )
        try:
            connection.request(
                method, path, body, {"Content-Type": "application/json"} | self.headers
            )
            response = connection.getresponse()
            text = response.read().decode()
        finally:
            connection.close()
        is_json = response.headers.get_content_type() == "application/json"
        return Answer(response.status, json.loads(text) if is_json else text, response.headers)

    def ask(self, action: str, /, **fields: Any) -> Answer:
        path = action if action.startswith("/") else f"/api/v1/{action}"
        ((method, operation),) = self.document["paths"][path].items()
        body = json.dumps(fields).encode() if method == "post" else None
        answer = self.exchange(method.upper(), path, body)
        described = operation["responses"].get(str(answer.status))
        described = described or self.document["components"]["responses"]["Refusal"]
        self.check(answer.body, described["content"][answer.headers.get_content_type()])
        if answer.status == 200 and "requestBody" in operation:
            self.check(fields, operation["requestBody"]["content"]["application/json"])
        return answer

    def check(self, value: Any, content: Any) -> None:
        schema = {"allOf": [content["schema"]], "components": self.document["components"]}
        jsonschema.Draft4Validator(schema).validate(value)

    def __call__(self, action: str, /, **fields: Any) -> Any:
        """For what must succeed."""
        status, body, _ = self.ask(action, **fields)
        assert status == 200, (action, status, body)
        return body


class WebTest(ProgramTest):
    """Every name in the locker Secrets begins with Secret."""

    def setUp(self) -> None:
        super().setUp()
        self.web_port = free_port()
        self.ports = {"Lab": self.port, "Secrets": free_port()}
        self.tls: ssl.SSLContext | None = None

    def configure(self, more: str = "", admin: str = "") -> None:
        for locker, own, target, other in (("Lab", "", "a", "b"), ("Secrets", "Secret", "b", "a")):
            sending = f'delivery = "static", static_destination = "@{other}"'
            text = LOCKER.format(
                locker=locker, own=own, port=self.ports[locker], target=target, sending=sending
            )
            self.write(f"{locker}.toml", text.encode())
        console = f'admin = {{ address = "127.0.0.1:{self.web_port}"{admin} }}'
        self.write(
            "segue.toml", f'include = ["Lab.toml", "Secrets.toml"]\n{console}\n{more}'.encode()
        )

    def run_engine(self) -> "subprocess.Popen[str]":
        process = self.spawn("run", self.folder / "segue.toml")
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        return process

    def start(self, more: str = "", admin: str = "") -> None:
        self.configure(more, admin)
        self.engine = self.run_engine()
        self.chief = Client(self.web_port, self.new_token("chief", "--operate", "*"), self.tls)
        self.document = self.chief.exchange("GET", "/api/v1/openapi.json").body
        self.chief.document = as_json_schema(self.document)

    def set_password(self, typed: bytes, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
        command = [SEGUE, "user", *arguments, "--config", str(self.folder / "segue.toml")]
        return subprocess.run(command, input=typed, capture_output=True, check=False)

    def new_token(self, name: str, *rights: str) -> dict[str, str]:
        self.assertEqual(self.set_password(PASSWORD.encode(), "add", name, *rights).stderr, b"")
        token = self.operate("user", "token", name, "tests").stdout.strip()
        return {"Authorization": f"Bearer {token}"}

    def client(self, headers: dict[str, str] | None = None) -> Client:
        client = Client(self.web_port, headers or {}, self.tls)
        client.document = self.chief.document
        return client

    def user(self, name: str, *rights: str) -> Client:
        return self.client(self.new_token(name, *rights))

    def feed(self, locker: str, *messages: bytes) -> None:
        self.port = self.ports[locker]
        with self.connect() as connection:
            connection.sendall(b"".join(map(framed, messages)))
            for _, answer in zip(messages, frames(connection)):
                self.assertIn(b"MSA|AA", answer)

    def found(self, count: int = 1, **query: Any) -> list[Any]:
        """Waits for the index."""
        self.wait_until(lambda: len(self.chief("messages/search", **query)["messages"]) >= count)
        return list(self.chief("messages/search", **query)["messages"])

    def id_of(self, patient: str, state: str) -> str:
        return str(self.found(value=patient, state=state)[0]["id"])

    def standing(self) -> set[tuple[str, str]]:
        every = self.chief("notifications")["notifications"]
        return {(each["type"], each["component"]) for each in every if not each["cleared"]}

    def audited(self) -> list[Any]:
        lines = (self.folder / "segue-data/audit.log").read_text().splitlines()
        return [json.loads(line) for line in lines]
