"""The installed package, with this test in the place of systemd."""

import configparser
import os
import socket
import subprocess
from pathlib import Path

from harness import TIMEOUT, ProgramTest, acknowledgement, frames, segue

CONFIGURATION = Path("/etc/segue/segue.toml")


def printed(*command: str) -> str:
    return subprocess.run(
        command, capture_output=True, text=True, check=True, timeout=TIMEOUT
    ).stdout


class PackageTest(ProgramTest):
    def test_the_service_reports_readiness_relays_reloads_and_stops_as_its_own_user(self) -> None:
        unit = configparser.ConfigParser()
        unit.read("/lib/systemd/system/segue.service")
        service = unit["Service"]
        text = CONFIGURATION.read_text().replace(":2575", f":{self.port}")
        CONFIGURATION.write_text(text.replace(":2576", f":{self.receiver.getsockname()[1]}"))
        manager = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        manager.bind(f"\0segue-test-{os.getpid()}")
        manager.settimeout(TIMEOUT)

        def execute(line: str) -> "subprocess.Popen[str]":
            user = service["User"]
            settings = {"NOTIFY_SOCKET": f"@segue-test-{os.getpid()}"}
            process = subprocess.Popen(
                service[line].split(),
                cwd="/",
                env=settings,
                user=user,
                group=user,
                extra_groups=[],
                text=True,
            )
            self.addCleanup(process.kill)
            return process

        engine = execute("ExecStart")
        self.assertEqual(manager.recv(100), b"READY=1")
        example = Path("/usr/share/doc/segue/examples/admission.hl7")
        self.assertIn("MSA|AA", segue("send", f"127.0.0.1:{self.port}", example).stdout)
        receiver = self.accept()
        frame = next(frames(receiver))
        receiver.sendall(acknowledgement(frame))
        self.assertEqual(frame.splitlines(), example.read_bytes().splitlines())
        self.assertEqual(execute("ExecReload").wait(TIMEOUT), 0)
        self.stop(engine)
        self.assertEqual(manager.recv(100), b"STOPPING=1")
        self.assertTrue(any(Path("/var/lib/segue/journal").iterdir()))

    def test_the_manual_page_has_every_command(self) -> None:
        page = printed("zcat", "/usr/share/man/man1/segue.1.gz")
        for command in printed("segue", "complete", "--", "").split():
            self.assertIn(f"segue {command}\n", page)
        self.assertIn("segue errors reprocess\n", page)

    def test_the_shell_completes_commands_and_options(self) -> None:
        for line, expected in (
            ("st", "status start stop"),
            ("errors re", "reprocess reinject redirect"),
            ("send x --r", "--raw --repeat"),
            ("run se", ""),
        ):
            script = f"""source /usr/share/bash-completion/completions/segue
                COMP_WORDS=(segue {line}); COMP_CWORD={len(line.split())}
                _segue segue; echo ${{COMPREPLY[@]}}"""
            self.assertEqual(printed("bash", "-c", script).strip(), expected)
