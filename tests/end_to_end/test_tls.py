"""TLS points against Python's ssl and OpenSSL's own programs, and who may connect."""

import socket
import ssl
import subprocess
import time

from certificates import OWN, CertifiedTest
from harness import TIMEOUT, acknowledgement, framed, frames, free_port, message, segue


class TlsTest(CertifiedTest):
    def configure(self, server: str = "", client: str = "", io: str = "auto") -> None:
        self.write(
            "segue.toml",
            f"""
            engine = {{ io = "{io}" }}
            route = [{{ name = "Relay", inputs = "In", outputs = "Out" }}]
            [[point]]
            name = "In"
            type = "tcp-server"
            mode = "input"
            address = "127.0.0.1:{self.port}"
            {server}
            [[point]]
            name = "Out"
            type = "tcp-client"
            mode = "output"
            address = "127.0.0.1:{self.receiver.getsockname()[1]}"
            window = 64
            {client}
            """.encode(),
        )

    def start(
        self, server: str = "", client: str = "", io: str = "auto"
    ) -> "subprocess.Popen[str]":
        self.configure(server, client, io)
        return self.spawn("run", self.folder / "segue.toml")

    def connect_securely(self, identity: str | None = None) -> ssl.SSLSocket:
        context = self.context(ssl.PROTOCOL_TLS_CLIENT, identity)
        return self.enterContext(context.wrap_socket(self.connect(), server_hostname="localhost"))

    def accept_securely(self, identity: str = "peer", asks: bool = False) -> ssl.SSLSocket:
        context = self.context(ssl.PROTOCOL_TLS_SERVER, identity)
        context.verify_mode = ssl.CERT_REQUIRED if asks else ssl.CERT_NONE
        return self.enterContext(context.wrap_socket(self.accept(), server_side=True))

    def test_messages_of_every_size_pass_in_order_on_both_reactors(self) -> None:
        both = f'tls = {{ {OWN}, trust = "authority.pem" }}'
        sizes = [0, 1900, 2100, 16_384, 70_000] * 40 + [9 << 20, 1]
        sent = [message(number) + b"x" * size for number, size in enumerate(sizes)]
        for io in ("auto", "epoll"):
            engine = self.start(both, both, io)
            receiver = self.accept_securely(asks=True)
            self.wait_for_log(engine, "listening on")
            sender = self.connect_securely("peer")
            sender.sendall(b"".join(map(framed, sent)))
            answers = [answer.split(b"MSA|")[1] for _, answer in zip(sent, frames(sender))]
            self.assertEqual(answers, [b"AA|%d\r" % number for number in range(len(sent))])
            for expected, frame in zip(sent, frames(receiver)):
                self.assertTrue(frame == expected)
                receiver.sendall(acknowledgement(frame))
            self.wait_until_delivered()
            self.assertNotRegex(self.stop(engine), "warning|error")
            sender.suppress_ragged_eofs = receiver.suppress_ragged_eofs = False  # type: ignore[attr-defined]
            self.assertEqual((sender.recv(1), receiver.recv(1)), (b"", b""))

    def test_the_programs_of_openssl_are_peers(self) -> None:
        self.receiver.close()
        self.receiver = self.enterContext(socket.socket())
        self.receiver.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.receiver.bind(("127.0.0.1", port := free_port()))  # Only to name the port.
        engine = self.start(f"tls = {{ {OWN} }}", 'tls = { trust = "peer.pem" }\nack = "none"')
        self.receiver.close()
        self.wait_for_log(engine, "listening on")
        peers = []
        for command in (
            f"s_server -quiet -tls1_2 -accept 127.0.0.1:{port} -cert peer.pem -key peer.key",
            f"s_client -quiet -verify_return_error -CAfile authority.pem 127.0.0.1:{self.port}",
        ):
            pipe = subprocess.PIPE
            words = ["timeout", str(TIMEOUT), "openssl", *command.split()]
            peer = subprocess.Popen(
                words, cwd=self.folder, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0
            )
            peers.append(self.enterContext(peer))
            self.addCleanup(peer.terminate)
        server, client = peers
        assert client.stdin and client.stdout and server.stdout
        client.stdin.write(framed(message(1)))
        self.assertIn(b"MSA|AA|1", client.stdout.read(4096))
        self.assertEqual(server.stdout.read(4096), framed(message(1)))

    def test_a_client_says_what_is_wrong_with_a_certificate_and_keeps_its_queue(self) -> None:
        self.issue("stranger", by=None)
        self.issue("expired", days=-1)
        self.issue("other", "-addext", "subjectAltName=DNS:elsewhere")
        retry = 'retry = { policy = "immediate" }'
        engine = self.start(client=f'tls = {{ trust = "authority.pem" }}\n{retry}')
        self.wait_for_log(engine, "listening on")
        self.connect().sendall(framed(message(1)))
        for identity, why in (
            ("stranger", "not from an authority in trust"),
            ("expired", "certificate has expired"),
            ("other", 'is not for "127.0.0.1"'),
        ):
            self.assertRaises(OSError, self.accept_securely, identity)
            self.wait_for_log(engine, why)
        self.assertRaises(OSError, self.accept_securely, asks=True)
        self.wait_for_log(engine, "certificate required")
        self.accept().sendall(b"\x0bMSH|^~\\&|\r\x1c\r")
        self.wait_for_log(engine, "it does not speak TLS")
        self.assertEqual(next(frames(self.accept_securely())), message(1))

    def test_by_default_a_client_trusts_only_the_system(self) -> None:
        engine = self.start(client="tls = true")
        self.assertRaises(OSError, self.accept_securely)
        self.wait_for_log(engine, "not from an authority in trust")

    def test_a_server_takes_nothing_from_a_peer_that_is_not_known(self) -> None:
        self.issue("stranger", by=None)
        engine = self.start(f'tls = {{ {OWN}, trust = "authority.pem" }}\nconnect_timeout = "1s"')
        self.wait_for_log(engine, "listening on")
        for identity, why in (
            (None, "shown no certificate"),
            ("stranger", "not from an authority"),
        ):
            with self.assertRaises(OSError):
                sender = self.connect_securely(identity)
                sender.sendall(framed(message(1)))
                sender.recv(1)
            self.wait_for_log(engine, why)
        self.connect().sendall(framed(message(1)))
        self.wait_for_log(engine, "it does not speak TLS")
        self.assertEqual(self.connect().recv(1), b"")
        self.wait_for_log(engine, "no handshake within 1s")
        self.assertEqual(self.listed("status")[0]["journal"]["waiting"], 0)

    def test_a_reload_renews_a_certificate_that_is_about_to_expire(self) -> None:
        self.issue("own", days=29)
        engine = self.start(f"tls = {{ {OWN} }}")
        self.wait_for_log(engine, "raised: #Main/In has a certificate that expires at")
        old = self.connect_securely()
        self.assertEqual(self.operate("reload").returncode, 0)
        old.sendall(framed(message(1)))
        self.assertIn(b"MSA|AA", next(frames(old)))
        self.issue("own")
        self.assertEqual(self.operate("reload").returncode, 0)
        self.wait_for_log(engine, "cleared: #Main/In has a certificate")
        self.assertNotEqual(self.connect_securely().getpeercert(True), old.getpeercert(True))

    def test_check_says_what_is_wrong_with_a_file(self) -> None:
        self.openssl("pkey -in own.key -aes128 -passout pass:secret -out locked.key")
        self.openssl("x509 -in own.pem -outform der -out own.der")
        for file in ("own.pem", "own.key"):
            text = (self.folder / file).read_text()
            self.write(f"windows-{file}", text.replace("\n", "\r\n").encode("utf-8-sig"))
        for certificate, key, why in (
            ("windows-own.pem", "windows-own.key", ""),
            ("own.pem", "peer.key", "is not the key of"),
            ("own.pem", "locked.key", "has a passphrase"),
            ("own.der", "own.key", "is not PEM"),
            ("own.pem", "own.pem", "is not PEM"),
            ("none.pem", "own.key", "cannot be read: No such file"),
        ):
            self.configure(f'tls = {{ certificate = "{certificate}", private_key = "{key}" }}')
            result = segue("check", self.folder / "segue.toml")
            self.assertEqual(result.returncode, 1 if why else 0, result)
            self.assertIn(why, result.stdout + result.stderr)

    def test_a_server_admits_only_so_many_from_where_it_allows(self) -> None:
        engine = self.start('allow = ["127.0.0.0/31", "::1"]\nmax_connections = 2')
        self.wait_for_log(engine, "listening on")

        def is_served(source: str) -> bool:
            sender = socket.create_connection(("127.0.0.1", self.port), TIMEOUT, (source, 0))
            self.enterContext(sender).sendall(framed(message(1)))
            try:
                return b"MSA|AA" in sender.recv(4096)
            except ConnectionResetError:
                return False

        first = self.connect()
        self.assertFalse(is_served("127.0.0.2"))
        self.wait_for_log(engine, "it is not in allow")
        time.sleep(1)  # It tells once a second.
        self.assertEqual([is_served("127.0.0.1") for _ in range(2)], [True, False])
        self.wait_for_log(engine, "max_connections are open")
        first.close()
        self.wait_until(lambda: is_served("127.0.0.1"))
