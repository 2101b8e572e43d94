"""Directory points, with real files."""

import os
import shutil
import subprocess
import time
from pathlib import Path

from harness import ProgramTest, segue

CONFIGURATION = """
[[point]]
name = "In"
type = "directory"
mode = "input"
path = "in"
poll_interval = "20ms"
{input}
[[point]]
name = "Out"
type = "directory"
mode = "output"
path = "out"
retry = {{ policy = "immediate" }}
{output}
[[route]]
name = "Relay"
inputs = "In"
outputs = "Out"
{route}
"""


class DirectoryTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.inbox, self.outbox, self.done = (self.folder / name for name in ("in", "out", "done"))
        for folder in (self.inbox, self.outbox, self.done):
            folder.mkdir()

    def configure(self, given: str = "", output: str = "", route: str = "") -> Path:
        given += "" if "settle" in given else '\nsettle = "50ms"'
        text = CONFIGURATION.format(input=given, output=output, route=route)
        return self.write("segue.toml", text.encode())

    def start(self, given: str = "", output: str = "", route: str = "") -> "subprocess.Popen[str]":
        process = self.spawn("run", self.configure(given, output, route))
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        return process

    def drop(self, count: int) -> list[bytes]:
        bodies = [b"%05d" % number for number in range(count)]
        for body in bodies:
            (self.inbox / body.decode()).write_bytes(body)
        return bodies

    def written(self, count: int = 0) -> list[bytes]:
        """In the order of their names, once there are so many."""
        self.wait_until(lambda: len(list(self.outbox.glob("[!.]*"))) >= count)
        return [file.read_bytes() for file in sorted(self.outbox.glob("[!.]*"))]

    def test_a_file_that_is_opened_or_linked_while_it_waits_is_neither_lost_nor_repeated(
        self,
    ) -> None:
        self.drop(2)
        os.link(self.inbox / "00000", self.inbox / "00002")
        self.start('throttle_in = { messages = 2, per = "1s", behavior = "linear" }')
        self.written(1)
        with (self.inbox / "00001").open("ab") as writer:
            self.written(3)
            time.sleep(0.1)
            writer.write(b" and more")
        self.wait_until(lambda: not os.listdir(self.inbox))
        self.assertEqual(sorted(self.written(4)), [b"00000", b"00000", b"00001", b"00001 and more"])

    def test_a_file_that_is_rewritten_with_its_size_and_time_is_taken_again(self) -> None:
        self.drop(2)
        self.start('throttle_in = { messages = 2, per = "1s", behavior = "linear" }')
        self.written(1)
        before = (file := self.inbox / "00001").stat()
        file.write_bytes(b"other")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.written(3), [b"00000", b"00001", b"other"])

    def test_two_inputs_may_not_read_the_same_files(self) -> None:
        again = '[[point]]\nname = "Again"\ntype = "directory"\nmode = "input"\npath = "./in/"'
        self.assertIn("#Main/In already reads", segue("check", self.configure(route=again)).stderr)

    def test_files_that_match_are_taken_oldest_first_and_then_moved(self) -> None:
        for name, age in (("b.hl7", 1), ("z.HL7", 3), ("a.hl7", 1), ("m.hl7", 2)):
            os.utime(self.write(f"in/{name}", name.encode() + b"\r\n\xff"), (0, 1000 - age))
        for name in ("other.txt", ".hidden.hl7"):
            self.write(f"in/{name}", b"no")
        (self.inbox / "folder.hl7").mkdir()
        (self.inbox / "link.hl7").symlink_to(self.write("done/a.hl7", b"earlier"))
        os.mkfifo(self.inbox / "pipe.hl7")
        engine = self.start('pattern = "*.hl7"\nmove_to = "done"')
        names = [b"z.HL7", b"m.hl7", b"a.hl7", b"b.hl7"]
        self.assertEqual(self.written(4), [name + b"\r\n\xff" for name in names])
        self.stop(engine)
        self.assertEqual((len(os.listdir(self.inbox)), len(os.listdir(self.done))), (5, 5))
        self.assertEqual((self.done / "a.hl7").read_bytes(), b"earlier")

    def test_a_file_is_not_read_while_it_grows_or_is_open(self) -> None:
        self.start('settle = "1s"')
        with (self.inbox / "open").open("wb", buffering=0) as held_open:
            held_open.write(b"half")
            for _ in range(15):
                with (self.inbox / "growing").open("ab") as file:
                    file.write(b"x")
                time.sleep(0.1)
            self.assertEqual(self.written(1), [b"x" * 15])
            held_open.write(b" and half")
        self.assertEqual(self.written(2)[1], b"half and half")

    def test_a_file_that_is_too_large_is_reported_once_and_left(self) -> None:
        self.write("in/large", b"x" * 2000)
        engine = self.start('max_file = "1KiB"')
        for count in (1, 2):
            self.write("in/small", b"")
            self.assertEqual(self.written(count), [b""] * count)
            self.wait_until(lambda: os.listdir(self.inbox) == ["large"])
        self.assertEqual(self.stop(engine).count("with a max_file of"), 1)

    def test_a_name_stays_within_the_directory_and_overwrites_nothing(self) -> None:
        script = "const m = output.append(input[0]); if (m.text) m.setProperty('Name', m.text)"
        names = ["../up", "..", "/a\\b\n", "-rf", "same.hl7", "same.hl7", "x" * 300, ""]
        for number, name in enumerate(names):
            self.write(f"in/{number}", name.encode())
        self.start(
            output='file_name = "{Name}"',
            route=f'filter = [{{ type = "javascript", script = "{script}" }}]',
        )
        self.written(6)
        self.assertRegex(
            " ".join(sorted(os.listdir(self.outbox))),
            r"^_\. _\._up _a_b_ _rf same-\d+\.hl7 same\.hl7$",
        )
        self.wait_until(lambda: len(self.listed("errors", "list")) == 2)
        causes = [each["cause"] for each in self.listed("errors", "list")]
        self.assertRegex(str(causes), 'longer than 220 bytes.*needs the property "Name"')

    def test_messages_wait_in_order_for_a_directory_that_is_gone(self) -> None:
        self.outbox.rmdir()
        shutil.rmtree(self.inbox)
        engine = self.start()
        self.inbox.mkdir()
        bodies = self.drop(200)
        self.wait_until_delivered(but=200)
        self.outbox.mkdir()
        self.assertEqual(self.written(200), bodies)
        self.assertEqual(self.stop(engine).count('/out": No such file'), 1)

    def test_a_throttle_leaves_files_where_they_are(self) -> None:
        bodies = self.drop(10)
        engine = self.start('throttle_in = { messages = 3, per = "1h", behavior = "bursty" }')
        self.assertEqual(self.written(3), bodies[:3])
        self.operate("stop", "In")
        self.assertEqual(len(os.listdir(self.inbox)), 7)
        self.operate("throttle", "In", "in", "--off")
        self.operate("start", "In")
        self.assertEqual(self.written(10), bodies)
        self.stop(engine)

    def test_stops_and_reloads_repeat_nothing(self) -> None:
        bodies = self.drop(3000)
        throttle = 'throttle_in = { messages = 200, per = "100ms" }'
        for run in range(3):
            engine = self.start(throttle)
            self.written(len(self.written()) + (1 if run < 2 else 0))
            self.configure(f'{throttle}\npattern = "?*"', 'file_name = "{id}"')
            self.assertEqual(self.operate("reload").returncode, 0)
            if run == 2:
                self.written(3000)
            self.stop(engine)
        self.assertEqual((self.written(), os.listdir(self.inbox)), (bodies, []))

    def test_kills_lose_nothing_and_leave_no_part_of_a_file(self) -> None:
        bodies = self.drop(3000)
        for _ in range(3):
            engine = self.start()
            self.written(min(len(self.written()) + 1, 3000))
            engine.kill()
            engine.wait()
        self.start()
        self.wait_until(lambda: not os.listdir(self.inbox))
        self.wait_until_delivered()
        self.assertEqual(list(dict.fromkeys(self.written())), bodies)
        self.assertEqual(list(self.outbox.glob(".*")), [])

    def test_check_refuses_what_cannot_work(self) -> None:
        for given, output, why in (
            ('move_to = "in/"', "", "must be another directory"),
            ('pattern = "in/*.hl7"', "", "within the directory"),
            ("", 'file_name = "../{id}"', "may not have any of"),
            ("", 'file_name = "{id"', "unmatched"),
            ("", 'pattern = "*"', "is for inputs"),
        ):
            result = segue("check", self.configure(given, output))
            self.assertRegex(result.stdout + result.stderr, rf"segue.toml:\d+: .*{why}")
