"""What recording and counting cost: their start and end, and the recorder's own processor time."""

from collections.abc import Iterator
from dataclasses import replace

from bench import recordings
from bench.harness import Bench, Case, Command


def cases(bench: Bench) -> Iterator[Case]:
    record: Command = ["record", "-q", "-o", bench.directory / "overhead.data"]
    work: Command = ["--", *recordings.python_at_work(20)]
    yield bench.compare("record true", [*record, "true"], 20)
    for name, options, ratio in (
        ("20 kHz, -g", ["-F", "20000", "-g"], 2),
        ("4 kHz, DWARF", ["-F", "4000", "--call-graph", "dwarf"], 1.5),
    ):
        case = bench.compare(f"recorder's CPU time, {name}", [*record, *options, *work], ratio)
        yield replace(case, measures_own_cpu=True)
    launches: Command = ["--", "sh", "-c", "for n in $(seq 10000); do /bin/true; done"]
    case = bench.compare("recorder's CPU time, 10,000 processes", [*record, "-g", *launches], 2)
    yield replace(case, measures_own_cpu=True)
    yield bench.compare("stat true", ["stat", "true"], 2)
    yield bench.compare("list", ["list"], 2)
