"""The commands, their output and their exit status."""

import re

from harness import ROOT, TIMEOUT, ProgramTest, acknowledgement, frames, message, segue

BAD_POINT = """
[[point]]
name = "Broken"
type = "tcp-server"
mode = "input"
address = "no port"
"""


class Commands(ProgramTest):
    def test_wrong_usage_is_status_2(self) -> None:
        wrong: list[list[str]] = [
            [],
            ["launch"],
            ["run"],
            ["listen", "nowhere"],
            ["send", "127.0.0.1:1", "file", "--window", "0"],
            ["send", "127.0.0.1:1", "file", "--timeout", "5"],
        ]
        for arguments in wrong:
            self.assertEqual(segue(*arguments).returncode, 2, arguments)
        self.assertEqual(segue("--help").returncode, 0)

    def test_init_writes_what_check_accepts_and_overwrites_nothing(self) -> None:
        file = self.folder / "new.toml"
        self.assertEqual(segue("init", file).returncode, 0)
        self.assertEqual(segue("check", file).returncode, 0)
        file.write_text(opened := re.sub(r"^# (\[|\w+ = )", r"\1", file.read_text(), flags=re.M))
        self.assertIn("\n[[route.filter]]", opened)
        self.assertEqual(segue("check", file).returncode, 0)
        self.assertIn("exists already", segue("init", file).stderr)
        self.assertEqual(file.read_text(), opened)

    def test_check_reports_what_run_skips(self) -> None:
        self.assertEqual(segue("check", self.relay_configuration()).returncode, 0)
        checked = segue("check", self.relay_configuration(more=BAD_POINT))
        self.assertEqual(checked.returncode, 1)
        self.assertRegex(checked.stderr, r"segue.toml:\d+: #Main/Broken: address is")
        log = self.stop(self.run_relay(more=BAD_POINT))
        self.assertIn(checked.stderr.strip() + " (skipped)", log)
        self.assertRegex(log, "worker 0 uses (io_uring|epoll): ")

    def test_run_refuses_a_bad_engine_or_file(self) -> None:
        for file, cause in (
            (self.write("odd.toml", b"[engine]\ndata_dir = 'odd.toml/data'"), "Not a directory"),
            (self.write("broken.toml", b"[engine"), "broken.toml:1: "),
            (self.folder / "gone.toml", "No such file"),
            (self.folder, "Is a directory"),
            (self.relay_configuration("cpus = [4000]"), "cannot run on CPU 4000"),
        ):
            result = segue("run", file)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(cause, result.stderr)

    def test_send_reaches_listen(self) -> None:
        listener = self.spawn("listen", f"127.0.0.1:{self.port}", "--count", 3)
        assert listener.stderr is not None
        self.assertTrue(any("listening on" in line for line in listener.stderr))
        saved = b"\xef\xbb\xbf" + (message(1) + message(2)).replace(b"\r", b"\r\n")
        files = [self.write("two.hl7", saved), ROOT / "examples/admission.hl7"]
        sent = segue("send", f"localhost:{self.port}", *files)
        self.assertEqual(sent.returncode, 0, sent.stderr)
        answers = [line for line in sent.stdout.splitlines() if line.startswith("MSA")]
        self.assertEqual(answers, ["MSA|AA|1", "MSA|AA|2", "MSA|AA|DEMO0001"])
        self.assertIn("PID|1||2\n\nMSH", listener.communicate(timeout=TIMEOUT)[0])
        self.assertEqual(listener.returncode, 0)

    def test_send_says_nothing_but_its_summary_about_a_long_run(self) -> None:
        self.run_relay()
        file = ROOT / "examples/admission.hl7"
        address = f"127.0.0.1:{self.port}"
        sent = segue("send", address, file, "-q", "--repeat", 20000, "--window", 64)
        self.assertRegex(sent.stderr, r"\A20000 of 20000 accepted in .* a second\)\n\Z")

    def test_send_can_send_the_bytes_as_they_are_and_fails_on_a_refusal(self) -> None:
        saved = message(1).replace(b"\r", b"\n")
        address = f"127.0.0.1:{self.receiver.getsockname()[1]}"
        sender = self.spawn("send", "--raw", address, self.write("one.hl7", saved))
        receiver = self.accept()
        self.assertEqual(next(frames(receiver)), saved)
        receiver.sendall(acknowledgement(saved, b"AR"))
        output, errors = sender.communicate(timeout=TIMEOUT)
        self.assertEqual(sender.returncode, 1)
        self.assertIn("MSA|AR|1", output)
        self.assertIn("0 of 1 accepted", errors)

    def test_send_and_listen_say_why_they_fail(self) -> None:
        taken = f"127.0.0.1:{self.receiver.getsockname()[1]}"
        file = str(self.write("one.hl7", message(1)))
        other = str(self.write("not.hl7", b"hello"))
        for arguments, cause in (
            (["send", f"127.0.0.1:{self.port}", file], "Connection refused"),
            (["send", taken, file, "--timeout", "50ms"], "no acknowledgement within 50ms"),
            (["send", taken, other], "not.hl7: message 1 does not begin"),
            (["listen", taken], "Address already in use"),
        ):
            result = segue(*arguments)
            self.assertEqual(result.returncode, 1)
            self.assertIn(cause, result.stderr)

    def test_the_readme_shows_the_example_as_it_is(self) -> None:
        example = (ROOT / "examples/embed.cpp").read_text()
        self.assertLess(len(example.splitlines()), 40)
        self.assertIn(example, (ROOT / "README.md").read_text())
