"""Takes a little-endian perf.data file apart, to check what was written without perch's reader."""

import struct
from dataclasses import dataclass

MMAP2, COMM, SAMPLE, AUX, ITRACE_START, LOST_SAMPLES = 10, 3, 9, 11, 12, 13
AUXTRACE_INFO, AUXTRACE = 70, 71
ATTR_FIELDS = (
    "type size config period fields read_format flags wakeup bp_type config1 config2 "
    "branch_types user_registers stack_size clock"
).split()


@dataclass
class Record:
    type: int
    misc: int
    body: bytes
    payload: bytes

    def words(self):
        return list(struct.unpack(f"<{len(self.body) // 8}Q", self.body))

    def encode(self):
        return struct.pack("<IHH", self.type, self.misc, 8 + len(self.body)) + self.body


class Recorded:
    def __init__(self, path):
        data = path.read_bytes()
        view = memoryview(data)
        magic, _, step, at, size, data_at, data_size = struct.unpack_from("<8s6Q", data)
        assert magic == b"PERFILE2"
        self.attrs = [
            dict(zip(ATTR_FIELDS, struct.unpack_from("<II5QII4QIi", data, offset)))
            for offset in range(at, at + size, step)
        ]
        self.records, at, end = [], data_at, data_at + data_size
        while at < end:
            kind, misc, size = struct.unpack_from("<IHH", data, at)
            more = struct.unpack_from("<Q", data, at + 8)[0] if kind == AUXTRACE else 0
            body, payload = bytes(view[at + 8 :][: size - 8]), bytes(view[at + size :][:more])
            self.records.append(Record(kind, misc, body, payload))
            at += size + more
        assert at == end
        bits = int.from_bytes(data[72:104], "little")
        self.features = {}
        for index, bit in enumerate(bit for bit in range(256) if bits >> bit & 1):
            offset, size = struct.unpack_from("<QQ", data, end + 16 * index)
            assert offset + size <= len(data)
            self.features[bit] = data[offset:][:size]

    def of_type(self, kind):
        return [record for record in self.records if record.type == kind]
