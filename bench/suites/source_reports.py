"""report with unwinding, inlined functions and source lines."""

from collections.abc import Iterator

from bench import recordings
from bench.harness import Bench, Case


def cases(bench: Bench) -> Iterator[Case]:
    report = ["report", "--stdio"]
    by_line = [*report, "--no-children", "-g", "none", "--sort", "srcline"]
    unwound = recordings.python_dwarf(bench)
    yield bench.compare("report, DWARF stacks", [*report, "-i", unwound], 20)
    yield bench.compare("report by source line", [*by_line, "-i", recordings.python(bench)], 3)
