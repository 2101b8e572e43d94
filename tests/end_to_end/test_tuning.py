"""top, tune and doctor, on the configurations that docs/tuning.md walks through."""

import json
import os
import pty
import socket
import subprocess
import termios
from pathlib import Path
from typing import Any

from harness import ROOT, SEGUE, TIMEOUT, ProgramTest, free_port, segue


class Tuning(ProgramTest):
    def configure(self, name: str, far_port: int) -> Path:
        text = (ROOT / f"examples/tuning/{name}.toml").read_text()
        text = text.replace(":2575", f":{self.port}").replace(":2576", f":{far_port}")
        return self.write("segue.toml", text.encode())

    def run_under_load(self, name: str, *load: object) -> None:
        far_port = free_port()
        process = self.spawn("run", self.configure(name, far_port))
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        ends = [f"127.0.0.1:{self.port}", "--listen", f"127.0.0.1:{far_port}"]
        self.spawn("load", *ends, "--duration", "100s", "--quiet", *load)

    def await_bottleneck(self, cause: str) -> Any:
        found: list[Any] = []

        def is_named() -> bool:
            found[:] = self.listed("top", "--interval", "300ms")
            return bool(found[0]["cause"] == cause)

        self.wait_until(is_named)
        return found[0]

    def test_top_names_a_slow_filter(self) -> None:
        self.run_under_load("slow-filter", "--size", "64KiB", "--window", 32)
        found = self.await_bottleneck("filter")
        self.assertEqual((found["component"], found["filter"]), ("#Main/Results", "Screen"))
        self.assertRegex(self.operate("top").stdout, r"\n> +filter Screen ")

    def test_top_names_a_slow_receiver_and_then_a_stopped_route(self) -> None:
        self.run_under_load("plain", "--delay", "2ms", "--backlog", 500)
        self.assertEqual(self.await_bottleneck("receiver")["component"], "#Main/EHR")
        self.operate("stop", "Results")
        self.assertEqual(self.await_bottleneck("stopped")["component"], "#Main/Results")

    def test_top_names_a_needless_crossing(self) -> None:
        self.run_under_load("crossing", "--rate", "3k", "--window", 32)
        self.assertEqual(self.await_bottleneck("crossing")["component"], "#Main/Deliver")

    def test_top_leaves_a_terminal_as_it_was(self) -> None:
        self.run_under_load("plain", "--rate", 100)
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        before = termios.tcgetattr(terminal)
        command = [SEGUE, "top", "--config", str(self.folder / "segue.toml")]
        with subprocess.Popen(command, stdin=terminal, stdout=terminal) as top:
            shown = b""
            while b"EHR" not in shown:
                shown += os.read(screen, 1 << 16)
            os.write(screen, b"q")
            self.assertEqual(top.wait(TIMEOUT), 0)
        self.assertEqual(termios.tcgetattr(terminal), before)

    def test_status_has_the_counters_and_gives_a_reason_for_any_that_it_lacks(self) -> None:
        self.run_under_load("slow-filter", "--rate", 500)
        self.wait_until(lambda: bool(self.listed("status")[2]["messages"] > 100))
        _, _, output, route, worker = self.listed("status")
        self.assertGreater(output["latency_ns"]["p50"], 0)
        self.assertGreater(route["filters"][1]["mean_ns"], 1000)
        self.assertGreater(worker["system_calls"], worker["sleeps"])
        for counter in worker["cpu_counters"].values():
            self.assertNotEqual("per_message" in counter, "unavailable" in counter)

    def test_tune_finds_the_crossing_and_touches_no_endpoint(self) -> None:
        config = self.configure("crossing", self.receiver.getsockname()[1])
        self.enterContext(socket.create_server(("127.0.0.1", self.port)))
        result = segue("tune", config, "--duration", "200ms", "--json")
        self.assertEqual(result.returncode, 0, result.stderr)
        first, *others, advice = map(json.loads, result.stdout.splitlines())
        self.assertEqual(first["bottleneck"]["cause"], "crossing")
        for setting in ["workers", "placement", "idle", "batch_size"]:
            self.assertTrue(any(each[setting] != first[setting] for each in others), setting)
        self.assertEqual(advice["toml"].startswith("[engine]"), not first["is_best"])
        self.receiver.setblocking(False)
        self.assertRaises(BlockingIOError, self.receiver.accept)

    def test_a_journal_in_process_is_kept_elsewhere_and_removed(self) -> None:
        config = self.relay_configuration()
        result = segue("load", "--config", config, "--messages", 100, "--scratch", self.folder)
        self.assertIn("flushes/s", result.stdout, result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [config])

    def test_an_open_batch_does_not_hold_up_a_run(self) -> None:
        config = self.configure("plain", 1)
        batch = 'filter = [{ type = "batch", delimiter = "+", messages = 100, within = "1h" }]'
        config.write_text(config.read_text() + batch)
        result = segue("load", "--config", config, "--messages", 250, "--timeout", "5s")
        self.assertEqual(result.returncode, 0, result.stdout)

    def test_doctor_heeds_the_configuration(self) -> None:
        self.relay_configuration(engine="cpus = [1000]")
        result = self.operate("doctor")
        self.assertEqual(result.returncode, 1)
        self.assertRegex(result.stdout, r"problem +topology .*[\s\S]*Fix: Set workers = 1 and cpus")
