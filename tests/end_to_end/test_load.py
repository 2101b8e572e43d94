"""segue load, against relays that are not ours and that misbehave on purpose."""

import json
import socket
import threading
import time
from collections.abc import Callable
from typing import Any

from harness import ROOT, ProgramTest, acknowledgement, framed, frames, free_port, message, segue

Meddler = Callable[[int, bytes], list[bytes]]


class Load(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.address = f"127.0.0.1:{self.receiver.getsockname()[1]}"
        self.far_end = ["--listen", f"127.0.0.1:{self.port}", "--listen-ack", "none"]

    def serve(self, handle: Callable[[socket.socket], None]) -> None:
        def run() -> None:
            with self.receiver.accept()[0] as near:
                near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                try:
                    handle(near)
                except ConnectionError:
                    pass

        thread = threading.Thread(target=run)
        thread.start()
        self.addCleanup(thread.join)

    def relay(self, meddle: Meddler) -> None:
        def handle(near: socket.socket) -> None:
            with socket.create_connection(("127.0.0.1", self.port)) as far:
                far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                for number, frame in enumerate(frames(near)):
                    far.sendall(b"".join(map(framed, meddle(number, frame))))
                    near.sendall(acknowledgement(frame))

        self.serve(handle)

    def load(self, *arguments: object, status: int = 0) -> Any:
        result = segue("load", self.address, "--json", *arguments)
        self.assertEqual(result.returncode, status, result.stderr + result.stdout[:2000])
        return json.loads(result.stdout)["steps"][-1]

    def faults_of(self, meddle: Meddler, *more: str) -> dict[str, int]:
        self.relay(meddle)
        step = self.load(*self.far_end, "--messages", 200, "--timeout", "2s", *more, status=1)
        return {name: count for name, count in step["faults"].items() if count}

    def test_a_stall_shows_in_the_p99_though_few_messages_were_under_way(self) -> None:
        def stall(number: int, frame: bytes) -> list[bytes]:
            time.sleep(0.1 if number == 400 else 0)
            return [frame]

        self.relay(stall)
        step = self.load(*self.far_end, "--rate", "1k", "--duration", "1s", "--warm-up", "0")
        self.assertGreater(step["latency_ns"]["p99"], 85e6)
        self.assertLess(step["latency_ns"]["p50"], 50e6)

    def test_a_stall_that_lasts_to_the_end_shows_too(self) -> None:
        def stall(number: int, frame: bytes) -> list[bytes]:
            time.sleep(1 if number == 20 else 0)
            return [frame]

        self.relay(stall)
        step = self.load(*self.far_end, "--rate", "1k", "--duration", "500ms", "--warm-up", "0")
        self.assertGreater(step["latency_ns"]["p50"], 100e6)
        self.assertFalse(step["kept_up"])

    def test_a_dropped_message_is_caught(self) -> None:
        for dropped in [50, 200]:
            found = self.faults_of(lambda number, frame: [frame] * (number != dropped))
            self.assertEqual(found, {"lost": 1})

    def test_a_doubled_message_is_caught(self) -> None:
        for doubled in [50, 200]:
            found = self.faults_of(lambda number, frame: [frame] * (1 + (number == doubled)))
            self.assertEqual(found, {"duplicated": 1})

    def test_swapped_messages_are_caught(self) -> None:
        kept: list[bytes] = []

        def swap(number: int, frame: bytes) -> list[bytes]:
            kept.insert(0, frame)
            return kept[: {50: 0, 51: 2}.get(number, 1)]

        self.assertEqual(self.faults_of(swap), {"reordered": 1})

    def test_damage_is_caught_unless_changes_are_meant(self) -> None:
        def damage(number: int, frame: bytes) -> list[bytes]:
            return [frame.replace(b"xyz", b"xYz") if number == 50 else frame]

        self.assertEqual(self.faults_of(damage), {"damaged": 1})
        self.relay(damage)
        self.load(*self.far_end, "--messages", 200, "--changed")

    def test_what_the_target_had_queued_before_is_no_fault(self) -> None:
        self.relay(lambda number, frame: [message(7)] * (number == 0) + [frame])
        step = self.load(*self.far_end, "--messages", 200)
        self.assertIn("from before this run", step["remarks"][-1])

    def test_refusals_silence_and_a_closed_connection_fail_the_run(self) -> None:
        def refuse(near: socket.socket) -> None:
            for frame in frames(near):
                near.sendall(acknowledgement(frame, b"AE"))

        def ignore(near: socket.socket) -> None:
            list(frames(near))

        def hang_up(near: socket.socket) -> None:
            next(frames(near))

        for handle, words in [(refuse, "5 refused"), (ignore, "no progress"), (hang_up, "closed")]:
            self.serve(handle)
            step = self.load("--messages", 5, "--timeout", "500ms", status=1)
            self.assertIn(words, step["complaints"][0])

    def test_files_go_as_clean_ones_would_with_ids_of_their_own(self) -> None:
        seen: list[list[bytes]] = []

        def keep(_: int, frame: bytes) -> list[bytes]:
            seen.append(frame.split(b"|"))
            return [frame]

        self.relay(keep)
        saved = b"\xef\xbb\xbf" + (message(1) + b"\r" + message(2)).replace(b"\r", b"\r\n")
        self.load(self.write("two.hl7", saved), *self.far_end, "--messages", 9)
        self.assertEqual(len({fields[9] for fields in seen}), 10)
        for number, fields in enumerate(seen):
            fields[9] = b"%d" % (1 + number % 2)
        self.assertEqual([b"|".join(fields) for fields in seen], [message(1), message(2)] * 5)

    def test_other_framings_go_through_the_program(self) -> None:
        far_port = free_port()
        config = f"""
            engine = {{ durability = "memory" }}
            route = [{{ name = "Main", inputs = "In", outputs = "Out" }}]
            [[point]]
            name = "In"
            type = "tcp-server"
            mode = "input"
            address = "127.0.0.1:{self.port}"
            framing = "custom"
            frame_end = "\\u0003\\n"
            [[point]]
            name = "Out"
            type = "tcp-client"
            mode = "output"
            address = "127.0.0.1:{far_port}"
            framing = "length-prefix"
            """
        process = self.spawn("run", self.write("segue.toml", config.encode()))
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        self.address = f"127.0.0.1:{self.port}"
        command = ["--framing", "custom", "--frame-end", r"\x03\n", "--connections", "7"]
        command += ["--listen", f"127.0.0.1:{far_port}", "--listen-framing", "length-prefix"]
        self.assertEqual(self.load(*command, "--messages", "20k", "--size", 64)["sent"], 20_000)
        self.load(self.write("a.json", b'{"id": "{{id}}"}'), *command, "--messages", 100)
        unmarked = segue("load", self.address, self.write("b.json", b"{}"), *command)
        self.assertEqual(unmarked.returncode, 2)
        self.assertIn("{{id}}", unmarked.stderr)

    def test_a_search_is_saved_reported_and_compared(self) -> None:
        saved, page = self.folder / "run.json", self.folder / "run.html"
        command = ["load", "--config", ROOT / "examples/tuning/plain.toml", "--output", "EHR"]
        command += ["--duration", "200ms", "--warm-up", "50ms", "--window", "100"]
        result = segue(*command, "--p99", "1s", "--save", saved, "--html", page)
        self.assertIn("The highest rate that held p99 within 1 s is", result.stdout, result.stderr)
        self.assertEqual(page.read_text().count("<svg"), 2)
        compared = segue("load", "compare", saved, saved, "--json")
        verdicts = {json.loads(line)["verdict"] for line in compared.stdout.splitlines()}
        self.assertEqual(verdicts - {"too noisy to tell"}, {"within the noise"})
        self.assertIn("is not a run", segue("load", "compare", saved, page).stderr)

    def test_it_says_when_it_was_the_limit(self) -> None:
        def discard(near: socket.socket) -> None:
            buffer = bytearray(1 << 20)
            while near.recv_into(buffer, 0, socket.MSG_TRUNC):
                pass

        self.serve(discard)
        step = self.load("--framing", "line", "--size", 20, "--duration", "1s", "--warm-up", "0")
        self.assertIn("The generator was the limit", step["remarks"][0])
