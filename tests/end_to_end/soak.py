"""Traffic over TLS and through a script, while all around it keeps changing.

The first half has restarts and kills. The second is one process, whose use of memory, descriptors
and disk must be level.
"""

import contextlib
import os
import random
import signal
import socket
import ssl
import statistics
import subprocess
import threading
import time
from pathlib import Path

from certificates import OWN, CertifiedTest
from harness import SEGUE, TIMEOUT, acknowledgement, control_id, framed, frames, message

SECONDS = 60 * float(os.environ.get("SEGUE_SOAK_MINUTES", 20))

CONFIGURATION = """
engine = {{ history_size = "32MiB" }}
[[point]]
name = "In"
type = "tcp-server"
mode = "input"
address = "127.0.0.1:{port}"
tls = {{ {own}, trust = "authority.pem" }}
frame_timeout = "{seconds}s"
[[point]]
name = "Out"
type = "tcp-client"
mode = "output"
address = "127.0.0.1:{far}"
tls = {{ trust = "authority.pem" }}
retry = {{ max_delay = "200ms" }}
window = {window}
[[route]]
name = "Relay"
inputs = "In"
outputs = "Out"
[[route.filter]]
type = "javascript"
script = '''
const next = output.append(input[0]);
next.setProperty("Edition", {edition});
next.setField("PID-5", "N" + next.getField("MSH-10"));
'''
"""


def padding(number: int) -> bytes:
    return b"OBX|" + b"x" * (200_000 if number % 5000 == 0 else number % 1500) + b"\r"


class Soak(CertifiedTest):
    def setUp(self) -> None:
        super().setUp()
        self.dice = random.Random(1)
        self.acknowledged = self.arrived = self.repeats = 0
        self.faults: list[str] = []
        self.is_over = threading.Event()
        self.receiver_is_away_until = 0.0

    def send(self) -> None:
        context = self.context(ssl.PROTOCOL_TLS_CLIENT, "peer")
        while not self.is_over.wait(0.05):
            with (
                contextlib.suppress(OSError, StopIteration),
                context.wrap_socket(
                    socket.create_connection(("127.0.0.1", self.port), TIMEOUT),
                    server_hostname="localhost",
                ) as connection,
            ):
                answers = frames(connection)
                for _ in range(random.randrange(300)):
                    numbers = range(self.acknowledged, self.acknowledged + 50)
                    connection.sendall(
                        b"".join(framed(message(each) + padding(each)) for each in numbers)
                    )
                    for number in numbers:
                        if not next(answers).endswith(b"MSA|AA|%d\r" % number):
                            self.faults.append(f"{number} was refused")
                        self.acknowledged += 1
                    time.sleep(0.02)
                connection.sendall(b"\x0bMSH|half a frame")

    def receive(self) -> None:
        context = self.context(ssl.PROTOCOL_TLS_SERVER, "peer")
        while self.receiver.fileno() >= 0:
            with contextlib.suppress(OSError), context.wrap_socket(
                self.receiver.accept()[0], server_side=True
            ) as connection:
                for frame in frames(connection):
                    if time.monotonic() < self.receiver_is_away_until:
                        break
                    self.take(frame)
                    connection.sendall(acknowledgement(frame))

    def take(self, frame: bytes) -> None:
        number = int(control_id(frame))
        if frame != message(number)[:-1] + b"||N%d\r" % number + padding(number):
            self.faults.append(f"{number} is damaged")
        if number > self.arrived:
            self.faults.append(f"{number} came before {self.arrived}")
        self.repeats += number < self.arrived
        self.arrived = max(self.arrived, number + 1)

    def configure(self) -> None:
        far, roll = self.receiver.getsockname()[1], self.dice.randrange
        text = CONFIGURATION.format(
            own=OWN,
            port=self.port,
            far=far,
            seconds=60 + roll(2),
            window=100 + roll(2),
            edition=roll(10**6),
        )
        self.write("segue.toml", text.encode())

    def start(self) -> "subprocess.Popen[bytes]":
        command = [SEGUE, "run", str(self.folder / "segue.toml")]
        engine = self.enterContext(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        )
        self.addCleanup(engine.kill)
        assert engine.stdout is not None
        self.assertIn(b"ready", engine.stdout.readline())
        return engine

    def disturb(self) -> None:
        name = self.dice.choice(("In", "Out", "Relay"))
        commands: list[str] = self.dice.choice(
            [["reload"], [f"stop {name}", f"start {name}"], ["messages search"], []]
        )
        self.configure()
        for command in commands:
            result = self.operate(*command.split())
            self.assertEqual(result.returncode, 0, result.stderr)
        if not commands:
            self.receiver_is_away_until = time.monotonic() + self.dice.random()

    def usage(self, process: int) -> tuple[float, float, float]:
        memory = int(Path(f"/proc/{process}/status").read_text().split("VmRSS:")[1].split()[0])
        disk = subprocess.run(["du", "-sk", self.folder], capture_output=True).stdout.split()[0]
        return memory / 1024, len(os.listdir(f"/proc/{process}/fd")), int(disk) / 1024

    def test_nothing_is_lost_and_nothing_grows(self) -> None:
        self.configure()
        engine = self.start()
        threading.Thread(target=self.receive, daemon=True).start()
        (sender := threading.Thread(target=self.send, daemon=True)).start()
        began, samples, restarts = time.monotonic(), [], 0
        while (passed := (time.monotonic() - began) / SECONDS) < 1:
            time.sleep(self.dice.random())
            self.disturb()
            self.assertEqual(self.faults, [])
            if passed > 0.5:
                samples.append(self.usage(engine.pid))
            elif self.dice.randrange(10) == 0:
                engine.send_signal(how := self.dice.choice((signal.SIGTERM, signal.SIGKILL)))
                self.assertEqual(engine.wait(TIMEOUT), 0 if how == signal.SIGTERM else -how)
                engine, restarts = self.start(), restarts + 1
        self.is_over.set()
        sender.join()
        self.wait_until_delivered()
        print(f"\n{self.acknowledged} acknowledged, {self.repeats} repeated, {restarts} restarts")
        self.assertEqual((self.faults, self.listed("errors", "list")), ([], []))
        self.assertGreaterEqual(self.arrived, max(self.acknowledged, 100 * SECONDS))

        quarter = len(samples) // 4
        for name, values in zip(("MiB of memory", "descriptors", "MiB of disk"), zip(*samples)):
            early = statistics.median(values[quarter : 2 * quarter])
            late = statistics.median(values[-quarter:])
            print(f"{name}: {early:.0f}, and at the end {late:.0f}")
            with self.subTest(name):
                self.assertLess(late, 1.1 * early + 3)
