"""What recording costs: its start and end, and the recorder's own processor time."""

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
