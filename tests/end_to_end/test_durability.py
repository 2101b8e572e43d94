"""The real program on a real disk: kills, stops, long outages and a full file system."""

import os
import random
import re
import resource
import shutil
import signal
import socket
import subprocess
import sys
import tarfile
import threading
import time
import unittest
from pathlib import Path

from harness import (
    ROOT,
    TIMEOUT,
    ProgramTest,
    acknowledgement,
    framed,
    frames,
    free_port,
    message,
    segue,
    uses_up_descriptors,
)
from load import Receiver, Sender

AT_FULL_SIZE = "SEGUE_FULL_SIZE" in os.environ

SECOND_OUTPUT = """
[[point]]
name = "Lab"
type = "tcp-client"
mode = "output"
address = "127.0.0.1:%d"
window = 1000
retry = { max_delay = "200ms" }

[[route]]
name = "To Lab"
inputs = ["Records In"]
outputs = ["Lab"]
"""


class Durability(ProgramTest):
    def interrupt_under_load(self, how: signal.Signals, rounds: int) -> tuple[Sender, Receiver]:
        sender, receiver = Sender(self.port), Receiver(self.receiver)
        dice = random.Random(1)
        for _ in range(rounds):
            # A short history makes small segments, so that some blows land while one is changed.
            process = self.run_relay("history_size = '2MiB'")
            blow = threading.Timer(dice.uniform(0.005, 0.1), process.send_signal, [how])
            blow.start()
            sender.send(10**9)
            log = process.communicate(timeout=TIMEOUT)[1]
            self.assertEqual(process.returncode, -how if how == signal.SIGKILL else 0, log)
        self.run_relay()
        self.wait_until_delivered()
        self.assertGreater(len(sender.acknowledged), 100 * rounds)
        self.assertEqual(self.operate("journal", "verify").returncode, 0)
        return sender, receiver

    def test_kills_lose_and_reorder_nothing(self) -> None:
        sender, receiver = self.interrupt_under_load(signal.SIGKILL, 200 if AT_FULL_SIZE else 20)
        firsts = list(dict.fromkeys(receiver.numbers()))
        self.assertEqual(set(sender.acknowledged) - set(firsts), set())
        for numbers in (firsts, *receiver.connections):
            self.assertTrue(all(0 <= a < b for a, b in zip(numbers, numbers[1:])))
        repeats = len(receiver.numbers()) - len(firsts)
        print(f"{len(sender.acknowledged)} acknowledged, {repeats} repeated", file=sys.stderr)

    def test_sigterm_makes_no_duplicate(self) -> None:
        sender, receiver = self.interrupt_under_load(signal.SIGTERM, 50 if AT_FULL_SIZE else 10)
        self.assertTrue(receiver.numbers() == sender.acknowledged)

    def test_an_output_that_is_down_does_not_touch_the_other(self) -> None:
        count = 1_000_000 if AT_FULL_SIZE else 20_000
        lab_port = free_port()
        sender, ehr = Sender(self.port, 1000), Receiver(self.receiver)
        process = self.run_relay(more=SECOND_OUTPUT % lab_port)
        sender.send(count // 2)
        self.stop(process)
        self.run_relay(more=SECOND_OUTPUT % lab_port)
        sender.send(count // 2)
        self.wait_until_delivered(but=count)
        lab = Receiver(self.enterContext(socket.create_server(("127.0.0.1", lab_port))))
        self.wait_until_delivered()
        self.assertTrue(ehr.numbers() == lab.numbers() == list(range(count)))

    def test_a_flipped_bit_is_reported_and_the_rest_salvaged(self) -> None:
        process = self.run_relay()
        self.operate("stop", "Outbound/EHR")
        Sender(self.port, 1).send(30)
        self.stop(process)
        segment = self.folder / "segue-data/journal/0000000001.segment"
        content = bytearray(segment.read_bytes())
        offset = content.index(message(15))
        content[offset] ^= 1
        segment.write_bytes(content)

        place = f"{segment}, byte {offset - 9}"
        refused = segue("run", self.relay_configuration())
        verified = self.operate("journal", "verify")
        self.assertEqual((refused.returncode, verified.returncode), (1, 1))
        self.assertIn(place, refused.stderr)
        self.assertIn(place, verified.stdout)
        salvaged = self.operate("journal", "salvage")
        lost = r"lost: message \d+, from .*EHR; it came in at .*Admissions"
        self.assertRegex(salvaged.stdout, lost)
        receiver = Receiver(self.receiver)
        self.run_relay()
        self.wait_until_delivered()
        self.assertEqual(receiver.numbers(), [number for number in range(30) if number != 15])

    @uses_up_descriptors
    def test_running_out_of_descriptors_does_not_fail_the_journal(self) -> None:
        process = self.run_relay("history_size = '1MiB'")
        self.operate("stop", "Outbound/EHR")
        sender = self.connect()
        replies = frames(sender)
        for number in range(200):
            sender.sendall(framed(message(number)))
            self.assertIn(b"MSA|AA", next(replies))
            if number == 0:
                resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (20, 20))
                for _ in range(100):
                    self.connect()
        self.assertGreater(len(list(self.folder.glob("segue-data/journal/*.segment"))), 3)
        self.stop(process)

    def test_a_backup_under_load_can_be_restored(self) -> None:
        process = self.run_relay("history_size = '2MiB'")
        self.operate("stop", "Outbound/EHR")
        sender = Sender(self.port)
        sender.send(5000)
        load = threading.Thread(target=sender.send, args=[10**9])
        load.start()
        self.assertEqual(self.operate("backup", self.folder / "running").returncode, 0)
        self.stop(process)
        load.join()
        self.assertEqual(self.operate("backup", self.folder / "stopped").returncode, 0)

        receiver = Receiver(self.receiver)
        for copy, least in (("running", 5000), ("stopped", len(sender.acknowledged))):
            shutil.rmtree(self.folder / "segue-data")
            shutil.copytree(self.folder / copy, self.folder / "segue-data")
            process = self.run_relay()
            self.wait_until_delivered()
            self.stop(process)
            numbers = receiver.connections[-1]
            self.assertTrue(numbers == list(range(max(len(numbers), least))))

    def test_a_journal_of_format_version_1_opens_whole(self) -> None:
        with tarfile.open(ROOT / "tests/end_to_end/journal-version-1.tar.gz") as archive:
            archive.extractall(self.folder / "segue-data")
        verified = segue("journal", "verify", "--data-dir", self.folder / "segue-data")
        self.assertIn("no damage", verified.stdout)
        receiver = Receiver(self.receiver)
        self.run_relay()
        self.wait_until_delivered()
        self.assertEqual(receiver.numbers(), list(range(1, 40)))
        [failed] = self.listed("errors", "list")
        self.assertEqual(failed["properties"], {"Note": ["one", "two"]})
        self.assertEqual(self.operate("errors", "show", failed["id"], "--raw").stdout, "junk")


class FullDisk(ProgramTest):
    """Runs itself again in a namespace of its own, where anyone may mount a small file system."""

    UNINDEXED = "search_index = false"  # Or it makes room, at a moment of its own choosing.

    def mount(self) -> Path | None:
        """Returns nothing once the test has been run in its namespace."""
        if "SEGUE_MAY_MOUNT" not in os.environ:
            unshare = ["unshare", "--map-root-user", "--mount"]
            trial = [*unshare, "mount", "-t", "tmpfs", "none", str(self.folder)]
            if subprocess.run(trial, capture_output=True, check=False).returncode != 0:
                raise unittest.SkipTest("this system lets no test mount a file system")
            command = [*unshare, sys.executable, "-B", "-m", "unittest", self.id()]
            subprocess.run(command, env={**os.environ, "SEGUE_MAY_MOUNT": "1"}, check=True)
            return None
        disk = self.folder / "segue-data"
        disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "none", disk], check=True)
        self.addCleanup(lambda: subprocess.run(["umount", "--lazy", disk], check=True))
        return disk

    def crowd(self, disk: Path) -> None:
        """Leaves less than routes may use. The journal makes room while it has history."""
        states: list[str] = []
        while states[-2:] != ["out-of-space"] * 2:
            space = os.statvfs(disk)
            with (disk / "filler").open("ab") as file:
                file.write(bytes(max(space.f_bavail * space.f_frsize - (200 << 10), 0)))
            time.sleep(0.4)
            states.append(self.journal()["state"])

    def test_refusals_are_recorded_without_room(self) -> None:
        if not (disk := self.mount()):
            return
        process = self.run_relay(self.UNINDEXED)
        self.operate("stop", "Outbound/EHR")
        Sender(self.port).send(50)
        self.crowd(disk)
        self.accept()  # The connection from before the stop.
        self.operate("start", "Outbound/EHR")
        connection = self.accept()
        for _, frame in zip(range(50), frames(connection)):
            connection.sendall(acknowledgement(frame, b"AE"))
        self.wait_until(lambda: len(self.listed("errors", "list")) == 50)
        self.assertIn("0 messages to deliver, 50 failed", self.stop(process))

    def test_the_backlog_of_a_route_can_be_deleted_without_room(self) -> None:
        if not (disk := self.mount()):
            return
        process = self.run_relay(self.UNINDEXED)
        self.operate("stop", "Deliver")
        Sender(self.port).send(2000)
        self.crowd(disk)
        self.operate("start", "Deliver")
        self.operate("stop", "Deliver")
        counts: list[int] = []

        # The route may have taken a few meanwhile, which are out of reach until there is room.
        def delete() -> bool:
            result = self.operate("queue", "delete", "Deliver", "--all")
            counts.extend(map(int, re.findall(r"(\d+) messages?", result.stdout + result.stderr)))
            return result.returncode == 0 and not self.listed("queue", "list", "Deliver")

        self.wait_until(delete)
        self.assertGreater(counts[0], 1000)
        self.assertIn(f"keeps {2000 - sum(counts)} messages to deliver", self.stop(process))

    def test_inputs_pause_and_resume(self) -> None:
        if not (disk := self.mount()):
            return
        process = self.run_relay(self.UNINDEXED)
        receiver = Receiver(self.receiver)
        count = self.fill_with_backlog()
        self.wait_until_delivered()
        self.wait_until(lambda: bool(self.journal()["state"] == "working"))
        self.offer_more_than_fits()
        self.crowd(disk)
        self.wait_for_room(disk / "filler", count)
        self.wait_until_delivered()
        self.assertTrue(receiver.numbers() == list(range(count + 1)))
        log = self.stop(process)
        self.assertGreaterEqual(len(re.findall("nearly full: .* inputs are paused", log)), 2, log)
        self.assertEqual(log.count("inputs resume"), log.count("inputs are paused"), log)

    def test_the_index_neither_blocks_a_backlog_nor_stays_behind(self) -> None:
        if not self.mount():
            return
        process = self.run_relay()
        receiver = Receiver(self.receiver)
        count = self.fill_with_backlog()
        self.wait_until_delivered()
        self.assertTrue(receiver.numbers() == list(range(count)))
        sender = self.connect()
        sender.sendall(framed(message(count)))
        self.wait_until(lambda: str(count) in self.operate("messages", "search", count).stdout)
        self.stop(process)

    def wait_until_paused(self) -> None:
        self.wait_until(lambda: bool(self.journal()["state"] != "working"))

    def fill_with_backlog(self) -> int:
        self.operate("stop", "Outbound/EHR")
        sender = Sender(self.port)
        load = threading.Thread(target=sender.send, args=[40_000])
        load.start()
        self.wait_until_paused()
        self.assertTrue(load.is_alive())
        self.operate("start", "Outbound/EHR")
        load.join()
        self.assertEqual(len(sender.acknowledged), 40_000)
        return sender.sent

    def offer_more_than_fits(self) -> None:
        sender = self.connect()
        sender.sendall(framed(message(0) + b"x" * (9 << 20)))
        self.assertIn(b"MSA|AR|0|No room on disk", next(frames(sender)))

    def wait_for_room(self, filler: Path, number: int) -> None:
        sender = self.connect()
        sender.sendall(framed(message(number)))
        sender.settimeout(0.5)
        self.assertRaises(TimeoutError, sender.recv, 1)
        filler.unlink()
        self.assertIn(b"MSA|AA", next(frames(sender)))
