"""Branch stacks and PGO, on the large emulated trace."""

from collections.abc import Iterator

from bench.harness import Bench, Case, Command, Unavailable, run
from bench.suites.trace import GENERATOR, emulated, reading

TO_STACKS = "--itrace=i200il64"


def cases(bench: Bench) -> Iterator[Case]:
    if not GENERATOR.exists():
        raise Unavailable(f"{GENERATOR} is missing")
    large = emulated(bench, "etm-large", "large")
    inject: Command = ["--buildid-dir", large / "buildid", "inject", "-i", large / "perf.data"]
    stacks = bench.input(
        "branch-stacks.data",
        lambda path: run([bench.perf, *inject, TO_STACKS, "--strip", "-o", path]),
    )
    source: Command = ["-i", stacks, "--symfs", large / "symfs"]
    yield bench.compare("branch stacks: report -b", ["report", "--stdio", "-b", *source], 10)
    yield bench.compare("branch stacks: script", ["script", "-F", "ip,brstack", *source], 10)

    # The peer is only perf's part of the job: the text that perf2bolt then has to parse.
    yield Case(
        "trace to BOLT profile",
        [bench.perch, "export", "--format", "bolt", *reading(large)],
        [bench.perf, "script", TO_STACKS, "-F", "pid,ip,brstack", *reading(large)],
        50,
    )
