"""Recordings of made-up stacks. Their functions are a kernel's, named by a kallsyms file."""

import json
import random

from harness import perfdata
from harness.perfdata import CALLCHAIN, KERNEL, USUAL_FIELDS, Event, Recording

KERNEL_START = 0xFFFFFFFF81000000
FUNCTION_SIZE = 0x100
FUNCTIONS = "_text main parse eval emit lex alloc copy _etext".split()
COMMS = {10: "first", 20: "second"}


def address(frame):
    """Of "name" or "name+offset"."""
    name, _, offset = frame.partition("+")
    return KERNEL_START + FUNCTIONS.index(name) * FUNCTION_SIZE + int(offset or 16)


class Profile:
    def __init__(self, directory, events=None):
        self.directory = directory
        self.recording = Recording(events or [Event(fields=USUAL_FIELDS | CALLCHAIN)])
        size = FUNCTION_SIZE * len(FUNCTIONS)
        self.recording.mmap(
            -1, KERNEL_START, size, "[kernel.kallsyms]_text", offset=KERNEL_START, mode=KERNEL
        )
        for pid, comm in COMMS.items():
            self.recording.comm(pid, comm)
        self.time = 0

    def add(self, stack, period=1, pid=10, **more):
        """`stack` is "outermost;...;leaf"."""
        frames = [address(frame) for frame in reversed(stack.split(";"))]
        self.time += 1000
        more = {"chain": [perfdata.CONTEXT_KERNEL, *frames], "mode": KERNEL, **more}
        self.recording.sample(pid, frames[0], self.time, period=period, **more)

    def add_random(self, seed, count):
        """Returns the samples as (pid, frames from the outermost, period)."""
        rng, samples = random.Random(seed), []
        for _ in range(count):
            frames = rng.choices(FUNCTIONS[1:-1], (20, 9, 5, 3, 2, 1, 1), k=rng.randint(1, 6))
            samples.append((rng.choice(list(COMMS)), frames, rng.randrange(1, 10**7)))
            self.add(";".join(frames), samples[-1][2], samples[-1][0], cpu=rng.randrange(2))
        return samples

    def arguments(self):
        """Writes the files, and returns the options that name them."""
        kallsyms = self.directory / "kallsyms"
        kallsyms.write_text("".join(f"{address(name + '+0'):x} T {name}\n" for name in FUNCTIONS))
        return ["-i", self.recording.write(self.directory / "perf.data"), "--kallsyms", kallsyms]

    def report(self, program, *options):
        return program("report", "--stdio", *self.arguments(), *options)

    def lines(self, program, *options):
        """Those that are neither comments nor blank, with single spaces."""
        lines = self.report(program, *options).splitlines()
        return [" ".join(line.split()) for line in lines if line.strip() and line[0] != "#"]

    def tables(self, program, *options):
        return json.loads(self.report(program, "--json", *options))["tables"]
