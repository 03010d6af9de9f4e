"""Builds small perf.data files whose right reading is known, in either byte order."""

import struct
from dataclasses import dataclass, field

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK = (
    1 << bit for bit in range(12)
)
IDENTIFIER = 1 << 16
USUAL_FIELDS = IDENTIFIER | IP | TID | TIME | CPU | PERIOD

KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_DEFERRED = (2**64 - n for n in (128, 512, 640))
MMAP, COMM, SAMPLE_ID_ALL, DEFER_CALLCHAIN = 8, 9, 18, 38  # bits among an attr's flags
SWITCH, SWITCH_OUT, PREEMPTED = 14, 1 << 13, 1 << 14
READ_ID, READ_GROUP = 4, 8


def padded(text, alignment=8):
    data = (text if isinstance(text, bytes) else str(text).encode()) + b"\0"
    return data + bytes(-len(data) % alignment)


@dataclass
class Event:
    """Several events in one recording must all have IDENTIFIER among their fields."""

    name: str = "cpu-clock"
    type: int = 1
    config: int = 0
    fields: int = USUAL_FIELDS
    read_format: int = 0
    branch_types: int = 0
    flags: tuple = (MMAP, COMM, SAMPLE_ID_ALL)
    attr_size: int = 128


@dataclass
class Recording:
    """Add records in the order in which they are to be stored, then write the file."""

    events: list = field(default_factory=lambda: [Event()])
    order: str = "<"
    arch: str = "x86_64"
    hostname: str = "test-host"
    os_release: str = "6.1.0-test"
    records: list = field(default_factory=list)
    features: dict = field(default_factory=dict)

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return self.pack(f"{len(values)}Q", *values)

    def event_id(self, event):
        return 100 + event

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.pack("IHH", kind, misc, 8 + len(body)) + body)

    def add_with_origin(self, kind, body, misc, pid, tid, time, cpu=0):
        event = self.events[0]
        identity = self.pack("Q", self.event_id(0))
        parts = [(TID, self.pack("ii", pid, tid)), (TIME, self.pack("Q", time)), (ID, identity)]
        parts += [(CPU, self.pack("II", cpu, 0)), (IDENTIFIER, identity)]
        trailer = b"".join(data for bit, data in parts if event.fields & bit)
        self.add(kind, body + (trailer if SAMPLE_ID_ALL in event.flags else b""), misc)

    def comm(self, pid, name, time=0, tid=None, is_exec=False):
        body = self.pack("ii", pid, tid or pid) + padded(name)
        self.add_with_origin(3, body, is_exec << 13, pid, tid or pid, time)

    def fork(self, pid, parent, time, tid=None, parent_tid=None, kind=7):
        body = self.pack("iiiiQ", pid, parent, tid or pid, parent_tid or parent, time)
        self.add_with_origin(kind, body, 0, parent, parent_tid or parent, time)

    def exit(self, pid, time, tid=None):
        self.fork(pid, pid, time, tid, tid, kind=4)

    def mmap(self, pid, start, size, path, offset=0, time=0, build_id=None, mode=USER):
        identity = bytes([len(build_id), 0, 0, 0]) + build_id if build_id else b""
        body = self.pack("iiQQQ", pid, pid, start, size, offset) + identity.ljust(24, b"\0")
        body += self.pack("II", 5, 2) + padded(path)
        self.add_with_origin(10, body, mode | bool(build_id) << 14, pid, pid, time)

    def deferred_chain(self, pid, cookie, addresses, time):
        body = self.words([cookie, len(addresses), *addresses])
        self.add_with_origin(22, body, USER, pid, pid, time)

    def round(self):
        self.add(68)

    def sample(self, pid, ip, time=1, *, tid=None, period=1, event=0, cpu=0, mode=USER, **more):
        """`more`: addr; chain, with its markers; counters, one for each event of a group;
        branches, as (from, to, flags); tail, the bytes of any later fields."""
        identity = self.pack("Q", self.event_id(event))
        chain, counters, branches = (more.get(key, ()) for key in ("chain", "counters", "branches"))
        read = [word for i, value in enumerate(counters) for word in (value, self.event_id(i))]
        parts = [
            (IDENTIFIER, identity),
            (IP, self.pack("Q", ip)),
            (TID, self.pack("ii", pid, tid or pid)),
            (TIME, self.pack("Q", time)),
            (ADDR, self.pack("Q", more.get("addr", 0))),
            (ID, identity),
            (CPU, self.pack("II", cpu, 0)),
            (PERIOD, self.pack("Q", period)),
            (READ, self.words([len(counters), *read])),
            (CALLCHAIN, self.words([len(chain), *chain])),
            (BRANCH_STACK, self.words([len(branches), *(w for entry in branches for w in entry)])),
        ]
        body = b"".join(data for bit, data in parts if self.events[event].fields & bit)
        self.add(9, body + more.get("tail", b""), mode)

    def attr(self, event):
        flags = sum(1 << (63 - bit if self.order == ">" else bit) for bit in event.flags)
        head = self.pack("II", event.type, event.attr_size)
        head += self.words([event.config, 1, event.fields, event.read_format, flags])
        head += self.words([0, 0, 0, event.branch_types])
        return head.ljust(event.attr_size, b"\0")[: event.attr_size]

    def text(self, text):
        return self.pack("I", len(padded(text, 64))) + padded(text, 64)

    def all_features(self):
        names = self.pack("II", len(self.events), self.events[0].attr_size)
        names += b"".join(
            self.attr(event) + self.pack("I", 1) + self.text(event.name) + self.words([identity])
            for identity, event in enumerate(self.events, self.event_id(0))
        )
        texts = {3: self.hostname, 4: self.os_release, 6: self.arch}
        usual = {bit: self.text(text) for bit, text in texts.items()}
        usual.update({7: self.pack("II", 4, 4), 12: names})
        return dict(sorted({**usual, **self.features}.items()))

    def magic(self):
        return self.pack("Q", int.from_bytes(b"PERFILE2", "little"))

    def as_pipe(self):
        head = Recording(order=self.order)
        for index, event in enumerate(self.events):
            head.add(64, self.attr(event) + self.pack("Q", self.event_id(index)))
        for bit, data in self.all_features().items():
            head.add(80, self.pack("Q", bit) + data)
        return self.magic() + self.pack("Q", 16) + b"".join(head.records + self.records)

    def as_file(self, word_bits=64):
        ids = self.words([self.event_id(index) for index in range(len(self.events))])
        attrs = b"".join(
            self.attr(event) + self.words([104 + 8 * index, 8])
            for index, event in enumerate(self.events)
        )
        data, features = b"".join(self.records), self.all_features()
        data_at = 104 + len(ids) + len(attrs)
        table, at = b"", data_at + len(data) + 16 * len(features)
        for body in features.values():
            table += self.words([at, len(body)])
            at += len(body)
        bits = sum(1 << bit for bit in features)
        bitmap = b"".join(
            self.pack("Q" if word_bits == 64 else "I", bits >> low & 2**word_bits - 1)
            for low in range(0, 256, word_bits)
        )
        sizes = [104, len(attrs) // len(self.events), 104 + len(ids), len(attrs), data_at]
        header = self.magic() + self.words([*sizes, len(data), 0, 0]) + bitmap
        return header + ids + attrs + data + table + b"".join(features.values())

    def write(self, path):
        path.write_bytes(self.as_file())
        return path
