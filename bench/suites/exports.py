"""export against samply and against the perf script that other converters start from."""

from collections.abc import Iterator

from bench import recordings
from bench.harness import PEERS, Bench, Case, Command, Unavailable


def cases(bench: Bench) -> Iterator[Case]:
    chains, dwarf = recordings.python(bench), recordings.python_dwarf(bench)
    folded: Command = [bench.perch, "export", "--format", "folded", "-i", chains]
    yield Case("export folded; perf script", folded, [bench.perf, "script", "-i", chains], 20)

    samply, output = PEERS / "bin" / "samply", bench.directory / "firefox.json"
    if not samply.exists():
        raise Unavailable(f"{samply} is not installed")
    for stacks, path in (("frame pointers", chains), ("DWARF stacks", dwarf)):
        ours: Command = [bench.perch, "export", "--format", "firefox", "-o", output, "-i", path]
        theirs: Command = [samply, "import", "--save-only", "--unstable-presymbolicate"]
        theirs = [*theirs, "-o", output, path]
        yield Case(f"export firefox, {stacks}; samply", [*ours, "--no-inline"], theirs, 2)
        yield Case(f"export firefox, {stacks} and inlines; samply", ours, theirs)
