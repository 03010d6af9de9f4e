"""Every tracepoint format of the running kernel, printed by perch and by perf's libtraceevent."""

import random
import re
import struct
from pathlib import Path

import pytest

from harness.perfdata import RAW, USUAL_FIELDS, Event, Recording

EVENTS = Path("/sys/kernel/tracing/events")
FAILED = "[FAILED TO PARSE]"


def with_size(path):
    data = path.read_bytes()
    return struct.pack("<Q", len(data)) + data


def tracing_data(formats):
    data = b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096)
    for name in "header_page", "header_event":
        data += name.encode() + b"\0" + with_size(EVENTS / name)
    # Under another system's name, no plug-in of perf's takes an event over.
    data += struct.pack("<II5sI", 0, 1, b"test", len(formats))
    return data + b"".join(map(with_size, formats)) + bytes(16)


def made_up_data(text, identity, rng):
    fields = re.findall(r"field:(.*?);\toffset:(\d+);\tsize:(\d+)", text)
    fields = [(declaration, int(at), int(size)) for declaration, at, size in fields]
    data = bytearray(max(at + size for _, at, size in fields))
    for declaration, at, size in fields:
        if "_loc " in declaration:
            start = len(data) - (at + size if "__rel" in declaration else 0)
            data[at : at + size] = struct.pack("<HH", start, 8)
            data += b"dynamic\0"
        else:
            value = b"abc" if "[" in declaration else bytes([rng.choice([1, 2, 3, 5, 7])])
            data[at : at + size] = value.ljust(size, b"\0")[:size]
    data[:2] = struct.pack("<H", identity)
    data += bytes(-(len(data) + 4) % 8)
    return struct.pack("<I", len(data)) + data


@pytest.mark.first_build_only
def test_formats_print_as_in_perf(perch, perf):
    try:
        formats = sorted(p for p in EVENTS.glob("*/*/format") if p.parts[-3] != "ftrace")
        made = Recording([], features={1: tracing_data(formats)})
    except OSError:
        pytest.skip("tracefs is not readable")
    rng = random.Random(1)
    for number, text in enumerate(path.read_text() for path in formats):
        identity = int(re.search(r"ID: (\d+)", text)[1])
        made.events.append(Event(f"test:e{number}", 2, identity, USUAL_FIELDS | RAW))
        made.sample(1, 1, number + 1, event=number, tail=made_up_data(text, identity, rng))
    made.write(perch.home / "perf.data")
    ours, theirs = (
        re.split(r" *test:e\d+: ", program("script", "-F", "event,trace", errors="replace"))[1:]
        for program in (perch, perf)
    )
    assert len(ours) == len(theirs) == len(formats)
    read = [row for row in zip(formats, ours, theirs) if FAILED not in row[2]]
    assert [path for path, text, _ in read if FAILED in text] == []
    # The library gets C's precedence wrong in a few formats, and lacks some conversions.
    differing = [row for row in read if row[1] != row[2]]
    assert len(differing) < len(read) / 100, differing
