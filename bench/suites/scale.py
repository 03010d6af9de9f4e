"""Every command that reads samples, on recordings in extreme shapes and three sizes.

perf has no exports, so their peer is the `perf script` that other converters start from. That of
`archive` is the tar command with which `perf archive --all` packs the recording."""

from collections.abc import Iterator
from functools import partial

from bench import shapes
from bench.harness import Bench, Case, Command

SIZES = {"tiny": 0.001, "usual": 1, "tenfold": 10}
EXPORTS = ["firefox", "perfetto", "speedscope", "pprof", "folded", "svg"]
REQUIRED_RATIO = 2
ENOUGH_RATIO = 2.5


def commands(maker: shapes.Maker) -> Iterator[tuple[str, Command, Command]]:
    """A name, perch's arguments and perf's, each up to the recording's path."""
    report, hits = ["report", "--stdio", "-i"], ["buildid-list", "--with-hits", "-i"]
    alike: dict[str, Command] = {
        "report": report,
        "script": ["script", "-i"],
        "annotate": ["annotate", "--stdio", "-i"],
        "inject": ["inject", "-b", "-o", "-", "-i"],
        "buildid-list": hits,
    }
    if maker is shapes.branch_stacks:
        alike["script"] = ["script", "-F", "ip,brstacksym", "-i"]
        yield "branches", ["branches", "-i"], report
        for name in "autofdo", "bolt":
            yield name, ["export", "--format", name, "-i"], ["script", "-F", "pid,ip,brstack", "-i"]
    else:
        alike["flat report"] = ["report", "--stdio", "--no-children", "-g", "none", "-i"]
        for name in EXPORTS:
            yield name, ["export", "--format", name, "-i"], alike["script"]
    yield "html", ["report", "--html", "-", "-i"], report
    if maker is shapes.compressed:
        # perf's inject copies compressed records unread, and so finds none of their binaries.
        yield "inject", alike.pop("inject"), hits
    if maker is not shapes.pipe:
        alike["evlist"] = ["evlist", "-i"]
        alike["diff"] = ["diff"]
        yield "archive", ["archive", "-o", "-", "-i"], []
    for name, arguments in alike.items():
        yield name, arguments, arguments


def cases(bench: Bench) -> Iterator[Case]:
    for maker in shapes.MAKERS:
        for name, ours, theirs in commands(maker):
            title = f"{maker.__name__.replace('_', ' ')}: {name}"
            for size, scale in SIZES.items():
                path = shapes.path(bench, maker, scale)
                is_piped = maker is shapes.pipe
                source: Command = ["-"] if is_piped else [path] * (2 if name == "diff" else 1)
                packing: Command = ["tar", "-cjf", "-"]
                yield Case(
                    f"{title}, {size}",
                    [bench.perch, *ours, *source],
                    [bench.perf, *theirs, *source] if theirs else [*packing, *source],
                    REQUIRED_RATIO,
                    prepare=partial(shapes.make, bench, maker, scale),
                    piped=path if is_piped else None,
                    enough_ratio=ENOUGH_RATIO,
                    tenth=f"{title}, usual" if size == "tenfold" else None,
                    seconds_for_repeats=0.5,
                )
