"""Notifications, and metrics as Prometheus reads them."""

import json
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from harness import ROOT
from web import WebTest, report


class MonitoringTest(WebTest):
    def serve_webhook(self, statuses: list[int]) -> tuple[int, list[Any]]:
        """Answers with these, and from then on with 200. Returns its port, and what it accepts."""
        accepted: list[Any] = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status = statuses.pop(0) if statuses else 200
                if status == 200:
                    accepted.append(body | {"shown": self.headers["Authorization"]})
                self.send_response_only(status)
                self.end_headers()

        server = self.enterContext(HTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.shutdown)
        return server.server_port, accepted

    def promtool(self, *arguments: object, given: str = "") -> None:
        command = ["promtool", *map(str, arguments)]
        result = subprocess.run(command, input=given, capture_output=True, text=True, check=False)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_a_notification_is_raised_once_and_cleared_once_everywhere(self) -> None:
        port, accepted = self.serve_webhook([503])
        self.start(f'[notifications]\nwebhook = "http://127.0.0.1:{port}/key"\nwebhook_token = "T"')
        self.feed("Lab", report("PRIVATE", name=""))
        self.wait_until(lambda: self.standing() == {("errors", "#Lab/Intake")})
        self.feed("Lab", report("PRIVATE", name=""))
        self.found(2, state="failed")
        self.chief("errors/delete", all=True)
        self.wait_until(lambda: len(accepted) == 2)
        self.assertEqual(
            [(each["event"], each["type"], each["component"], each["shown"]) for each in accepted],
            [(event, "errors", "#Lab/Intake", "Bearer T") for event in ("raised", "cleared")],
        )
        self.assertEqual(len(self.chief("notifications")["notifications"]), 1)
        log = self.stop(self.engine)
        self.assertEqual(re.findall(r"notification (\w+): #Lab/Intake", log), ["raised", "cleared"])
        self.assertIn("it answers 503", log)
        self.assertNotRegex(log + str(accepted), "PRIVATE|/key")

    def test_a_component_has_thresholds_of_its_own(self) -> None:
        own = 'notify = { idle = "1ms", unconnected = "1ms" }'
        point = 'name = "Quiet", type = "tcp-server", mode = "input", address = "127.0.0.1:0"'
        self.start(f'point = [{{ {point}, {own} }}]\n[notifications]\nqueue_age = "1ms"')
        self.feed("Lab", report("1", "wait"))
        expected = {("idle", "#Main/Quiet"), ("unconnected", "#Main/Quiet")}
        self.wait_until(lambda: self.standing() == expected | {("old-queue", "#Lab/Shut")})
        self.chief("start", name="#Lab/Shut")
        self.wait_until(lambda: self.standing() == expected)

    def test_promtool_accepts_the_metrics_and_the_example_rules_use_them(self) -> None:
        self.start("""point = [{ name = 'A "B" {C}', type = "sink" }]""")
        self.feed("Lab", report("1"), report("2", name=""), report("3", "hold"))
        self.wait_until(lambda: bool(self.standing()))
        metrics = self.chief("/metrics")
        self.promtool("check", "metrics", given=metrics)
        self.assertIn('segue_messages_total{locker="Lab",kind="point",name="In"} 3\n', metrics)
        self.assertIn('error_queue_messages{locker="Lab",kind="route",name="Intake"} 1\n', metrics)
        self.assertIn(r'name="A \"B\" {C}"', metrics)

        rules = ROOT / "examples/prometheus/alerts.yml"
        self.promtool("check", "rules", rules)
        self.promtool("check", "config", "--syntax-only", rules.with_name("prometheus.yml"))
        exposed = set(re.findall(r"^# TYPE (\w+)", metrics, re.MULTILINE))
        used = set(re.findall(r"(segue_\w+?)(?:_bucket)?\b", rules.read_text()))
        self.assertLessEqual(used, exposed)
        described = re.findall(r"`(segue_\w+)`", (ROOT / "docs/monitoring.md").read_text())
        self.assertEqual(set(described), exposed)
