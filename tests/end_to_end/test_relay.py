"""Traffic through `segue run`."""

import asyncio
import contextlib
import os
import re
import resource
import socket
import time
import unittest
from pathlib import Path

import hl7.client
import hl7.mllp
from harness import (
    TIMEOUT,
    ProgramTest,
    acknowledgement,
    control_id,
    framed,
    frames,
    message,
    uses_up_descriptors,
)

SAMPLES = os.environ.get("SEGUE_HL7_SAMPLES")


class Relay(ProgramTest):
    engine = ""

    def assert_relayed(self, messages: list[bytes]) -> None:
        process = self.run_relay(self.engine)
        sender = self.connect()
        replies = frames(sender)
        for each in messages:
            sender.sendall(framed(each))
            self.assertRegex(next(replies), rb"\rMSA\|[AC]A\|%s\r$" % re.escape(control_id(each)))
        receiver = self.accept()
        delivered = frames(receiver)
        for each in messages:
            self.assertEqual(next(delivered), each)
            receiver.sendall(acknowledgement(each))
        self.stop(process)
        self.assertEqual(list(delivered), [])

    @unittest.skipUnless(SAMPLES, "SEGUE_HL7_SAMPLES names no folder of messages")
    def test_samples_come_out_byte_for_byte_and_in_order(self) -> None:
        files = sorted(path for path in Path(SAMPLES or "").rglob("*") if path.is_file())
        contents = [path.read_bytes() for path in files]
        messages = [each for each in contents if each.startswith((b"MSH", b"\xef\xbb\xbfMSH"))]
        self.assertTrue(messages)
        self.assert_relayed(messages)

    def test_any_character_set_and_line_end_comes_out_byte_for_byte(self) -> None:
        latin = message(1) + "NTE|1||Müller\r".encode("latin-1")
        unicode = b"\xef\xbb\xbf" + message(2) + "NTE|1||山田\r".encode()
        self.assert_relayed([latin, unicode, message(3).replace(b"\r", b"\r\n")])

    def test_python_hl7_works_as_client_and_as_server(self) -> None:
        self.run_relay(self.engine)
        with hl7.client.MLLPClient("127.0.0.1", self.port) as client:
            for number in range(20):
                frame = client.send_message(message(number))
                reply = hl7.parse(frame.strip(b"\x0b\x1c\r").decode())
                self.assertEqual((reply["MSA.1"], reply["MSA.2"]), ("AA", str(number)))
        self.assertEqual(asyncio.run(self.serve(20)), [str(number) for number in range(20)])

    async def serve(self, count: int) -> list[str]:
        received: list[str] = []
        done = asyncio.Event()

        async def answer(
            reader: hl7.mllp.HL7StreamReader, writer: hl7.mllp.HL7StreamWriter
        ) -> None:
            while len(received) < count:
                each = await reader.readmessage()
                received.append(each["MSH.10"])
                writer.writemessage(each.create_ack())
                await writer.drain()
            writer.close()
            done.set()

        async with await hl7.mllp.start_hl7_server(answer, sock=self.receiver.dup()):
            await asyncio.wait_for(done.wait(), TIMEOUT)
        return received

    @uses_up_descriptors
    def test_running_out_of_descriptors_neither_spins_nor_ends_it(self) -> None:
        process = self.run_relay(self.engine)
        early = self.connect()
        early.sendall(framed(message(1)))
        next(frames(early))
        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (20, 80))
        crowd = [self.connect() for _ in range(100)]
        ticks = self.cpu_ticks(process.pid)
        time.sleep(0.5)
        self.assertLess(self.cpu_ticks(process.pid) - ticks, 20)
        early.sendall(framed(message(2)))
        self.assertIn(b"MSA|AA|2", next(frames(early)))
        for connection in crowd:
            connection.close()
        resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (80, 80))
        self.wait_until(self.is_taken_in)

    def is_taken_in(self) -> bool:
        with contextlib.suppress(ConnectionError), self.connect() as late:
            late.sendall(framed(message(3)))
            return b"MSA|AA|3" in next(frames(late), b"")
        return False

    @staticmethod
    def cpu_ticks(process: int) -> int:
        return sum(map(int, Path(f"/proc/{process}/stat").read_text().split()[13:15]))

    def test_no_peer_can_flood_the_log(self) -> None:
        process = self.run_relay(self.engine)
        for _ in range(300):
            with socket.create_connection(("127.0.0.1", self.port)) as peer:
                peer.sendall(b"GET /secret HTTP/1.1\r\n")
        sender = self.connect()
        sender.sendall(framed(b"secret"))
        next(frames(sender))
        log = self.stop(process)
        self.assertLess(len(log.splitlines()), 100)
        self.assertIn("more lines came within a second", log)
        self.assertNotIn("secret", log)


class RelayOnEpoll(Relay):
    engine = "io = 'epoll'"


class RelayInMemory(Relay):
    engine = "durability = 'memory'"

    def test_sigterm_delivers_what_was_acknowledged(self) -> None:
        process = self.run_relay(self.engine)
        sender = self.connect()
        sender.sendall(b"".join(framed(message(number)) for number in range(500)))
        replies = frames(sender)
        for _ in range(500):
            next(replies)
        process.terminate()
        receiver = self.accept()
        delivered = []
        for each in frames(receiver):
            delivered.append(each)
            receiver.sendall(acknowledgement(each))
        self.assertEqual(delivered, [message(number) for number in range(500)])
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_a_stop_owns_up_to_what_it_could_not_deliver(self) -> None:
        process = self.run_relay(self.engine + "\nstop_timeout = '50ms'")
        sender = self.connect()
        sender.sendall(framed(message(1)))
        next(frames(sender))
        self.assertIn("lost: 1 undelivered", self.stop(process, status=1))
