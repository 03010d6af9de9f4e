"""report and script on frame-pointer recordings."""

from collections.abc import Iterator

from bench import recordings
from bench.harness import Bench, Case


def cases(bench: Bench) -> Iterator[Case]:
    cpp, python, build = recordings.cpp(bench), recordings.python(bench), recordings.build(bench)
    report = ["report", "--stdio", "--no-inline"]
    yield bench.compare("flat report, C++", [*report, "--no-children", "-g", "none", "-i", cpp], 10)
    yield bench.compare("report, Python", [*report, "-i", python], 30, megabytes=300)
    yield bench.compare("report, 1,500 processes", [*report, "-i", build], 10)
    yield bench.compare("script, C++", ["script", "--no-inline", "-i", cpp], 10)
