"""Builds CoreSight recordings around hand-written packets, without a compiler."""

import struct

from harness.perfdata import CPU, IDENTIFIER, IP, TID, TIME, Event, Recording
from harness.programs import ROOT

DEMO = ROOT / "demo" / "coresight"
DEMO_TRACE = ["-i", DEMO / "emulated.data", "--symfs", DEMO / "symfs"]
PMU_TYPE = 8
ETM3, ETM4, ETE = (int(digit + "0", 16) * 0x0101010101010101 for digit in "345")
CONTEXT_IDS, TIMESTAMPS = 1 << 6, 1 << 11
TRUNCATED, OVERWRITE, RAW = 1, 2, 0x100

SYNC, TAKEN, NOT_TAKEN = bytes(11) + b"\x80\x01\x00", b"\xf7", b"\xf6"


def long_address(address):
    low = bytes([address >> 2 & 0x7F, address >> 9 & 0x7F])
    return low + (address >> 16).to_bytes(6, "little")


def start(address, tid=None, level=0):
    """Trace On, and an address in A64 code."""
    context = bytes([0x30 | level]) if tid is None else struct.pack("<BI", 0xB0 | level, tid)
    return b"\x04\x85" + long_address(address) + context


def go_to(address):
    return b"\x9d" + long_address(address)


def cycles(count):
    return bytes([0x0E, count])


def timestamp(value):
    return b"\x02" + bytes(value >> shift & 0x7F | 0x80 for shift in range(0, 56, 7)) + b"\0"


def frames(trace_id, data, filler=0x70):
    """Every frame restates the ID, and Ignore packets fill the last."""
    out = b""
    for at in range(0, len(data), 14):
        frame = bytearray([trace_id << 1 | 1]) + data[at : at + 14].ljust(14, bytes([filler]))
        low_bits = sum((frame[slot] & 1) << slot // 2 for slot in range(2, 15, 2))
        frame[2::2] = bytes(byte & 0xFE for byte in frame[2::2])
        out += frame + bytes([low_bits])
    return out


class TracedRecording(Recording):
    """Two CPUs, whose trace IDs are 0x10 and 0x12."""

    def __init__(self, config=0, version=1, magic=ETM4, virtual_time=False, order="<", idr=0):
        fields = IDENTIFIER | IP | TID | TIME | CPU
        super().__init__(
            [Event("cs_etm//", PMU_TYPE, fields=fields)],
            order,
            "armv7l" if magic == ETM3 else "aarch64",
        )
        words = [version, PMU_TYPE << 32 | 2, 0]
        for cpu in range(2):
            idr1 = 0x4100FFF0 if magic == ETE else 0x4100F403
            block = [config, 0x10 + 2 * cpu, 0x28000EA1, idr1, 0x488, 0, 0xCC]
            block += [0x47705A13] * (magic == ETE) + [int(virtual_time)] * (version == 2)
            if magic == ETM3:
                block = [config, 0x10 + 2 * cpu, 0, idr]
            words += [magic, cpu, *[len(block)] * (version > 0), *block]
        self.add(70, self.pack("II", 3, 0) + self.words(words))

    def clock(self, shift, multiplier, zero):
        self.add(79, self.words([shift, multiplier, zero]))

    def trace_id(self, cpu, trace_id, sink=0, version=1):
        self.add_with_origin(
            21, self.words([version << 56 | sink << 8 | trace_id]), 0, 1, 1, 1, cpu
        )

    def switch_in(self, pid, time, cpu=0):
        self.add_with_origin(15, self.pack("ii", 0, 0), 0, pid, pid, time, cpu)

    def aux(self, offset, size, time, pid=1, cpu=0, flags=0):
        self.add_with_origin(11, self.words([offset, size, flags]), 0, pid, pid, time, cpu)

    def buffer(self, data, offset=0, cpu=0):
        data += bytes(-len(data) % 8)
        self.add(71, self.words([len(data), offset, 0]) + self.pack("IiiI", cpu, -1, cpu, 0))
        self.records.append(data)

    def fragment(self, data, time, offset=0, cpu=0, **more):
        self.aux(offset, len(data), time, cpu=cpu, **more)
        self.buffer(data, offset, cpu)


def rows(text):
    return [line.split() for line in text.splitlines() if line and not line.startswith("#")]


def write_core(path, address, words):
    """A kcore with one segment."""
    code = struct.pack(f"<{len(words)}I", *words)
    header = struct.pack("<16sHHIQQQIHHH6x", b"\x7fELF\2\1\1", 4, 183, 1, 0, 64, 0, 0, 64, 56, 1)
    segment = struct.pack("<II6Q", 1, 5, 120, address, 0, len(code), len(code), 1)
    path.write_bytes(header + segment + code)


def write_elf(path, words):
    """An A64 program whose code is at offset 0x100 of its one segment."""
    code = struct.pack(f"<{len(words)}I", *words)
    size = 0x100 + len(code)
    header = struct.pack(
        "<4s5B7xHHIQQQIHHHHHH",
        b"\x7fELF",
        2,
        1,
        1,
        0,
        0,
        3,
        183,
        1,
        0,
        64,
        0,
        0,
        64,
        56,
        1,
        0,
        0,
        0,
    )
    segment = struct.pack("<II6Q", 1, 5, 0, 0, 0, size, size, 0x1000)
    path.write_bytes((header + segment).ljust(0x100, b"\0") + code)
    return path
