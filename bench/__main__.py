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
from pathlib import Path

from bench import suites
from bench.harness import PEERS, ROOT, Bench, Case, Command, Unavailable

MOST_RUNS = 9
SECONDS_FOR_REPEATS = 3


@dataclass
class Timing:
    seconds: float
    own_cpu_seconds: float
    megabytes: float


def own_cpu_seconds(pid: int) -> float:
    """Of a process that has ended but has not been collected, without that of its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return max(int(fields[11]) + int(fields[12]), 1) / os.sysconf("SC_CLK_TCK")


def run_once(command: Command) -> Timing:
    start = time.perf_counter()
    nothing = subprocess.DEVNULL
    process = subprocess.Popen(command, stdin=nothing, stdout=nothing, stderr=nothing)
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds = time.perf_counter() - start
    cpu_seconds = own_cpu_seconds(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Timing(seconds, cpu_seconds, usage.ru_maxrss / 1024)


def measure(command: Command, own_cpu: bool) -> tuple[float, float]:
    """The median time and the peak memory of as many runs as fit in a few seconds."""
    runs: list[Timing] = []
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < SECONDS_FOR_REPEATS:
        runs.append(run_once(command))
    seconds = statistics.median(run.own_cpu_seconds if own_cpu else run.seconds for run in runs)
    return seconds, max(run.megabytes for run in runs)


def compare(case: Case) -> bool:
    # perch goes first, so it is the one that meets any cold caches.
    seconds, megabytes = measure(case.perch, case.measures_own_cpu)
    peer_seconds, peer_megabytes = measure(case.peer, case.measures_own_cpu)
    ratio = peer_seconds / seconds
    is_met = ratio >= (case.required_ratio or 0)
    is_met &= case.most_megabytes is None or megabytes < case.most_megabytes
    target = f"{case.required_ratio:g}x" if case.required_ratio else "-"
    print(
        f"{case.name:<54}{seconds:8.3f} s{megabytes:6.0f} MB"
        f"{peer_seconds:9.3f} s{peer_megabytes:6.0f} MB{ratio:8.1f}x{target:>8}"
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
    print(f"{'':<54}{'perch':>19}{'peer':>20}{'ratio':>9}{'target':>8}")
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
