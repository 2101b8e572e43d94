"""Definitions, lookup tables and scripts in the real program, and its HL7 beside python-hl7's."""

import collections
import json
import os
import re
import shutil
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import hl7
from harness import ROOT, ProgramTest, framed, frames, message, segue

EXAMPLES = {"admissions": "Registration", "lab-batch": "Laboratory"}

ROUTE = """
point = [{ name = "In", type = "tcp-server", mode = "input", address = "127.0.0.1:1" },
         { name = "Out", type = "sink" }]
[[route]]
name = "Main"
inputs = "In"
outputs = "Out"
"""

EVERY_VALUE = r"""
[[route.filter]]
type = "javascript"
time_limit = "1m"
script = '''
const message = input[0], values = {};
for (const name of new Set(message.text.match(/^[A-Z][A-Z0-9]{2}(?=\|)/gm))) {
  for (let segment = 1; segment <= message.getRepeatCount(name); ++segment) {
    const fields = message.getField(`${name}[${segment}]`).split("|").length;
    for (let field = 1; field <= fields; ++field) {
      const count = message.getRepeatCount(`${name}[${segment}]-${field}`);
      for (let repetition = 1; repetition <= count; ++repetition) {
        const whole = `${name}[${segment}]-${field}[${repetition}]`;
        message.getRawField(whole).split("^").forEach((component, at) => {
          for (let part = 1; part <= component.split("&").length; ++part) {
            const path = `${whole}.${at + 1}.${part}`;
            values[path] = message.getField(path) || undefined;
          }
        });
      }
    }
  }
}
output.append().text = JSON.stringify(values);
'''
"""


def parts(value: Any) -> list[Any]:
    return [value] if isinstance(value, str) else list(value)


def peer_values(content: bytes) -> dict[str, str]:
    """python-hl7 takes decoded text with CR for a line end, and strips the blanks from its end."""
    is_latin = re.search(rb"MSH(\|[^|\r\n]*){16}\|8859/1", content)
    text = content.removeprefix(b"\xef\xbb\xbf").decode("latin-1" if is_latin else "utf-8")
    lines = [line for line in re.split("[\r\n]+", text) if re.match(r"[A-Z][A-Z0-9]{2}\|", line)]
    header = next(line for line in lines if line[:3] in ("MSH", "BHS", "FHS"))
    header = header.replace("\\\\", "\\", 1)  # It would take a doubled one for two delimiters.
    seen: collections.Counter[str] = collections.Counter()
    values = {}
    for line in lines:
        parsed = hl7.parse(f"MSH{header[3:]}\r{line}\rZZZ")
        name = line[:3]
        seen[name] += 1
        for number, field in list(enumerate(parsed[1]))[1:]:
            is_literal = name in ("MSH", "BHS", "FHS") and number <= 2
            for repetition, whole in enumerate(parts(field), 1):
                for at, component in enumerate(parts(whole), 1):
                    for part, raw in enumerate(parts(component), 1):
                        path = f"{name}[{seen[name]}]-{number}[{repetition}].{at}.{part}"
                        values[path] = raw if is_literal else peer_text(parsed, raw)
    return {path: value for path, value in values.items() if value}


def peer_text(parsed: Any, raw: str) -> str:
    """Where python-hl7 would drop a lone backslash or formatting, Segue keeps it."""
    pieces = re.split(r"(\\(?:[FSTRE]|X(?:[0-9A-Fa-f]{2})+)\\|\\(?:[HN]|\.\w+)\\)", raw)
    return "".join(
        parsed.unescape(each) if index % 2 == 1 and each[1] in "FSTREX" else each
        for index, each in enumerate(pieces)
    )


def windows_utf8(text: str) -> bytes:
    return ("\ufeff" + text.replace("\n", "\r\n") + "\r\n").encode()


def windows_utf16(text: str) -> bytes:
    return text.replace("\n", "\r\n").encode("utf-16")


class Formats(ProgramTest):
    def expect_saved_results(self, folder: Path) -> None:
        command = ["test", folder / "segue.toml", "--input", EXAMPLES[folder.name]]
        result = segue(*command, *folder.glob("messages/*"), "--expect", folder / "expected")
        self.assertEqual((result.returncode, result.stderr), (0, ""))

    def problems(self, text: str) -> list[str]:
        result = segue("check", self.write("segue.toml", text.encode()))
        self.assertEqual(result.returncode, 1)
        return result.stderr.replace(f"{self.folder}/", "").splitlines()

    def test_the_examples_give_their_saved_results(self) -> None:
        for name in EXAMPLES:
            self.assertEqual(segue("check", ROOT / "examples" / name / "segue.toml").stderr, "")
            self.expect_saved_results(ROOT / "examples" / name)

    def test_the_examples_give_the_same_as_windows_saves_them(self) -> None:
        savers: list[Callable[[str], bytes]] = [windows_utf8, windows_utf16]
        for save in savers:
            for name in EXAMPLES:
                copy = shutil.copytree(ROOT / "examples" / name, self.folder / save.__name__ / name)
                for file in copy.rglob("*.*"):
                    file.write_bytes(
                        save(
                            file.read_text(
                                "latin-1"
                                if "latin" in file.name and file.suffix == ".hl7"
                                else "utf-8"
                            )
                        )
                    )
                self.expect_saved_results(copy)

    def test_a_table_in_a_windows_code_page_is_read_once_that_is_said(self) -> None:
        copy = shutil.copytree(ROOT / "examples/admissions", self.folder / "admissions")
        table = (copy / "wards.csv").read_text().replace(',"', ';"').replace("R,", "R;")
        (copy / "wards.csv").write_bytes(
            table.replace("e,", "e;").replace("T,", "T;").encode("cp1252")
        )
        self.assertRegex(
            segue("check", copy / "segue.toml").stderr, "wards.csv: .*not UTF-8.*windows-1252"
        )
        text = (copy / "segue.toml").read_text()
        (copy / "segue.toml").write_text(
            text.replace('wards.csv"', 'wards.csv"\ncharset = "windows-1252"')
        )
        self.expect_saved_results(copy)

    def test_check_gives_the_line_of_each_wrong_path_name_and_script(self) -> None:
        self.write("t.csv", b"Code,Name\nA,x\nA,y\n")
        found = self.problems(
            ROUTE
            + """definitions = ["Result"]
            [[route.filter]]
            type = "set-fields"
            set = { "PID.5" = "x", "PID-6" = { field = "PatientID2" } }
            [[route.filter]]
            type = "javascript"
            script = '''
              const fine = `${1}`;
              input[0].getField("/a");'''
            [[definition]]
            name = "Result"
            format = "hl7"
            fields = { PatientId = "PID-3.1" }
            [[definition]]
            name = "Bad"
            format = "json"
            fields = { Id = "id" }
            match = { field = "PID-3", exists = true }
            [[lookup]]
            name = "T"
            file = "t.csv"
            """
        )
        expected = [
            'toml:11: .*"PID.5" is not a path.*like PID-3',
            'toml:11: .*did you mean "PatientId"',
            'toml:16: .*"/a" is not a path',
            'toml:24: "id" is not a path: a JSON Pointer',
            'toml:25: "PID-3" is not a path',
            "t.csv:3: .*same key",
        ]
        self.assertEqual(len(found), len(expected), found)
        for line, pattern in zip(found, expected):
            self.assertRegex(line, pattern)

    def test_a_route_makes_its_own_answer_also_when_a_script_hangs(
        self,
    ) -> None:
        config = f"""
            admin = {{ address = "127.0.0.1:0" }}
            [[point]]
            name = "Ask"
            type = "tcp-server"
            mode = "in-out"
            address = "127.0.0.1:{self.port}"
            [[route]]
            name = "Answer"
            inputs = "Ask"
            outputs = "Ask"
            [[route.filter]]
            type = "javascript"
            script = "if (output.append().getField('PID-3') === '2') for (;;); log.info('seen\\\\n')"
            time_limit = "200ms"
            on_error = "Reply"
            [[route.filter]]
            name = "Reply"
            type = "hl7-ack"
            """
        process = self.spawn("run", self.write("segue.toml", config.encode()))
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        client = self.connect()
        replies = frames(client)
        for number, code in [(1, "AA"), (2, "AE"), (3, "AA")]:
            client.sendall(framed(message(number)))
            reply = hl7.parse(next(replies).decode())
            self.assertEqual((reply["MSA.F1"], reply["MSA.F2"]), (code, str(number)))
        self.expect_only_workers_to_be_pinned(process.pid)
        client.sendall(framed(message(2)))
        self.assertIn("#Main/Answer: seen\\x0A", self.stop(process))

    def expect_only_workers_to_be_pinned(self, process: int) -> None:
        for task in Path(f"/proc/{process}/task").iterdir():
            name = (task / "comm").read_text()
            if not re.match("segue-w|iou-", name):
                self.assertEqual(
                    os.sched_getaffinity(int(task.name)), os.sched_getaffinity(0), name
                )

    @unittest.skipUnless("SEGUE_HL7_SAMPLES" in os.environ, "it needs a folder of messages")
    def test_every_value_of_the_samples_agrees_with_python_hl7(self) -> None:
        files = sorted(Path(os.environ["SEGUE_HL7_SAMPLES"]).rglob("*.hl7"))
        config = self.write("segue.toml", (ROUTE + EVERY_VALUE).encode())
        step = 10 if os.environ.get("SEGUE_SANITIZE") else 1
        result = segue("test", config, "--input", "In", "--raw", "--json", *files[::step])
        outcomes = [json.loads(line) for line in result.stdout.split("\n")[:-1]]
        self.assertEqual(len(outcomes), len(files[::step]), result.stderr)
        self.maxDiff = None
        for file, outcome in zip(files[::step], outcomes):
            with self.subTest(file.name):
                self.assertEqual(outcome["outcome"], "sent", outcome["error"])
                ours, theirs = json.loads(outcome["body"]), peer_values(file.read_bytes())
                self.assertEqual(ours.items() ^ theirs.items(), set())
