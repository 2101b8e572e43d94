"""NATS points against nats-server, alone and as a cluster whose nodes are killed."""

import concurrent.futures
import contextlib
import json
import signal
import socket
import subprocess
import threading
import time
from typing import Any

from certificates import OWN, CertifiedTest
from harness import (
    TIMEOUT,
    acknowledgement,
    control_id,
    framed,
    frames,
    free_port,
    is_listening,
    message,
    segue,
)

KEYED = 'filter = [{ type = "set-properties", set = { Patient = { field = "PID-3" } } }]'
KEYS = 50


def keyed(number: int) -> bytes:
    return message(number).replace(b"PID|1||%d" % number, b"PID|1||%d" % (number % KEYS))


def point(name: str, kind: str, mode: str, more: str) -> str:
    return f'[[point]]\nname = "{name}"\ntype = "{kind}"\nmode = "{mode}"\n{more}\n'


def route(source: str, target: str, more: str = "") -> str:
    return f'[[route]]\nname = "From {source}"\ninputs = "{source}"\noutputs = "{target}"\n{more}\n'


class NatsTest(CertifiedTest):
    def setUp(self) -> None:
        super().setUp()
        self.ports = [free_port()]
        self.arrived: list[int] = []

    def run_broker(self, index: int = 0, more: str = "") -> "subprocess.Popen[bytes]":
        settings = f"""listen: 127.0.0.1:{self.ports[index]}
            server_name: n{index}
            jetstream {{ store_dir: n{index} }}
            {more}"""
        command = [
            "/usr/sbin/nats-server",
            "-c",
            str(self.write(f"n{index}.conf", settings.encode())),
        ]
        broker = self.enterContext(
            subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL)
        )
        self.addCleanup(broker.kill)
        self.wait_until(lambda: is_listening(self.ports[index]))
        return broker

    def request(self, subject: str, body: bytes = b"", header: bytes = b"", index: int = 0) -> Any:
        """In the broker's own protocol. None if no answer comes."""
        header = b"NATS/1.0\r\n" + header + b"\r\n"
        with socket.create_connection(
            ("127.0.0.1", self.ports[index]), 2
        ) as client, client.makefile("rb") as lines:
            client.sendall(b'CONNECT {"verbose":false,"headers":true}\r\nSUB answer 1\r\n')
            client.sendall(
                b"HPUB %s answer %d %d\r\n%s\r\n"
                % (subject.encode(), len(header), len(header + body), header + body)
            )
            try:
                return json.loads(
                    lines.read(
                        int(next(line for line in lines if line.startswith(b"MSG")).split()[-1])
                    )
                )
            except TimeoutError:
                return None

    def publish(self, subject: str, body: bytes, header: bytes = b"") -> None:
        """Once an engine has made the stream."""
        self.wait_until(
            lambda: "state" in self.request(f"$JS.API.STREAM.INFO.{subject.split('.')[0].upper()}")
        )
        self.assertIn("seq", self.request(subject, body, header))

    def stream(self, subject: str = "lab", create: bool = True) -> str:
        servers = json.dumps([f"127.0.0.1:{port}" for port in self.ports])
        creation = (
            f'create_stream = {{ replicas = {len(self.ports)}, max_age = "1d" }}' if create else ""
        )
        return f"""servers = {servers}
            stream = "{subject.upper()}"
            subject = "{subject}"
            retry = {{ policy = "constant" }}
            {creation}
            """

    def publishing(self, stream: str, more: str = KEYED) -> str:
        source = point("In", "tcp-server", "input", f'address = "127.0.0.1:{self.port}"')
        return source + point("Bus", "nats", "output", stream) + route("In", "Bus", more)

    def consuming(self, stream: str, more: str = "") -> str:
        address = f'address = "127.0.0.1:{self.receiver.getsockname()[1]}"\nwindow = 256'
        target = point("Out", "tcp-client", "output", address)
        return (
            point("Feed", "nats", "input", f'consumer = "ehr"\n{stream}')
            + target
            + route("Feed", "Out", more)
        )

    def run_engine(self, text: str, name: str = "segue") -> "subprocess.Popen[str]":
        settings = f'[engine]\ndata_dir = "{name}"\nworkers = 1\n{text}'
        engine = self.spawn("run", self.write(f"{name}.toml", settings.encode()))
        assert engine.stdout is not None
        self.assertIn("ready", engine.stdout.readline())
        return engine

    def send(self, *messages: bytes) -> None:
        with socket.create_connection(("127.0.0.1", self.port), TIMEOUT) as sender:
            sender.sendall(b"".join(map(framed, messages)))
            for _, answer in zip(messages, frames(sender)):
                self.assertIn(b"MSA|AA", answer)

    def receive_all(self) -> None:
        def serve(connection: socket.socket) -> None:
            with connection, contextlib.suppress(OSError):
                for frame in frames(connection):
                    self.arrived.append(int(control_id(frame)))
                    connection.sendall(acknowledgement(frame))

        def listen() -> None:
            with contextlib.suppress(OSError):
                while True:
                    threading.Thread(
                        target=serve, args=(self.receiver.accept()[0],), daemon=True
                    ).start()

        self.receiver.settimeout(None)
        self.addCleanup(self.receiver.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=listen, daemon=True).start()

    def expect_each_key_in_order(self, count: int) -> None:
        self.wait_until(lambda: len(set(self.arrived)) >= count)
        firsts = sorted(dict.fromkeys(self.arrived), key=lambda number: number % KEYS)
        self.assertTrue(firsts == sorted(range(count), key=lambda number: number % KEYS))

    def queued(self, queue: str, count: int, name: str = "segue") -> list[Any]:
        def listed(*words: object) -> list[Any]:
            lines = segue(queue, *words, "--json", "--config", self.folder / f"{name}.toml").stdout
            return [json.loads(line) for line in lines.splitlines()]

        self.wait_until(lambda: len(listed("list")) >= count)
        return [listed("show", entry["id"])[0] for entry in listed("list")]


class BrokerTest(NatsTest):
    def test_properties_and_a_link_travel_with_the_body(self) -> None:
        self.run_broker()
        odd = """filter = [{ type = "set-properties", set = { "A b=%" = ["x\\r\\ny", "", " é "] } }]"""
        self.run_engine(self.publishing(self.stream(), odd), "first")
        self.run_engine(self.consuming(self.stream(), 'filter = [{ type = "hold" }]'))
        sender = self.connect()
        sender.sendall(framed(message(1)))
        first_id = control_id(next(frames(sender))).decode()
        self.queued("held", 1)
        self.publish("lab", b"", b"Nats-Msg-Id: theirs\r\n")
        ours, theirs = self.queued("held", 2)
        self.assertEqual(ours["body"].encode(), message(1))
        self.assertRegex(ours["properties"].pop("nats:Id")[0], f"^{first_id}-")
        self.assertEqual(
            ours["properties"],
            {
                "A b=%": ["x\r\ny", "", " é "],
                "link:Host": [socket.gethostname()],
                "link:Point": ["#Main/Bus"],
                "link:Message": [first_id],
                "nats:Subject": ["lab"],
                "route:Hops": ["1"],
            },
        )
        self.assertEqual((theirs["body"], theirs["properties"]["nats:Id"]), ("", ["theirs"]))

    def test_what_the_broker_cannot_take_goes_to_the_error_queue_with_the_limit(self) -> None:
        self.run_broker()
        self.request(
            "$JS.API.STREAM.CREATE.LAB", b'{"name":"LAB","subjects":["lab"],"max_msg_size":500000}'
        )
        note = KEYED.replace("} } }", '}, Note = { field = "NTE-1" } } }')
        stream = self.stream(create=False)
        self.run_engine(
            self.publishing(stream + 'order_key = "Patient"', note) + self.consuming(stream)
        )
        self.receive_all()
        large = [
            keyed(10) + b"OBX|" + b"x" * (1 << 20),
            keyed(11) + b"OBX|" + b"x" * 600_000,
            keyed(12) + b"NTE|" + b"x" * 70_000,
        ]
        self.send(keyed(0), *large, keyed(1))
        self.expect_each_key_in_order(2)
        causes = [error["cause"] for error in self.queued("errors", 3)]
        for cause, limit in zip(causes, ("max_payload of 1", "max_msg_size", "64 KiB")):
            self.assertIn(limit, cause)

    def test_a_header_that_cannot_be_read_loses_no_message(self) -> None:
        self.run_broker()
        self.run_engine(self.consuming(self.stream()))
        self.receive_all()
        self.publish("lab", message(7), b"Segue-Message: nonsense\r\n")
        self.publish("lab", message(0), b"Segue-Message: 0 0 route%3AResume=elsewhere\r\n")
        self.expect_each_key_in_order(1)
        (error,) = self.queued("errors", 1)
        self.assertEqual(error["body"].encode(), message(7))
        self.assertIn("Segue-Message", error["cause"])

    def test_messages_wait_for_a_broker_and_for_its_stream(self) -> None:
        stream = self.stream(create=False)
        engine = self.run_engine(self.publishing(stream) + self.consuming(stream))
        self.receive_all()
        self.send(*map(message, range(300)))
        self.wait_for_log(engine, "cannot connect to 127.0.0.1")
        self.run_broker()
        self.wait_for_log(engine, 'the stream "LAB" does not exist')
        self.request("$JS.API.STREAM.CREATE.LAB", b'{"name":"LAB","subjects":["lab"]}')
        self.wait_until(lambda: len(self.arrived) == 300)
        self.request("$JS.API.STREAM.DELETE.LAB")  # Its numbers begin again, and are no repeats.
        self.request("$JS.API.STREAM.CREATE.LAB", b'{"name":"LAB","subjects":["lab"]}')
        self.send(message(300))
        self.wait_until(lambda: len(self.arrived) == 301)
        self.assertEqual(self.arrived, list(range(301)))

    def test_a_throttled_input_that_is_stopped_and_restarted_repeats_nothing(self) -> None:
        self.run_broker()
        throttle = 'throttle_in = { messages = 100, per = "1s", behavior = "linear" }'
        self.run_engine(self.publishing(self.stream()), "first")
        self.send(*map(message, range(300)))
        self.receive_all()
        engine = self.run_engine(self.consuming(self.stream() + throttle))
        self.wait_until(lambda: len(self.arrived) > 10)
        for command in ("stop", "start"):
            self.assertEqual(self.operate(command, "Feed").returncode, 0)
        before = len(self.arrived)
        self.wait_until(lambda: len(self.arrived) > before + 10)
        self.stop(engine)
        self.assertLess(len(self.arrived), 300)
        self.run_engine(self.consuming(self.stream()))
        self.wait_until(lambda: len(self.arrived) >= 300)
        self.assertEqual(self.arrived, list(range(300)))

    def test_a_restart_takes_all_that_was_unacknowledged_again_in_a_few_requests(self) -> None:
        self.run_broker()
        self.run_engine(self.publishing(self.stream() + 'order_key = "Patient"'), "first")
        self.send(*map(keyed, range(1000)))
        self.wait_until(
            lambda: bool(self.request("$JS.API.STREAM.INFO.LAB")["state"]["messages"] == 1000)
        )
        self.receive_all()
        engine = self.run_engine(
            self.consuming(self.stream() + 'throttle_in = { messages = 1, per = "1h" }')
        )
        self.wait_until(lambda: len(self.arrived) == 1)
        self.stop(engine)
        before = self.request("$JS.API.INFO")["api"]["total"]
        engine = self.run_engine(self.consuming(self.stream()))
        self.expect_each_key_in_order(1000)
        self.assertLess(self.request("$JS.API.INFO")["api"]["total"] - before, 100)
        self.assertNotIn("warning", self.stop(engine))

    def test_an_input_warns_of_messages_that_it_will_never_get(self) -> None:
        self.run_broker()
        self.receive_all()
        engine = self.run_engine(self.consuming(self.stream() + "partitions = 2\ntake = [0]"))
        self.wait_for_log(engine, "Feed: connected")
        for subject, warning in (
            ("lab.3", "messages for partition 3"),
            ("lab.0", "has dropped its messages"),
        ):
            count = len(self.arrived)
            self.publish("lab.0", message(count))
            self.wait_until(lambda: len(self.arrived) > count)
            self.stop(engine)
            self.publish(subject, message(9))
            for number in range(1, 5) if subject == "lab.0" else ():
                self.request("$JS.API.STREAM.MSG.DELETE.LAB", b'{"seq":%d}' % number)
            engine = self.run_engine(self.consuming(self.stream() + "partitions = 2\ntake = [0]"))
            self.wait_for_log(engine, warning)

    def test_a_hung_broker_hides_no_queue_and_holds_up_no_reload(self) -> None:
        broker = self.run_broker()
        stream = self.stream() + 'partitions = 8\ntimeout = "2s"\n'
        engine = self.run_engine(
            self.publishing(stream + 'order_key = "Patient"') + self.consuming(stream)
        )
        self.wait_for_log(engine, "Bus: connected")
        broker.send_signal(signal.SIGSTOP)
        self.send(*map(keyed, range(100)))
        self.wait_for_log(engine, "Bus: cannot publish")
        time.sleep(0.5)
        (bus,) = (each for each in self.listed("status") if each.get("name") == "#Main/Bus")
        self.assertGreaterEqual(bus["queued"], 99)
        file = self.folder / "segue.toml"
        file.write_text(file.read_text().replace('"ehr"', '"other"'))
        began = time.monotonic()
        self.assertEqual(self.operate("reload").returncode, 0)
        self.assertLess(time.monotonic() - began, 2)

    def test_the_broker_is_verified_and_logged_in_to(self) -> None:
        self.run_broker(
            more="""authorization { user: lab, password: hush }
            tls { cert_file: peer.pem, key_file: peer.key, ca_file: authority.pem, verify: true }"""
        )
        trusting = f'tls = {{ {OWN}, trust = "authority.pem", server_name = "localhost" }}'
        for tls, password, why in (
            ("", "hush", "cannot connect"),
            (f"tls = {{ {OWN} }}", "hush", "cannot connect"),
            (trusting.replace("localhost", "elsewhere"), "hush", "cannot connect"),
            (trusting, "wrong", "Authorization Violation"),
            (trusting, "hush", "connected to"),
        ):
            engine = self.run_engine(
                self.publishing(f'{self.stream()}{tls}\nusername = "lab"\npassword = "{password}"')
            )
            self.assertNotIn("hush", self.wait_for_log(engine, why))
            self.stop(engine)

    def test_a_router_loop_through_two_engines_is_stopped(self) -> None:
        self.run_broker()

        def bounce(source: str, target: str) -> str:
            return (
                point("Feed", "nats", "input", f'consumer = "loop"\n{self.stream(source)}')
                + point(
                    "Router", "router", "output", 'delivery = "static"\nstatic_destination = "On"'
                )
                + point("On", "router", "input", "")
                + point("Bus", "nats", "output", self.stream(target))
                + route("Feed", "Router")
                + route("On", "Bus")
            )

        self.run_engine(bounce("ping", "pong"))
        self.run_engine(bounce("pong", "ping"), "second")
        self.publish("ping", message(1))
        (error,) = self.queued("errors", 1)
        self.assertIn("max_router_sends", error["cause"])
        counts = [
            self.request(f"$JS.API.STREAM.INFO.{name}")["state"]["messages"]
            for name in ("PING", "PONG")
        ]
        self.assertEqual(counts, [26, 25])

    def test_a_loop_without_a_router_is_stopped_too(self) -> None:
        self.run_broker()
        feed = point("Feed", "nats", "input", f'consumer = "loop"\n{self.stream()}')
        self.run_engine(feed + point("Bus", "nats", "output", self.stream()) + route("Feed", "Bus"))
        self.publish("lab", message(1))
        self.assertIn("1,000 hops", self.queued("errors", 1)[0]["cause"])

    def test_check_names_what_is_wrong(self) -> None:
        for text, why in (
            (self.publishing(self.stream() + "partitions = 4"), "needs order_key"),
            (self.publishing(self.stream().replace('"lab"', '"lab.*"')), "subject must be words"),
            (self.publishing(self.stream().replace("127.0.0.1", "nats://me:hush@x")), "host:port"),
            (self.publishing(self.stream().replace(', max_age = "1d"', "")), "needs a max_age"),
            (self.consuming(self.stream() + "partitions = 4\ntake = [4]"), "take must be"),
            (
                self.consuming(self.stream())
                + point("Again", "nats", "input", f'consumer = "ehr"\n{self.stream()}'),
                "reads the consumer ehr",
            ),
            (self.consuming(self.stream()).replace('consumer = "ehr"', ""), "consumer must be"),
        ):
            result = segue("check", self.write("segue.toml", text.encode()))
            self.assertEqual(result.returncode, 1)
            self.assertIn(why, result.stdout + result.stderr)
            self.assertNotIn("hush", result.stdout + result.stderr)


class ClusterTest(NatsTest):
    def test_nothing_is_lost_or_reordered_while_a_node_and_then_each_engine_is_killed(self) -> None:
        self.ports, links = [free_port() for _ in range(3)], [free_port() for _ in range(3)]
        routes = json.dumps([f"nats://127.0.0.1:{port}" for port in links])

        def run_node(index: int) -> "subprocess.Popen[bytes]":
            return self.run_broker(
                index, f"cluster {{ name: c, listen: 127.0.0.1:{links[index]}, routes: {routes} }}"
            )

        def info(index: int) -> Any:
            return self.request("$JS.API.STREAM.INFO.LAB", index=index) or {}

        nodes = [run_node(index) for index in range(3)]
        stream = self.stream() + 'partitions = 4\ntimeout = "1s"\n'
        texts = {
            "first": self.publishing(stream + 'order_key = "Patient"')
            + self.consuming(stream + "take = [0, 1]"),
            "second": self.consuming(stream + "take = [2, 3]"),
        }
        engines = {name: self.run_engine(text, name) for name, text in texts.items()}
        self.receive_all()
        sent = 0
        may_send = threading.Lock()
        is_over = threading.Event()

        def load() -> None:
            nonlocal sent
            while not is_over.wait(0.02) and sent < 500_000:
                with may_send:
                    self.send(*map(keyed, range(sent, sent + 100)))
                    sent += 100

        def let_more_arrive() -> None:
            enough = sent + 1000
            self.wait_until(lambda: len(set(self.arrived)) >= enough)

        with concurrent.futures.ThreadPoolExecutor() as pool:
            loading = pool.submit(load)
            try:
                let_more_arrive()
                leader = int(info(0)["cluster"]["leader"][1:])
                nodes[leader].kill()
                let_more_arrive()
                run_node(leader)
                for name, text in texts.items():
                    with may_send:
                        engines[name].kill()
                        engines[name].wait()
                        self.run_engine(text, name)
                    let_more_arrive()
            finally:
                is_over.set()
            loading.result()
        self.expect_each_key_in_order(sent)
        self.wait_until(lambda: "state" in info(0))
        self.assertEqual(info(0)["state"]["messages"], sent)
