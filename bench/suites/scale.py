"""Every command that reads samples, on recordings in extreme shapes and three sizes.

perf has no exports, so their peer is the `perf script` that other converters start from."""

from collections.abc import Iterator
from functools import partial

from bench import shapes
from bench.harness import Bench, Case, Command

SIZES = {"tiny": 0.001, "usual": 1, "tenfold": 10}
EXPORTS = ["folded", "svg", "pprof", "firefox", "speedscope", "perfetto"]
REQUIRED_RATIO = 2
ENOUGH_RATIO = 3


def commands(bench: Bench, maker: shapes.Maker) -> Iterator[tuple[str, Command, Command]]:
    """A name, perch's arguments and perf's."""
    output = bench.directory / "scale.out"
    report = ["report", "--stdio"]
    alike: dict[str, Command] = {
        "report": report,
        "script": ["script"],
        "annotate": ["annotate", "--stdio"],
        "inject": ["inject", "-b", "-o", output],
        "buildid-list": ["buildid-list", "--with-hits"],
    }
    if maker is shapes.branch_stacks:
        alike["script"] = ["script", "-F", "ip,brstacksym"]
        yield "branches", ["branches"], report
        for name in "autofdo", "bolt":
            yield name, ["export", "--format", name], ["script", "-F", "pid,ip,brstack"]
    else:
        alike["flat report"] = [*report, "--no-children", "-g", "none"]
        for name in EXPORTS:
            yield name, ["export", "--format", name], ["script"]
    yield "html", ["report", "--html", output], report
    if maker is not shapes.pipe:
        alike["diff"] = ["diff"]
        alike["evlist"] = ["evlist"]
        yield "archive", ["archive", "-o", output], alike["buildid-list"]
    for name, arguments in alike.items():
        yield name, arguments, arguments


def cases(bench: Bench) -> Iterator[Case]:
    for maker in shapes.MAKERS:
        for name, ours, theirs in commands(bench, maker):
            title = f"{maker.__name__.replace('_', ' ')}: {name}"
            for size, scale in SIZES.items():
                path = shapes.path(bench, maker, scale)
                is_piped = maker is shapes.pipe
                source: Command = (
                    [path] * 2 if name == "diff" else ["-i", "-" if is_piped else path]
                )
                yield Case(
                    f"{title}, {size}",
                    [bench.perch, *ours, *source],
                    [bench.perf, *theirs, *source],
                    REQUIRED_RATIO,
                    prepare=partial(shapes.make, bench, maker, scale),
                    piped=path if is_piped else None,
                    enough_ratio=ENOUGH_RATIO,
                    tenth=f"{title}, usual" if size == "tenfold" else None,
                    seconds_for_repeats=0.5,
                )
