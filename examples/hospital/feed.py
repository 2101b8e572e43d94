"""Sends made-up results and admissions, of which a few are incomplete.

Usage: feed.py ANALYSER_ADDRESS FRONT_DESK_ADDRESS SECONDS
"""

import itertools
import math
import random
import socket
import sys
import time

SURNAMES = ["EXAMPLE", "SAMPLE", "SPECIMEN", "MOCK", "TRIAL", "DEMO", "TEST"]
TESTS = [("NA^Sodium", 135, 145), ("CL^Chloride", 98, 107), ("HCO3^Bicarbonate", 22, 29)]


def segments(number: int, sender: str, kind: str) -> list[str]:
    patient = number if number < 400 else random.randrange(400)
    name = f"{SURNAMES[patient % len(SURNAMES)]}^PATIENT {patient}"
    now = time.strftime("%Y%m%d%H%M%S")
    return [
        f"MSH|^~\\&|{sender}|NORTH|SEGUE||{now}||{kind}|{sender}{number:06}|P|2.5.1",
        f"PID|1||{100000 + patient}^^^NORTH^MR||{name}||{1940 + patient % 70}0101|U{'|' * 11}000",
    ]


def result(number: int) -> list[str]:
    test, low, high = random.choice(TESTS)
    value = random.randint(low - 3, high + 3)
    units = "" if number in (5, 14) or number % 2000 == 0 else "mmol/L"
    status = "P" if number in (8, 23) else "F"
    return segments(number, "LAB", "ORU^R01") + [
        f"OBR|1||S{number:06}|{test}",
        f"OBX|1|NM|{test}||{value}|{units}|{low}-{high}||||{status}",
    ]


def admission(number: int) -> list[str]:
    bed = "" if number == 18 else f"WARD{random.randint(1, 6)}^{random.randint(101, 120)}^A"
    return segments(number, "ADT", "ADT^A01") + [f"PV1|1|I|{bed}"]


def connect(address: str) -> socket.socket:
    host, _, port = address.rpartition(":")
    return socket.create_connection((host, int(port)))


def send(connection: socket.socket, lines: list[str]) -> None:
    connection.sendall(("\x0b" + "\r".join(lines) + "\r\x1c\r").encode())
    connection.recv(4096)


def main(analyser_address: str, desk_address: str, seconds: str) -> None:
    end = time.monotonic() + float(seconds)
    with connect(analyser_address) as analyser, connect(desk_address) as desk:
        for number in itertools.takewhile(lambda _: time.monotonic() < end, itertools.count(1)):
            if number % 6 == 0:
                send(desk, admission(number))
            else:
                send(analyser, result(number))
            time.sleep(random.expovariate(14 + 7 * math.sin(time.monotonic() / 8)))


if __name__ == "__main__":
    main(*sys.argv[1:])
