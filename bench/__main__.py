"""Usage: python3 -m bench [SUITE[:TEXT]...]. Exits with 1 if a case misses its target."""

from __future__ import annotations

import importlib
import os
import pkgutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass

from bench import suites
from bench.harness import PEERS, ROOT, Bench, Case, Command, Unavailable

MOST_RUNS = 9
SECONDS_FOR_REPEATS = 3


@dataclass
class Timing:
    seconds: float
    megabytes: float


def run_once(command: Command) -> Timing:
    start = time.perf_counter()
    nothing = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Timing(seconds, usage.ru_maxrss / 1024)


def measure(command: Command) -> Timing:
    """The median of as many runs as fit in a few seconds."""
    runs: list[Timing] = []
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < SECONDS_FOR_REPEATS:
        runs.append(run_once(command))
    return Timing(statistics.median(r.seconds for r in runs), max(r.megabytes for r in runs))


def compare(case: Case) -> bool:
    # perch goes first, so it is the one that meets any cold caches.
    perch, peer = measure(case.perch), measure(case.peer)
    ratio = peer.seconds / perch.seconds
    is_met = ratio >= (case.required_ratio or 0)
    is_met &= case.most_megabytes is None or perch.megabytes < case.most_megabytes
    target = f"{case.required_ratio:g}x" if case.required_ratio else "-"
    print(
        f"{case.name:<46}{perch.seconds:8.3f} s{perch.megabytes:6.0f} MB"
        f"{peer.seconds:9.3f} s{peer.megabytes:6.0f} MB{ratio:8.1f}x{target:>8}"
        f"{'' if is_met else '  MISSED'}",
        flush=True,
    )
    return is_met


def main() -> int:
    directory = ROOT / "build" / "bench"
    bench = Bench(ROOT / "build" / "perch", PEERS / "bin" / "perf", directory)
    if not bench.perf.exists():
        sys.exit(f"{bench.perf} is missing; set PERCH_PEERS to a directory whose bin/ has perf 7.3")
    directory.mkdir(parents=True, exist_ok=True)
    print(f"{'':<46}{'perch':>19}{'peer':>20}{'ratio':>9}{'target':>8}")
    results = []
    for choice in sys.argv[1:] or [suite.name for suite in pkgutil.iter_modules(suites.__path__)]:
        name, _, text = choice.partition(":")
        try:
            cases = importlib.import_module(f"bench.suites.{name}").cases(bench)
            results += [compare(case) for case in cases if text in case.name]
        except Unavailable as reason:
            print(f"{name}: skipped: {reason}")
    return not all(results)


sys.exit(main())
