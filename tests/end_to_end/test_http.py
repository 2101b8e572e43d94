"""The API as its document has it, and clients that behave badly."""

import json
import socket
from pathlib import Path
from typing import Any

import jsonschema
from harness import TIMEOUT
from web import WebTest, report

OPENAPI_SCHEMA = Path("/usr/share/openapi-specification/schemas/v3.0/schema.json")


class ApiTest(WebTest):
    def test_the_document_is_openapi(self) -> None:
        self.start()
        jsonschema.Draft4Validator(json.loads(OPENAPI_SCHEMA.read_text())).validate(self.document)

    def test_every_operation_succeeds_as_documented(self) -> None:
        self.start()
        self.connect()
        self.feed("Lab", *[report("1", fate, name="") for fate in ("", "hold", "wait")] * 5)
        self.found(5, state="held")
        tried = {"login", "logout", "backup"}  # As in the tests of access.

        def call(action: str, /, **fields: Any) -> Any:
            tried.add(action)
            return self.chief(action, **fields)

        for queue, last in (("errors", "reprocess"), ("held", "release"), ("queue", "delete")):
            own = {"name": "#Lab/Shut"} if queue == "queue" else {}
            ids = [each["id"] for each in call(f"{queue}/list", **own)["messages"]]
            self.assertIn("PID|1", call(f"{queue}/show", id=ids[0], **own)["body"])
            changes: list[tuple[str, Any]] = [("edit", {"set": {"A": ["b"]}}), ("delete", {})]
            changes += [("redirect", {"to": "#Lab/Out"}), ("reinject", {}), (last, {})]
            for one, (change, more) in zip(ids, changes):
                self.assertEqual(call(f"{queue}/{change}", ids=[one], **own, **more), {"count": 1})
        one = call("messages/search", limit=1)["messages"][0]["id"]
        for action in ("show", "content", "resend"):
            call(f"messages/{action}", id=one)
        for action in ("component", "connections", "path", "uses", "stop", "start"):
            call(action, name="#Lab/In")
        call("throttle", name="#Lab/In", direction="in", messages=5, per="1s", behavior="linear")
        call("priority", name="#Lab/Intake", priority="high")
        for action in ("status", "overview", "notifications", "session", "openapi.json", "reload"):
            call(action)
        self.assertEqual((call("/healthz"), call("/metrics")[:7]), ("ok\n", "# HELP "))
        self.assertEqual(tried, {path.removeprefix("/api/v1/") for path in self.document["paths"]})

    def test_an_edit_does_not_undo_another(self) -> None:
        self.start()
        self.feed("Lab", report("1", name=""))
        ids = [self.id_of("1", "failed")]
        digest = self.chief("errors/show", id=ids[0])["digest"]
        answers = [
            self.chief.ask("errors/edit", ids=ids, body=body, digest=digest) for body in "ab"
        ]
        self.assertEqual([each.status for each in answers], [200, 409])
        self.assertEqual(self.chief("errors/show", id=ids[0])["body"], "a")

    def test_a_wrong_request_is_told_why(self) -> None:
        self.start()
        for body, why in (
            (b'{"vale": "1"}', 'did you mean "value"'),
            (b'{"value": 1}', "must be a JSON string"),
            (b'{"limit": 0}', "whole number from 1"),
            (b'{"state": "lost"}', "one of queued"),
            (b'{"since": "yesterday"}', "time"),
            (b'{"value": "\xff"}', "not JSON"),
            (b"[" * 100_000, "nested too deeply"),
        ):
            status, answer, _ = self.chief.exchange("POST", "/api/v1/messages/search", body)
            self.assertEqual(status, 400)
            self.assertIn(why, answer["error"])
        self.assertEqual(self.chief.exchange("GET", "/api/v1/stop").status, 405)
        self.assertEqual(self.chief.exchange("GET", "/api/v1/halt").status, 404)


class BadClientTest(WebTest):
    def begin(self, request: bytes) -> socket.socket:
        client = self.enterContext(socket.create_connection(("127.0.0.1", self.web_port), TIMEOUT))
        client.sendall(request)
        return client

    def test_what_is_too_large_is_refused_unread(self) -> None:
        self.start()
        user = f"Authorization: {self.chief.headers['Authorization']}\r\n".encode()
        post = b"POST /api/v1/messages/search HTTP/1.1\r\n"
        for request, status in (
            (post + b"Content-Length: 5000\r\n\r\n", b"413"),
            (post + user + b"Content-Length: 300000\r\n\r\n", b"413"),
            (post + b"Content-Length: 18446744073709551615\r\n\r\n", b"413"),
            (post + b"Transfer-Encoding: chunked\r\n\r\n" + b"4\r\nmore\r\n" * 2000, b"413"),
            (post + b"X: " + b"x" * 20_000, b"431"),
            (b"\x0bMSH|^~\\&|\r\x1c\r", b"400"),
        ):
            self.assertEqual(self.begin(request).recv(12)[-3:], status, request[:80])

    def test_slow_clients_hold_up_neither_routing_nor_other_clients(self) -> None:
        self.start()
        halves = [b"", b"GET / HT", b"POST /api/v1/login HTTP/1.1\r\nContent-Length: 99\r\n\r\n{"]
        halves.append(b"GET /console.js HTTP/1.1\r\n\r\n" * 50)  # It never reads.
        first, *_ = [self.begin(half) for half in halves * 50]
        self.feed("Lab", *[report(str(number)) for number in range(500)])
        self.found(500, state="delivered", limit=500)
        self.assertEqual(first.recv(1), b"")
        self.stop(self.engine)
