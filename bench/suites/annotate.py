"""annotate on the Python recording. perf takes minutes over the second case."""

from collections.abc import Iterator

from bench import recordings
from bench.harness import Bench, Case, Command


def cases(bench: Bench) -> Iterator[Case]:
    annotate: Command = ["annotate", "--stdio", "-i", recordings.python(bench)]
    yield bench.compare("annotate, one function", [*annotate, "-s", "_PyEval_EvalFrameDefault"], 3)
    yield bench.compare("annotate, all functions", annotate, 100)
