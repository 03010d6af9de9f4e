"""Made-up recordings in extreme shapes. A scale of 1 is the usual size."""

from __future__ import annotations

import ctypes
import multiprocessing
import os
import random
import struct
import subprocess
import sys
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from bench.harness import Bench, run
from tests.harness import perfdata

FUNCTIONS = 4096
LIBRARY_SPAN = 1 << 20
BASE = 0x7000_0000_0000
PID = 1000
SAMPLES_IN_ROUND = 20_000
FIELDS = perfdata.USUAL_FIELDS | perfdata.CALLCHAIN
SAMPLE_HEAD = struct.Struct("<IHHQQiiQIIQQQ")
ANY_BRANCH = 1 << 3


class Library:
    """Real code with debug information, so that there is something to name and disassemble."""

    def __init__(self, bench: Bench) -> None:
        self.path = bench.input("shapes.so", self.build)
        symbols = subprocess.check_output(["nm", self.path], text=True).splitlines()
        self.functions = [int(line.split()[0], 16) for line in symbols if " T work_" in line]
        notes = subprocess.check_output(["readelf", "-n", self.path], text=True)
        self.build_id = bytes.fromhex(notes.partition("Build ID:")[2].split()[0])

    @staticmethod
    def build(path: Path) -> None:
        source = path.with_suffix(".c")
        lines = (f"int work_{n}(int x) {{ return x * {n}; }}\n" for n in range(FUNCTIONS))
        source.write_text("".join(lines))
        run(["cc", "-g", "-shared", "-fPIC", source, "-o", path])


class Shape:
    """A recording under construction, with a clock and a seeded source of stacks."""

    def __init__(self, library: Library, has_branches: bool = False) -> None:
        host = os.uname()
        event = perfdata.Event(fields=FIELDS)
        if has_branches:
            event.fields |= perfdata.BRANCH_STACK
            event.branch_types = ANY_BRANCH
        self.made = perfdata.Recording([event], "<", host.machine, host.nodename, host.release)
        self.made.features[7] = struct.pack("<II", 256, 256)
        if has_branches:
            self.made.features[15] = b""
        self.library, self.random, self.clock = library, random.Random(1), count(10**9, 1000)
        self.samples = 0

    def start(self, pid: int = PID, name: str = "worker", base: int = BASE) -> None:
        self.made.comm(pid, name, next(self.clock), is_exec=True)
        self.map(pid, base, self.library.path)

    def map(self, pid: int, base: int, path: Path) -> None:
        self.made.mmap(pid, base, LIBRARY_SPAN, path, 0, next(self.clock), self.library.build_id)

    def stack(self, depth: int, callees: int = 3) -> list[int]:
        """Offsets from leaf to root, along a call graph in which each function has few callees."""
        function, frames = 0, []
        for choice in self.random.choices(range(1, callees + 1), k=depth):
            function = (function * 31 + choice * 577) % FUNCTIONS
            frames.append(self.library.functions[function] + 4)
        return frames[::-1]

    def common_stacks(self, number: int) -> list[list[int]]:
        return [self.stack(self.random.randint(5, 25)) for _ in range(number)]

    def encode(self, pid: int, tid: int, cpu: int, chain: Sequence[int], tail: bytes) -> bytes:
        """Several times faster than Recording.sample, which takes any set of fields."""
        size = SAMPLE_HEAD.size + 8 * len(chain) + len(tail)
        origin = (self.made.event_id(0), chain[0], pid, tid, next(self.clock), cpu, 0)
        head = (9, perfdata.USER, size, *origin, 1000, len(chain) + 1, perfdata.CONTEXT_USER)
        return SAMPLE_HEAD.pack(*head) + struct.pack(f"<{len(chain)}Q", *chain) + tail

    def sample(
        self, offsets: Sequence[int], pid: int = PID, base: int = BASE, tail: bytes = b""
    ) -> None:
        self.made.records.append(self.encode(pid, pid, 0, [base + at for at in offsets], tail))
        self.samples += 1
        if self.samples % SAMPLES_IN_ROUND == 0:
            self.made.round()


def processes(library: Library, scale: float) -> Shape:
    """10,000 short processes, each with its code at addresses of its own."""
    shape = Shape(library)
    shape.start()
    stacks = shape.common_stacks(5000)
    for pid in range(PID + 1, PID + 1 + int(10_000 * scale)):
        base = BASE + shape.random.randrange(1 << 20) * LIBRARY_SPAN
        shape.made.fork(pid, PID, next(shape.clock))
        shape.start(pid, f"tool-{pid % 20}", base)
        for other in range(1, 5):
            shape.map(pid, base + other * LIBRARY_SPAN, library.path)
        for stack in shape.random.choices(stacks, k=20):
            shape.sample(stack, pid, base)
        shape.made.exit(pid, next(shape.clock))
    return shape


def mappings(library: Library, scale: float) -> Shape:
    """100,000 mappings in one process, in no order. Half are of files that are gone."""
    shape = Shape(library)
    shape.start()
    stacks = shape.common_stacks(5000)
    number = int(100_000 * scale)
    for slot in shape.random.sample(range(1, number + 1), number):
        base = BASE + slot * LIBRARY_SPAN
        if slot % 2:
            shape.map(PID, base, library.path)
        else:
            gone = library.path.with_name(f"gone-{slot // 10}.so")
            shape.made.mmap(PID, base, LIBRARY_SPAN, gone, 0, next(shape.clock))
        for stack in shape.random.choices(stacks, k=2):
            shape.sample([base + stack[0], *(BASE + at for at in stack[1:])], base=0)
    return shape


def cpus(library: Library, scale: float, number: int = 256) -> Shape:
    """500,000 samples from a thread on each CPU, stored buffer by buffer as a recorder does."""
    shape = Shape(library)
    shape.start()
    stacks = [[BASE + at for at in stack] for stack in shape.common_stacks(5000)]
    for cpu in range(number):
        shape.made.fork(PID, PID, next(shape.clock), tid=PID + 1 + cpu)
    for left in range(int(500_000 * scale), 0, -SAMPLES_IN_ROUND):
        taken = shape.random.choices(stacks, k=min(left, SAMPLES_IN_ROUND))
        records = [
            shape.encode(PID, PID + 1 + index % number, index % number, stack, b"")
            for index, stack in enumerate(taken)
        ]
        for cpu in range(number):
            shape.made.records += records[cpu::number]
        shape.made.round()
    return shape


def deep_stacks(library: Library, scale: float) -> Shape:
    """10,000 stacks 1,000 deep: one of 50 long recursions, below ten frames that vary."""
    shape = Shape(library)
    shape.start()
    trunks = [shape.stack(10) * 99 for _ in range(50)]
    for trunk in shape.random.choices(trunks, k=int(10_000 * scale)):
        shape.sample(shape.stack(10) + trunk)
    return shape


def distinct_stacks(library: Library, scale: float) -> Shape:
    """A million stacks 14 deep, of which hardly any two are alike."""
    shape = Shape(library)
    shape.start()
    for _ in range(int(1_000_000 * scale)):
        shape.sample(shape.stack(14, callees=4))
    return shape


def branch_stacks(library: Library, scale: float) -> Shape:
    """100,000 samples with 32 branches each."""
    shape = Shape(library, has_branches=True)
    shape.start()
    for _ in range(int(100_000 * scale)):
        path = shape.stack(33)
        words = [w for to, at in zip(path, path[1:]) for w in (BASE + at, BASE + to - 4, 2)]
        shape.sample(path[:1], tail=struct.pack(f"<{len(words) + 1}Q", 32, *words))
    return shape


def pipe(library: Library, scale: float) -> Shape:
    return cpus(library, scale, number=8)


def compressed(library: Library, scale: float) -> Shape:
    """As `record -z` writes: what lies between round marks is packed, in records under 64 KB."""
    shape = pipe(library, scale)
    made, zstd, most = shape.made, ctypes.CDLL("libzstd.so.1"), 60_000
    records, made.records = made.records, []
    made.features[27] = struct.pack("<5I", 0, 1, 1, 1, 1 << 20)
    packed, pending = ctypes.create_string_buffer(2 * most), bytearray()
    for record in records:
        is_round_mark = record[0] == 68
        if is_round_mark or len(pending) > most:
            size = zstd.ZSTD_compress(packed, len(packed), bytes(pending), len(pending), 1)
            made.add(83, struct.pack("<Q", size) + packed.raw[:size] + bytes(-size % 8))
            pending.clear()
        if is_round_mark:
            made.round()
        else:
            pending += record
    return shape


Maker = Callable[[Library, float], Shape]
MAKERS: list[Maker] = [
    processes,
    mappings,
    cpus,
    deep_stacks,
    distinct_stacks,
    branch_stacks,
    pipe,
    compressed,
]


def path(bench: Bench, maker: Maker, scale: float) -> Path:
    return bench.directory / f"{maker.__name__}-{scale:g}.data"


def make(bench: Bench, maker: Maker, scale: float) -> None:
    def write(destination: Path) -> None:
        made = maker(Library(bench), scale).made
        destination.write_bytes(made.as_pipe() if maker is pipe else made.as_file())

    def write_apart(destination: Path) -> None:
        """A child starts with its parent's peak memory, so the parent must stay small."""
        process = multiprocessing.Process(target=write, args=[destination])
        process.start()
        process.join()
        if process.exitcode:
            sys.exit(f"failed to make {destination}")

    bench.input(path(bench, maker, scale).name, write_apart)
