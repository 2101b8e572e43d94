"""Runs the real program, and talks MLLP to it with nothing of its own code."""

import json
import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

SEGUE = os.environ["SEGUE_PROGRAM"]
ROOT = Path(__file__).parents[2]
TIMEOUT = 30

uses_up_descriptors = unittest.skipIf(
    "undefined" in os.environ.get("SEGUE_SANITIZE", ""),
    "UBSan probes an object through a pipe, and without one takes it for invalid",
)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def segue(*arguments: object) -> "subprocess.CompletedProcess[str]":
    command = [SEGUE, *map(str, arguments)]
    return subprocess.run(
        command, capture_output=True, errors="replace", timeout=TIMEOUT, check=False
    )


def frames(connection: socket.socket) -> Iterator[bytes]:
    connection.settimeout(TIMEOUT)
    unread = b""
    while chunk := connection.recv(1 << 16):
        *whole, unread = (unread + chunk).split(b"\x1c\r")
        yield from (frame.removeprefix(b"\x0b") for frame in whole)


def framed(content: bytes) -> bytes:
    return b"\x0b" + content + b"\x1c\r"


def control_id(message: bytes) -> bytes:
    return message.splitlines()[0].split(b"|")[9]


def acknowledgement(message: bytes, code: bytes = b"AA") -> bytes:
    return framed(b"MSH|^~\\&|||||||ACK|1|P|2.5\rMSA|%s|%s\r" % (code, control_id(message)))


def message(number: int) -> bytes:
    header = b"MSH|^~\\&|LAB|NORTH|EHR|MAIN|20270101||ORU^R01|%d|P|2.5\r" % number
    return header + b"PID|1||%d\r" % number


class ProgramTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.port = free_port()
        self.receiver = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.receiver.settimeout(TIMEOUT)

    def spawn(self, *arguments: object) -> "subprocess.Popen[str]":
        command = [SEGUE, *map(str, arguments)]
        process = self.enterContext(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        )
        self.addCleanup(process.kill)
        return process

    def write(self, name: str, content: bytes) -> Path:
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def relay_configuration(self, engine: str = "", more: str = "") -> Path:
        """The example relay, on this test's ports."""
        text = (ROOT / "examples/relay.toml").read_text()
        text = text.replace(":2575", f":{self.port}")
        text = text.replace(":2576", f":{self.receiver.getsockname()[1]}")
        text = text.replace("[engine]", f"[engine]\n{engine}")
        return self.write("segue.toml", (text + more).encode())

    def run_relay(self, engine: str = "", more: str = "") -> "subprocess.Popen[str]":
        process = self.spawn("run", self.relay_configuration(engine, more))
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        return process

    def operate(self, *arguments: object) -> "subprocess.CompletedProcess[str]":
        return segue(*arguments, "--config", self.folder / "segue.toml")

    def listed(self, *arguments: object) -> list[Any]:
        result = self.operate(*arguments, "--json")
        self.assertEqual(result.returncode, 0, result.stderr)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def journal(self) -> Any:
        return self.listed("status")[0]["journal"]

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 4 * TIMEOUT
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.02)

    def wait_for_log(self, engine: "subprocess.Popen[str]", text: str) -> str:
        """Returns the line."""
        assert engine.stderr is not None
        watchdog = threading.Timer(TIMEOUT, engine.kill)
        watchdog.start()
        passed = []
        for line in engine.stderr:
            if text in line:
                watchdog.cancel()
                return str(line)
            passed.append(line)
        self.fail(f"no {text} in {passed}")

    def wait_until_delivered(self, but: int = 0) -> None:
        self.wait_until(lambda: bool(self.journal()["waiting"] == but))

    def connect(self) -> socket.socket:
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), TIMEOUT))

    def accept(self) -> socket.socket:
        return self.enterContext(self.receiver.accept()[0])

    def stop(self, process: "subprocess.Popen[str]", status: int = 0) -> str:
        """Returns its log."""
        process.send_signal(signal.SIGTERM)
        log = process.communicate(timeout=TIMEOUT)[1]
        self.assertEqual(process.returncode, status, log)
        return log
