"""The routing model from a configuration: offline tests, checks, steering and reloads."""

import json
import shutil
import signal
import subprocess
import threading
import time
from typing import Any

from harness import ROOT, ProgramTest, framed, frames, free_port, message, segue
from load import Receiver, Sender

EXAMPLE = ROOT / "examples/shared-validation"

POINTS = """
[[point]]
name = "In"
type = "tcp-server"
mode = "input"
address = "127.0.0.1:1"
[[point]]
name = "Out"
type = "sink"
throttle_out = { messages = 1, per = "1h" }
[[route]]
name = "Main"
inputs = "In"
outputs = "Out"
"""


def proxy(near: int, far: int) -> bytes:
    return b"""
point = [{ name = "Near", type = "tcp-server", mode = "in-out", address = "127.0.0.1:%d" },
         { name = "Far", type = "tcp-client", mode = "out-in", address = "127.0.0.1:%d" }]
route = [{ name = "Ask", inputs = "Near", outputs = "Far" },
         { name = "Answer", inputs = "Far", outputs = "Near" }]
""" % (near, far)


class Offline(ProgramTest):
    def outcomes(self, filters: str, *bodies: bytes) -> list[Any]:
        config = self.write("segue.toml", (POINTS + filters).encode())
        files = [self.write(f"{number}.txt", body) for number, body in enumerate(bodies)]
        result = segue("test", config, "--input", "in", "--json", *files)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertFalse((self.folder / "segue-data").exists())
        return [json.loads(line) for line in result.stdout.splitlines()]

    def test_the_example_returns_each_message_to_its_caller(self) -> None:
        files = sorted(EXAMPLE.glob("messages/*.hl7"))
        for locker, point in [("Lab", "Analyser"), ("Pharmacy", "Dispenser")]:
            command = ["test", EXAMPLE / "segue.toml", "--input", f"#{locker}/{point}", *files]
            result = segue(*command, "--expect", EXAMPLE / "expected" / locker.lower(), "--json")
            self.assertEqual(result.returncode, 0, result.stderr)
            refused, sent = map(json.loads, result.stdout.splitlines())
            self.assertEqual((sent["outcome"], sent["point"]), ("sent", f"#{locker}/EHR"))
            self.assertIn("#Shared/Validate", sent["path"])
            self.assertEqual(refused["outcome"], "error")
            self.assertEqual(refused["properties"]["Verdict"], ["no patient id"])

    def test_saved_results_notice_a_change_but_not_an_editor(self) -> None:
        copy = shutil.copytree(EXAMPLE, self.folder / "copy")
        file = copy / "messages/result.hl7"
        command = ["test", copy / "segue.toml", "--input", "Analyser", file]
        command += ["--expect", copy / "expected/lab"]
        for each in [file, copy / "expected/lab/result.hl7.json"]:
            each.write_bytes(b"\xef\xbb\xbf" + each.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
        self.assertEqual(segue(*command).returncode, 0)
        file.write_bytes(file.read_bytes().replace(b"4.1", b"5.1"))
        changed = segue(*command)
        self.assertEqual(changed.returncode, 1)
        self.assertRegex(changed.stderr, r"at /0/body, expected .*4\.1.* but got .*5\.1")
        self.assertEqual(segue(*command, "--update").returncode, 0)
        self.assertEqual(segue(*command).returncode, 0)

    def test_filters_run_on_simulated_time(self) -> None:
        filters = """
            filter = [{ type = "de-batch", delimiter = "," },
                      { type = "duplicate", window = "1d" },
                      { type = "batch", delimiter = "+", messages = 2, within = "12h" }]"""
        found = self.outcomes(filters, b"a,b,a", b"c")
        self.assertCountEqual(
            [(each["outcome"], each["body"]) for each in found],
            [("sent", "a+b"), ("dropped", "a"), ("sent", "c")],
        )

    def test_a_response_can_be_given_to_a_point_that_asks(self) -> None:
        config = self.write("segue.toml", proxy(1, 2))
        for point, exit_point in [("Near", "#Main/Far"), ("Far", "#Main/Near")]:
            result = segue("test", config, "--input", point, "--json", self.write("m", b"m"))
            self.assertEqual(json.loads(result.stdout)["point"], exit_point, result.stderr)

    def test_every_kind_of_condition(self) -> None:
        tests = {
            "equals = '5'": ["5"],
            "equals = 5": ["5", "5.0"],
            "not_equals = '5'": ["5.0", "12", "x"],
            "one_of = ['x', '12']": ["12", "x"],
            "greater_than = 5, at_most = 12.5": ["12"],
            "matches = '^[0-9]+$', not = { body = true, contains = '1' }": ["5"],
            "exists = true, any = [{ property = 'P', exists = true }]": [],
            "exists = true, all = [{ not = { property = 'P', equals = 'x' } }]": [],
        }
        for test, expected in tests.items():
            case = f"{{ body = true, {test}, to = 'Out' }}"
            switch = f"filter = [{{ type = 'switch', cases = [{case}] }}]"
            found = self.outcomes(switch, b"5", b"5.0", b"12", b"x")
            sent = [each["body"] for each in found if each["outcome"] == "sent"]
            self.assertEqual(sent, expected)

    def test_the_examples_in_the_docs_have_no_problem_or_warning(self) -> None:
        for page in ["points", "routes", "router", "throttles", "fields", "javascript"]:
            example = (ROOT / f"docs/{page}.md").read_text().split("```toml")[1].split("```")[0]
            result = segue("check", self.write("segue.toml", example.encode()))
            self.assertEqual((result.returncode, result.stderr), (0, ""), page)

    def test_check_warns_and_draws(self) -> None:
        spare = '[[point]]\nname = \'Spare "<&>\\n\'\ntype = "sink"\n'
        config = self.write("segue.toml", (POINTS + spare).encode())
        result = segue("check", config, "--graphviz")
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stderr, "^warning: .*:15: .*Spare.*: no route uses this point")
        drawn = subprocess.run(
            ["dot", "-Tsvg"], input=result.stdout, capture_output=True, text=True, check=True
        )
        self.assertIn(">Spare &quot;&lt;&amp;&gt;/n<", drawn.stdout)


class Live(ProgramTest):
    def test_reloads_under_load_keep_connections_and_order(self) -> None:
        process = self.run_relay()
        receiver = Receiver(self.receiver)
        sender = Sender(self.port)
        load = threading.Thread(target=sender.send, args=[30_000])
        load.start()
        reloads = 0
        while load.is_alive() or reloads < 2:
            reloads += 1
            priority = ["low", "realtime"][reloads % 2]
            self.relay_configuration(more=f'priority = "{priority}"\n')
            self.assertEqual(self.operate("reload").stdout, "reloaded\n")
        self.wait_until_delivered()
        self.assertEqual(len(sender.acknowledged), 30_000)
        self.assertTrue(receiver.connections == [list(range(30_000))])
        self.stop(process)

    def test_a_bad_file_changes_nothing_and_sighup_reloads_a_good_one(self) -> None:
        process = self.run_relay()
        old = self.connect()
        old_port, self.port = self.port, free_port()
        self.relay_configuration(more="prority = 'low'\n")
        refused = self.operate("reload")
        self.assertEqual(refused.returncode, 1)
        self.assertRegex(refused.stderr, r'segue.toml:\d+: .*did you mean "priority"')
        old.sendall(framed(message(1)))
        self.assertIn(b"MSA|AA|1", next(frames(old)))

        self.relay_configuration(engine="max_router_sends = 60")
        process.send_signal(signal.SIGHUP)
        self.wait_until(lambda: bool(self.listed("status")[1]["port"] not in (old_port, 0)))
        self.assertEqual(list(frames(old)), [])
        new = self.connect()
        new.sendall(framed(message(2)))
        self.assertIn(b"MSA|AA|2", next(frames(new)))
        self.assertIn("[engine] take effect at the next start", self.stop(process))

    def test_throttles_and_priorities_hold_until_a_reload(self) -> None:
        process = self.run_relay()
        limit = ["--messages", 1, "--per", "1h"]
        self.assertEqual(self.operate("throttle", "Outbound/EHR", "out", *limit).returncode, 0)
        self.assertIn("is for inputs", self.operate("throttle", "Dispatch", "in", *limit).stderr)
        self.assertEqual(self.operate("priority", "Intake", "high").returncode, 0)
        self.assertEqual(self.listed("uses", "Outbound/EHR"), [{"route": "#Main/Deliver"}])
        Receiver(self.receiver)
        Sender(self.port).send(3)
        self.wait_until_delivered(but=2)
        self.assertEqual(self.listed("status")[5]["priority"], "high")
        self.operate("reload")
        self.wait_until_delivered()
        self.assertEqual(self.listed("status")[5]["priority"], "normal")
        self.stop(process)

    def test_a_request_is_answered_before_a_stop_on_disk(self) -> None:
        config = proxy(self.port, self.receiver.getsockname()[1])
        process = self.spawn("run", self.write("segue.toml", config))
        far = self.accept()
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        asker = self.connect()
        asker.sendall(framed(b"asked"))
        self.assertEqual(next(frames(far)), b"asked")
        process.send_signal(signal.SIGTERM)
        time.sleep(0.3)
        far.sendall(framed(b"answered"))
        self.assertEqual(list(frames(asker)), [b"answered"])
        self.assertIn("0 messages to deliver, 0 failed", process.communicate()[1])

    def test_a_route_that_stopped_on_an_error_waits_through_a_kill(self) -> None:
        more = """stop_on_error = true
            filter = [{ type = "switch", cases = [
                { not = { body = true, contains = "PID|1||1" }, to = "Outbound/EHR" }] }]"""
        process = self.run_relay(more=more)
        receiver = Receiver(self.receiver)
        Sender(self.port).send(3)
        self.wait_until_delivered(but=1)
        process.kill()
        process.wait()
        process = self.run_relay(more=more)
        self.assertIn("still in the error queue", self.operate("start", "Deliver").stderr)
        self.assertEqual(receiver.numbers(), [0])
        self.assertEqual(self.operate("start", "Deliver", "--skip").returncode, 0)
        self.wait_until(lambda: receiver.numbers() == [0, 2])
        self.stop(process)
