"""HTTP points against curl, nginx, and sockets that say exactly what a test needs."""

import base64
import email.utils
import http.client
import socket
import ssl
import subprocess
import time
from typing import Any

from certificates import OWN, CertifiedTest
from harness import TIMEOUT, framed, frames, free_port, is_listening, segue

TO_RECEIVER = 'type = "tcp-client"\nmode = "output"\nack = "none"\naddress = "127.0.0.1:RECEIVER"'
SERVER = 'type = "http-server"\nmode = "input"\naddress = "127.0.0.1:PORT"\n'
CLIENT = 'type = "http-client"\nmode = "output"\nurl = "http://127.0.0.1:RECEIVER/in"\n'
QUICKLY = 'send_retry = { policy = "immediate", limit = 3 }\nretry = { policy = "immediate" }\n'


def post(body: bytes, *headers: bytes, line: bytes = b"POST / HTTP/1.1") -> bytes:
    return b"\r\n".join([line, b"Host: x", b"Content-Length: %d" % len(body), *headers, b"", body])


def answer(status: int, *headers: bytes, body: bytes = b"") -> bytes:
    return post(body, *headers, line=b"HTTP/1.1 %d Reason" % status)


class Wire:
    """One end of a connection, reading requests or responses that have a length."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(TIMEOUT)
        self.connection = connection
        self.file = connection.makefile("rb")
        self.send = connection.sendall

    def read(self) -> tuple[str, http.client.HTTPMessage, bytes]:
        line = self.file.readline().decode().strip()
        headers = http.client.parse_headers(self.file)
        return line, headers, self.file.read(int(headers.get("Content-Length", 0)))

    def status(self) -> int:
        return int(self.read()[0].split()[1])

    def close(self) -> None:
        self.file.close()
        self.connection.close()


class HttpTest(CertifiedTest):
    def configure(self, source: str, target: str, route: str = "", engine: str = "") -> None:
        outputs = "In" if "in-out" in source else "Out"
        text = f"""
            [engine]
            {engine}
            [[point]]
            name = "In"
            {source}
            [[point]]
            name = "Out"
            {target}
            [[route]]
            name = "Relay"
            inputs = "In"
            outputs = "{"Out" if "out-in" in target else outputs}"
            {route}
            """
        text = text.replace("PORT", str(self.port))
        self.write(
            "segue.toml", text.replace("RECEIVER", str(self.receiver.getsockname()[1])).encode()
        )

    def start(
        self, source: str, target: str = TO_RECEIVER, route: str = "", engine: str = ""
    ) -> "subprocess.Popen[str]":
        self.configure(source, target, route, engine)
        process = self.spawn("run", self.folder / "segue.toml")
        self.wait_for_log(process, "listening on")
        assert process.stdout is not None
        self.assertIn("ready", process.stdout.readline())
        return process

    def wire(self, connection: socket.socket) -> Wire:
        wire = Wire(connection)
        self.addCleanup(wire.close)
        return wire

    def submit(self, body: bytes, *headers: bytes) -> None:
        sender = self.wire(self.connect())
        sender.send(post(body, *headers))
        self.assertEqual(sender.status(), 200)

    def errors(self, count: int) -> list[Any]:
        self.wait_until(lambda: len(self.listed("errors", "list")) >= count)
        return self.listed("errors", "list")

    def curl(self, url: str, *more: str) -> str:
        command = ["curl", "-s", "--noproxy", "*", "-w", "%{http_code}", *more, url]
        return subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=TIMEOUT
        ).stdout


class ServerTest(HttpTest):
    def test_curl_posts_over_tls_on_both_reactors(self) -> None:
        large = bytes(range(32, 256)) * 20_000
        self.write("large", large)
        url = f"https://localhost:{self.port}/lab"
        for io in ("auto", "epoll"):
            secured = f'tls = {{ {OWN} }}\nusername = "lab"\npassword = "s3:cret"'
            engine = self.start(SERVER + secured, engine=f'io = "{io}"')
            received = frames(self.accept())
            trusting = ("--cacert", "authority.pem", "--data-binary", "@large")
            self.assertRegex(self.curl(url, *trusting, "-u", "lab:wrong"), "credentials.*\n401")
            for more in ((), ("-H", "Transfer-Encoding: chunked"), ("--anyauth",), ("--http1.0",)):
                self.assertEqual(self.curl(url, *trusting, "-u", "lab:s3:cret", *more), "200")
                self.assertTrue(next(received) == large)
            self.assertNotIn("s3:cret", self.stop(engine))

    def test_requests_are_the_same_however_they_are_divided(self) -> None:
        self.start(SERVER)
        chunked = b"PUT /a HTTP/1.1\r\nTransfer-Encoding: Chunked\r\n\r\n"
        chunked += b"2;x=y\r\ntw\r\n1\r\no\r\n0\r\nTrailer: t\r\n\r\n"
        stream = post(b"one") + b"\r\n" + chunked + post(b"") + post(b"POST / HTTP/1.1\r\n\r\n")
        sender, received = self.wire(self.connect()), frames(self.accept())
        sender.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for size in (len(stream), 1, 7):
            for at in range(0, len(stream), size):
                sender.send(stream[at : at + size])
                time.sleep(0.001)
            for body in (b"one", b"two", b"", b"POST / HTTP/1.1\r\n\r\n"):
                self.assertEqual((sender.status(), next(received)), (200, body))

    def test_a_request_brings_its_properties_and_is_told_its_id(self) -> None:
        self.start(SERVER + 'headers = ["X-Ward"]', route='filter = [{ type = "hold" }]')
        sender = self.wire(self.connect())
        kind = b"Content-Type: text/plain; charset=latin1"
        sender.send(
            post(
                b"x",
                kind,
                b"x-ward: 4",
                b"X-WARD: 5",
                b"X-Other: 6",
                line=b"POST /a/b?c=d HTTP/1.1",
            )
        )
        identity = sender.read()[1]["Segue-Message-Id"]
        self.wait_until(lambda: bool(self.listed("held", "list")))
        self.assertEqual(
            self.listed("held", "show", identity)[0]["properties"],
            {
                "http:Method": ["POST"],
                "http:Path": ["/a/b"],
                "http:Query": ["c=d"],
                "http:ContentType": ["text/plain; charset=latin1"],
                "message:Charset": ["latin1"],
                "http:X-Ward": ["4", "5"],
            },
        )

    def test_a_refusal_says_why_and_comes_before_the_body(self) -> None:
        self.start(SERVER + 'token = "t0k"\npath = "/lab"\nmax_body = "1KiB"')
        token, lab = b"authorization: bearer t0k", b"POST /lab/x HTTP/1.1"
        chunked = lab + b"\r\n" + token + b"\r\nTransfer-Encoding: chunked\r\n\r\n"
        for request, status in (
            (post(b"x", line=b"GET /other HTTP/1.1")[:-1], 401),
            (post(b"x", b"Authorization: Bearer t0", line=lab), 401),
            (post(b"x", token, line=b"POST /laboratory HTTP/1.1"), 404),
            (post(b"", token, line=b"GET /lab HTTP/1.1"), 405),
            (post(b"x" * 1025, token, line=lab)[:-1025], 413),
            (chunked + b"401\r\n" + b"x" * 1025, 413),
            (
                post(
                    b"x", token, b"Content-Encoding: gzip", b"Content-Encoding: identity", line=lab
                ),
                415,
            ),
            (post(b"x", *[b"X: " + b"y" * 97] * 400, line=lab), 431),
            (chunked.replace(b"chunked", b"gzip") + b"x", 501),
            (post(b"x", token, b"Transfer-Encoding: chunked", line=lab), 400),
            (post(b"x", token, b"Content-Length: 2", line=lab), 400),
            (chunked + b"zz\r\n", 400),
            (chunked.replace(b"HTTP/1.1", b"HTTP/1.0"), 400),
            (lab + b"\r\n" + token + b"\r\n\r\nbody", 411),
            (framed(b"MSH|^~\\&|"), 400),
        ):
            with self.subTest(request=request[:80]):
                sender = self.wire(self.connect())
                sender.send(post(b"good", token, line=lab) + request)
                self.assertEqual((sender.status(), sender.status()), (200, status))
                self.assertEqual(sender.file.read(), b"")
        self.assertEqual({frame for _, frame in zip(range(15), frames(self.accept()))}, {b"good"})
        self.wait_until_delivered()

    def test_what_was_answered_survives_a_kill(self) -> None:
        engine = self.start(SERVER, TO_RECEIVER + '\nstartup = "manual"')
        sender = self.wire(self.connect())
        sender.send(b"".join(post(b"%d" % number) for number in range(500)))
        self.assertEqual({sender.status() for _ in range(500)}, {200})
        engine.kill()
        engine.wait()
        self.start(SERVER)
        self.assertEqual(
            [int(frame) for _, frame in zip(range(500), frames(self.accept()))], list(range(500))
        )

    def test_a_throttle_holds_back_the_answer(self) -> None:
        self.start(SERVER + 'throttle_in = { messages = 10, per = "1s", behavior = "linear" }')
        sender = self.wire(self.connect())
        began = time.monotonic()
        sender.send(post(b"x") * 6)
        self.assertEqual({sender.status() for _ in range(6)}, {200})
        self.assertGreater(time.monotonic() - began, 0.39)

    def test_in_out_sends_the_reply_or_says_that_none_came(self) -> None:
        script = """
            if (input[0].text !== "drop") {
              const reply = output.append(input[0]);
              reply.setProperty("http:Status", reply.text);
            }"""
        source = SERVER.replace("input", "in-out") + 'reply_timeout = "1s"\ncontent_type = "text/x"'
        self.start(source, route=f"filter = [{{ type = 'javascript', script = '''{script}''' }}]")
        sender = self.wire(self.connect())
        sender.send(
            post(b"201") + post(b"drop") + post(b"204") + post(b"422", b"Connection: close")
        )
        line, headers, body = sender.read()
        self.assertEqual(
            (line, headers["Content-Type"], body), ("HTTP/1.1 201 Created", "text/x", b"201")
        )
        self.assertEqual([sender.status() for _ in range(3)], [504, 204, 422])
        self.assertEqual(sender.file.read(), b"")


class ClientTest(HttpTest):
    def test_nginx_stores_each_message_under_its_name_over_tls(self) -> None:
        port = free_port()
        self.folder.chmod(0o777)
        self.write("users", b"lab:{PLAIN}secret\n")
        paths = "".join(
            f"{kind}_temp_path temp;"
            for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        )
        settings = f"""daemon off; master_process off; pid pid; events {{}}
            http {{ {paths} access_log off; keepalive_requests 3; client_max_body_size 4m;
              server {{ listen 127.0.0.1:{port} ssl; root .; dav_methods PUT;
                ssl_certificate peer.pem; ssl_certificate_key peer.key;
                ssl_verify_client on; ssl_client_certificate authority.pem;
                auth_basic lab; auth_basic_user_file users; }} }}"""
        nginx = subprocess.Popen(
            [
                "/usr/sbin/nginx",
                "-p",
                self.folder,
                "-e",
                "errors",
                "-c",
                self.write("nginx.conf", settings.encode()),
            ]
        )
        self.enterContext(nginx)
        self.addCleanup(nginx.kill)
        self.wait_until(lambda: is_listening(port))
        target = f"""type = "http-client"
            mode = "output"
            method = "put"
            url = "https://localhost:{port}/{{http:X-Name}}.txt"
            username = "lab"
            password = "secret"
            tls = {{ {OWN}, trust = "authority.pem" }}"""
        self.start(SERVER + 'headers = "X-Name"', target)
        sent = {f"a b?{number}#%".encode(): b"x" * (number * 300_000) for number in range(8)}
        self.submit(b"x" * (5 << 20), b"X-Name: large")
        for name, body in sent.items():
            self.submit(body, b"X-Name: " + name)
        self.assertIn("413", self.errors(1)[0]["cause"])
        self.wait_until(lambda: (self.folder / "a b?7#%.txt").exists())
        self.assertEqual(
            {file.stem.encode(): file.read_bytes() for file in self.folder.glob("*.txt")}, sent
        )

    def test_each_status_has_its_outcome(self) -> None:
        engine = self.start(SERVER, CLIENT + QUICKLY + 'token = "t0k"')
        receiver = self.wire(self.accept())
        for body in (b"retried", b"refused", b"moved", b"stuck", b"behind"):
            self.submit(body, b"Content-Type: text/x")
        ids = set()
        for status in (408, 429, 503, 204):
            line, headers, body = receiver.read()
            ids.add(headers["Segue-Message-Id"])
            self.assertEqual(
                (line, headers["Authorization"], headers["Content-Type"], body),
                ("POST /in HTTP/1.1", "Bearer t0k", "text/x", b"retried"),
            )
            receiver.send(b"HTTP/1.1 100 Continue\r\n\r\n" + answer(status))
        self.assertEqual(len(ids), 1)
        for status, body in ((422, b"refused"), (302, b"moved"), *[(500, b"stuck")] * 4):
            self.assertEqual(receiver.read()[2], body)
            receiver.send(answer(status, body=b"because"))
        self.wait_for_log(engine, "(4 refusals); it is still first in the queue")
        first, second = self.errors(2)
        self.assertIn("422 Unprocessable", first["cause"])
        self.assertIn("302", second["cause"])
        self.assertEqual(self.listed("errors", "show", first["id"])[0]["reply"], "because")
        self.assertEqual(self.operate("start", "Out").returncode, 0)
        self.assertEqual(self.wire(self.accept()).read()[2], b"stuck")

    def test_retry_after_is_honoured_in_both_forms(self) -> None:
        self.start(SERVER, CLIENT + QUICKLY)
        receiver = self.wire(self.accept())
        self.submit(b"x")
        receiver.read()
        for is_date in (False, True):
            began = time.monotonic()
            wish = email.utils.formatdate(time.time() + 2, usegmt=True) if is_date else "1"
            receiver.send(answer(503, b"Retry-After: " + wish.encode()))
            receiver.read()
            self.assertGreater(time.monotonic() - began, 0.99)

    def test_a_request_without_a_whole_response_is_sent_again_on_a_new_connection(self) -> None:
        self.start(SERVER, CLIENT + QUICKLY + 'reply_timeout = "500ms"')
        self.submit(b"first")
        self.submit(b"second")
        for response in (
            None,
            b"",
            b"junk\r\n\r\n",
            answer(200)[:-1],
            b"HTTP/1.0 200 OK\r\n\r\n",
        ):
            receiver = self.wire(self.accept())
            self.assertEqual(receiver.read()[2], b"first")
            if response is not None:
                receiver.send(response)
                receiver.close()
        receiver = self.wire(self.accept())
        self.assertEqual(receiver.read()[2], b"second")
        self.submit(b"third")
        receiver.send(answer(200) + answer(200))  # The second is for nothing that was asked.
        self.assertEqual(self.wire(self.accept()).read()[2], b"third")

    def test_the_status_of_a_response_that_is_cut_short_stands(self) -> None:
        self.start(SERVER, CLIENT)
        for body, status in ((b"first", 200), (b"second", 400)):
            self.submit(body)
            receiver = self.wire(self.accept())
            self.assertEqual(receiver.read()[2], body)
            receiver.send(answer(status, body=b"cut")[:-1])
            receiver.close()
        self.assertIn("400", self.errors(1)[0]["cause"])

    def test_an_early_acceptance_counts_only_once_the_whole_request_is_sent(self) -> None:
        self.start(SERVER, CLIENT + QUICKLY)
        large = b"x" * (20 << 20)
        self.submit(large)
        for goes_on_reading in (False, True):
            receiver = self.wire(self.accept())
            receiver.file.peek()
            receiver.send(answer(202))
            time.sleep(0.1)
            if goes_on_reading:
                self.assertTrue(receiver.read()[2] == large)
            receiver.close()
        self.wait_until_delivered()

    def test_a_response_that_is_compressed_or_may_be_cut_short_does_not_go_on(self) -> None:
        target = CLIENT.replace("output", "out-in").replace("http://", "https://")
        self.start(
            SERVER, target + 'tls = { trust = "authority.pem" }\nalso_retry = [401]\n' + QUICKLY
        )
        context = self.context(ssl.PROTOCOL_TLS_SERVER, "peer")
        receiver = self.wire(context.wrap_socket(self.accept(), server_side=True))
        self.submit(b"first")
        self.submit(b"second")
        for body, response in (
            (b"first", answer(401)),
            (b"first", answer(200, b"Content-Encoding: gzip", body=b"x")),
            (b"second", b"HTTP/1.0 200 OK\r\n\r\nhalf"),
        ):
            self.assertEqual(receiver.read()[2], body)
            receiver.send(response)
        receiver.close()
        for error, why in zip(self.errors(2), ("Content-Encoding", "TLS was not closed")):
            self.assertIn(why, error["cause"])

    def test_a_property_stays_in_its_place(self) -> None:
        script = 'output.append(input[0]).setProperty("Name", input[0].text)'
        target = CLIENT.replace("/in", "/in/{Name}?n={Name}") + 'headers = { X-Name = "<{Name}>" }'
        self.start(SERVER, target, f"filter = [{{ type = 'javascript', script = '{script}' }}]")
        for body in (b"a\r\nX-Evil: 1", b"..", b"", "../é &=".encode()):
            self.submit(body)
        line, headers, _ = self.wire(self.accept()).read()
        encoded = "..%2F%C3%A9%20%26%3D"
        self.assertEqual(line, f"POST /in/{encoded}?n={encoded} HTTP/1.1")
        self.assertEqual(headers["X-Name"].encode("latin1").decode(), "<../é &=>")
        for error, why in zip(
            self.errors(3), ("control character", "only dots", 'property "Name"')
        ):
            self.assertIn(why, error["cause"])

    def test_out_in_hands_the_response_on_to_the_asker(self) -> None:
        back = '[[route]]\nname = "Back"\ninputs = "Out"\noutputs = "In"'
        target = CLIENT.replace("output", "out-in") + 'username = "a"\npassword = "bc"'
        self.start(SERVER.replace("input", "in-out"), target, back)
        sender = self.wire(self.connect())
        for response in (
            b"HTTP/1.1 201 X\r\nContent-Type: a/b\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n4\r\nmade\r\n0\r\n\r\n",
            b"HTTP/1.0 201 X\r\nContent-Type: a/b\r\n\r\nmade",
        ):
            receiver = self.wire(self.accept())
            sender.send(post(b"make"))
            self.assertEqual(
                receiver.read()[1]["Authorization"], "Basic " + base64.b64encode(b"a:bc").decode()
            )
            receiver.send(response)
            receiver.close()
            line, headers, body = sender.read()
            self.assertEqual((line[9:12], headers["Content-Type"], body), ("201", "a/b", b"made"))

    def test_several_connections_keep_each_key_in_order(self) -> None:
        far = free_port()
        target = CLIENT.replace("RECEIVER", str(far)) + 'connections = 4\norder_key = "http:Path"'
        more = f'''[[point]]
            name = "Far"
            {SERVER.replace("PORT", str(far))}startup = "first"
            [[point]]
            name = "End"
            {TO_RECEIVER}
            [[route]]
            name = "On"
            inputs = "Far"
            outputs = "End"'''
        self.start(SERVER, target, more)
        sender = self.wire(self.connect())
        for number in range(400):
            sender.send(post(b"%d" % number, line=b"POST /%d HTTP/1.1" % (number % 20)))
        received = [int(frame) for _, frame in zip(range(400), frames(self.accept()))]
        for key in range(20):
            self.assertEqual(
                [each for each in received if each % 20 == key], list(range(key, 400, 20))
            )

    def test_check_names_what_is_wrong_and_no_secret(self) -> None:
        client = 'type = "http-client"\nmode = "output"\n'
        for target, why in (
            (client + 'url = "ftp://x"', "must begin with http"),
            (client + 'url = "http://me:hush@x/"', "may not hold credentials"),
            (client + 'url = "http://{Host}/"', "fixed host"),
            (client + 'url = "http://x/a b"', "has a blank"),
            (client + 'url = "http://x/{a"', "brace"),
            (CLIENT + "tls = true", "needs a url that begins with https"),
            (CLIENT + 'token = ""', "token is empty"),
            (CLIENT + 'token = "hush\\n"', "line end"),
            (CLIENT + 'password = "hush"', "needs username too"),
            (CLIENT + 'headers = { Content-Length = "1" }', "which the point sets"),
            (CLIENT + "connections = 2", "needs order_key"),
            (CLIENT.replace("output", "bidirectional"), "must be output or out-in"),
        ):
            with self.subTest(target=target):
                self.configure(SERVER, target)
                result = segue("check", self.folder / "segue.toml")
                self.assertEqual(result.returncode, 1)
                self.assertIn(why, result.stdout + result.stderr)
                self.assertNotIn("hush", result.stdout + result.stderr)
