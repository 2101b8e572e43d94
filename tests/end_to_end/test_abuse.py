"""With default settings, each abuse is refused in under 512 MB while another route goes on."""

import contextlib
import os
import resource
import socket
import subprocess
import threading
import time
import unittest
from collections.abc import Iterator
from pathlib import Path

from harness import TIMEOUT, ProgramTest, acknowledgement, framed, frames, free_port, message

MOST_BYTES = 512_000_000

ABUSED = """
[[point]]
name = "Abused"
type = "{kind}"
mode = "input"
address = "127.0.0.1:{port}"
[[point]]
name = "Far"
{far}
[[route]]
name = "Abuse"
inputs = "Abused"
outputs = "Far"
{filters}
"""


def peak_bytes(process: "subprocess.Popen[str]") -> int:
    return 1024 * int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def kill_at_cap(process: "subprocess.Popen[str]") -> None:
    """As a container would. A limit on address space would count what is only reserved."""
    with contextlib.suppress(OSError, IndexError):
        while peak_bytes(process) < MOST_BYTES:
            time.sleep(0.01)
        process.kill()


@unittest.skipIf(os.environ.get("SEGUE_SANITIZE"), "a sanitizer takes several times the memory")
class Abuse(ProgramTest):
    @contextlib.contextmanager
    def surviving(
        self,
        kind: str = "tcp-server",
        far: str = 'type = "sink"',
        filters: str = "",
        engine: str = "",
    ) -> Iterator["subprocess.Popen[str]"]:
        self.abused_port = free_port()
        more = ABUSED.format(kind=kind, port=self.abused_port, far=far, filters=filters)
        process = self.run_relay(engine, more)
        threading.Thread(target=kill_at_cap, args=(process,), daemon=True).start()
        self.sender, self.ordinary = self.connect(), self.accept()
        self.pass_ordinary_message()
        yield process
        self.pass_ordinary_message()
        self.assertLess(peak_bytes(process), MOST_BYTES)
        process.kill()
        process.wait()

    def pass_ordinary_message(self) -> None:
        began = time.monotonic()
        self.sender.sendall(framed(message(1)))
        self.assertIn(b"MSA|AA", next(frames(self.sender)))
        self.ordinary.sendall(acknowledgement(next(frames(self.ordinary))))
        self.assertLess(time.monotonic() - began, 5)

    def abuser(self) -> socket.socket:
        return self.enterContext(socket.create_connection(("127.0.0.1", self.abused_port), TIMEOUT))

    def stall_a_thousand(self, kind: str, beginning: bytes) -> None:
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2
        )
        filling = b"x" * (60 << 20)
        with self.surviving(kind) as engine:
            for number in range(1000):
                size = len(filling) if number % 50 == 0 else 300_000 + 1000 * number
                with contextlib.suppress(ConnectionError):
                    self.abuser().sendall(beginning + filling[:size])
                if number % 100 == 0:
                    self.pass_ordinary_message()
            self.wait_for_log(engine, "when they passed partial_frames_size")

    def test_a_thousand_senders_stalled_in_large_frames(self) -> None:
        self.stall_a_thousand("tcp-server", b"\x0b" + message(1))

    def test_a_thousand_senders_stalled_in_large_chunks(self) -> None:
        self.stall_a_thousand(
            "http-server", b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n3000000\r\n"
        )

    def test_a_receiver_that_never_reads(self) -> None:
        deaf = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        far = f'type = "tcp-client"\nmode = "output"\nwindow = 1000\naddress = "127.0.0.1:{deaf.getsockname()[1]}"'
        frame = framed(message(1) + b"x" * (1 << 20))
        with self.surviving(far=far):
            flood = self.abuser()
            for _ in range(700):
                flood.sendall(frame)
        with self.surviving(far=far, engine='durability = "memory"') as engine:
            flood = self.abuser()
            flood.settimeout(1)
            with self.assertRaises(TimeoutError):
                for _ in range(700):
                    flood.sendall(frame)
            self.wait_for_log(engine, "memory_budget is spent")

    def test_a_storm_of_connections_past_the_descriptor_limit(self) -> None:
        with self.surviving() as engine:
            resource.prlimit(engine.pid, resource.RLIMIT_NOFILE, (400, 400))
            storm = [self.abuser() for _ in range(600)]
            self.assertEqual(storm[-1].recv(1), b"")
            self.wait_for_log(engine, "limit of open files")
            self.assertEqual(self.operate("reload").returncode, 0)
            self.ordinary.close()
            self.ordinary = self.accept()

    def test_a_script_that_splits_without_end(self) -> None:
        for step in (
            "output.append(input[0])",
            'output.append(input[0]).text = "x".repeat(1e6)',
            'output.append(input[0]).setProperty("P", "x".repeat(1e5))',
            'output.append(input[0]).setField("PID-5", "x".repeat(1e6))',
            '(output[0] ?? output.append(input[0])).addSegment("NTE|" + "x".repeat(1e6))',
            'try { output.append(input[0]).text = "x".repeat(1e6) } catch {}',
        ):
            filters = f"filter = [{{ type = 'javascript', script = 'for (;;) {step}' }}]"
            with self.subTest(step), self.surviving(filters=filters):
                failed = len(self.listed("errors", "list"))
                self.abuser().sendall(framed(message(1)))
                self.wait_until(lambda: len(self.listed("errors", "list")) > failed)
                self.assertRegex(self.listed("errors", "list")[-1]["cause"], "at most|time_limit")

    def test_a_loop_that_doubles_without_end(self) -> None:
        script = "for (const end of [1, 2]) output.append(input[0]).text = input[0].text + end"
        filters = f"""filter = [{{ type = 'javascript', script = '{script}' }}]
            [[route]]
            name = "Again"
            inputs = "Far"
            outputs = "Far"
            filter = [{{ type = 'javascript', script = '{script}' }}]"""
        with self.surviving(
            far='type = "sink"\ncontinue_routing = true', filters=filters
        ) as engine:
            self.abuser().sendall(framed(message(1)))
            self.wait_for_log(engine, "suggests a loop")
