"""What binutils say about a binary, and synthetic recordings of it."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from harness.naming import build_id, tool
from harness.perfdata import BRANCH_STACK, USUAL_FIELDS, Event, Recording
from harness.programs import PROGRAMS, require_tool

PID = 7
ANY_BRANCH = 8


@dataclass
class Binary:
    path: Path
    triple: str = "x86_64-linux-gnu"

    def tool(self, name, *arguments):
        return tool(require_tool(f"{self.triple}-{name}"), *arguments, self.path)

    @cached_property
    def symbols(self):
        """Addresses by name, without the Thumb bit."""
        mask = ~1 if self.triple.startswith("arm") else ~0
        rows = (line.split() for line in self.tool("nm", "--defined-only").splitlines())
        return {name: int(address, 16) & mask for address, _, name in rows}

    def __getitem__(self, name):
        return self.symbols[name]

    def recording(self, events=None, shift=0):
        """A recording in which process PID has mapped the code, `shift` above its addresses."""
        made = Recording(events or [Event()], arch=self.triple.split("-")[0])
        made.comm(PID, self.path.name, is_exec=True)
        segments = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R.E", self.tool("readelf", "-lW"))
        for offset, address, size in ([int(n, 16) for n in row] for row in segments):
            made.mmap(PID, address + shift, size, self.path, offset, build_id=build_id(self.path))
        return made

    def write_samples(self, path, addresses):
        made = self.recording()
        for address in addresses:
            made.sample(PID, address)
        return made.write(path)


def branch_event(types=ANY_BRANCH):
    return Event("cycles", type=0, fields=USUAL_FIELDS | BRANCH_STACK, branch_types=types)


def branch(source, target, *, mispredicted=False, cycles=0, saved_type=0):
    return source, target, (1 if mispredicted else 2) | cycles << 4 | saved_type << 20


def assemble(source, output, triple, *flags):
    command = [require_tool(f"{triple}-gcc"), "-nostdlib", "-g", "-Wl,--build-id"]
    tool(*command, source, "-o", output, *flags)
    return Binary(output, triple)


def dispatch_program(directory, *flags):
    """Its labels are known to the test, but gone from the file so as not to pass for functions."""
    source = PROGRAMS / "annotate" / "dispatch.S"
    binary = assemble(source, directory / "dispatch", "x86_64-linux-gnu", *flags)
    labels = binary.symbols.keys() - {"_start", "helper"}
    binary.tool("objcopy", *(f"--strip-symbol={label}" for label in labels))
    return binary
