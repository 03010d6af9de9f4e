"""Decoding CoreSight trace: emulated recordings, and one captured from hardware."""

from collections.abc import Iterator
from pathlib import Path

from bench.harness import PEERS, SHARED, Bench, Case, Command, Unavailable, run

GENERATOR = SHARED / "tools" / "etm" / "make-etm-recording"


def emulated(bench: Bench, name: str, scenario: str, *options: str) -> Path:
    return bench.input(name, lambda path: run([GENERATOR, scenario, path, *options]))


def reading(directory: Path) -> Command:
    return ["-i", directory / "perf.data", "--symfs", directory / "symfs"]


def cases(bench: Bench) -> Iterator[Case]:
    if not GENERATOR.exists():
        raise Unavailable(f"{GENERATOR} is not installed")
    large = emulated(bench, "etm-large", "large")
    report: Command = ["report", "--stdio", "--itrace=i1000i"]
    inject: Command = ["--buildid-dir", large / "buildid", "inject", "-i", large / "perf.data"]
    to_branch_stacks: Command = ["--itrace=i100000il64", "--strip", "-o", large / "injected.data"]
    yield bench.compare("trace: report, every 1000th", [*report, *reading(large)], 50)
    yield bench.compare("trace: inject branch stacks", [*inject, *to_branch_stacks], 50)
    yield bench.compare(
        "trace: script, all branches", ["script", "--itrace=b", *reading(large)], 20
    )

    many_cpus = emulated(bench, "etm-smp", "smp", "--scale", "20")
    yield bench.compare(
        "trace: report, 4 CPUs with timestamps", [*report, *reading(many_cpus)], None
    )

    tenfold = emulated(bench, "etm-tenfold", "large", "--repeat", "10")
    yield bench.compare("trace: report, 170 MB", [*report, *reading(tenfold)], None, megabytes=300)

    # perf reads no snapshots, so the peer is OpenCSD's own tool with its printing turned off.
    captured = PEERS / "snapshots" / "bugfix-exact-match"
    if captured.exists():
        lister: Command = [PEERS / "bin" / "trc_pkt_lister", "-decode_only", "-profile"]
        yield Case(
            "trace: hardware capture, against OpenCSD",
            [bench.perch, *report, "-i", captured],
            [*lister, "-logfilename", bench.directory / "lister.log", "-ss_dir", captured],
        )
