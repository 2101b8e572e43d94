"""Reads five fields with python-hl7. Prints nanoseconds a message, and the sum of the bytes."""

import sys
import time
from pathlib import Path

import hl7

PATHS = ["MSH.F9.R1.C1", "MSH.F10", "PID.F3.R1.C1", "PID.F5.R1.C1", "OBX3.F5"]


def main() -> None:
    messages = Path(sys.argv[1]).read_bytes().decode().split("\n")[:-1]
    accessors = [hl7.Accessor.parse_key(path) for path in PATHS]
    values: list[str] = []
    start = time.perf_counter_ns()
    for text in messages:
        message = hl7.parse(text)
        values += [message[accessor] for accessor in accessors]
    print((time.perf_counter_ns() - start) / len(messages), sum("".join(values).encode()))


if __name__ == "__main__":
    main()
