"""Synthetic recordings of real binaries, and reading stacks back from `script`."""

import re
from dataclasses import dataclass

from harness.naming import build_id, functions, tool
from harness.perfdata import Recording

REGS_USER, STACK_USER = 1 << 12, 1 << 13
PID = 7


@dataclass
class RegisterRecording(Recording):
    register_mask: int = 0
    stack_size: int = 0

    def attr(self, event):
        plain = super().attr(event)
        return plain[:80] + self.pack("QI", self.register_mask, self.stack_size) + plain[92:]

    def registers(self, values, is_32_bit=False):
        """A sample's field, from all the registers by number."""
        kept = [value for bit, value in enumerate(values) if self.register_mask >> bit & 1]
        return self.words([1 if is_32_bit else 2, *kept])

    def stack(self, copy):
        return self.words([self.stack_size]) + copy.ljust(self.stack_size) + self.words([len(copy)])


def map_binary(recording, path, base=0):
    """Maps its code at `base` plus its own addresses."""
    pattern = r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R.E"
    for fields in re.findall(pattern, tool("readelf", "-lW", path)):
        offset, address, size = (int(field, 16) for field in fields)
        recording.mmap(PID, base + address, size, path, offset, build_id=build_id(path))


def functions_of(path):
    """Each function's addresses, by name."""
    return {name: range(at, at + size) for name, (at, size) in functions(path).items()}


def stacks_of(program, data, *options):
    """The function names of each sample's user stack, leaf first."""
    text = program("script", "-i", data, "-F", "tid,ip,sym", "--no-inline", *options)
    samples = [sample.strip("\n").splitlines()[1:] for sample in text.split("\n\n")[:-1]]
    frames = [[line.split(None, 1) for line in sample] for sample in samples]
    return [[name for at, name in sample if int(at, 16) < 1 << 63] for sample in frames]
