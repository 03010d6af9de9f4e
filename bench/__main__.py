"""Usage: python3 -m bench [SUITE[:PATTERN]...]. Exits with 1 if a case misses its target."""

from __future__ import annotations

import importlib
import pkgutil
import re
import sys

from bench import suites
from bench.harness import PEERS, ROOT, Bench, Case, Unavailable
from bench.timing import Timing, measure

INSTANT_SECONDS = 0.05  # nobody waits for two programs that both end within this time
MOST_GROWTH = 15  # for ten times the input; the rest allows for noise and for processor caches

timings: dict[str, Timing] = {}
peer_timings: dict[str, Timing] = {}


def measure_peer(case: Case, our_seconds: float) -> Timing:
    """A peer that may be stopped is not run again while an earlier run of it tells enough."""
    if not case.enough_ratio:
        return measure(case, case.peer)
    key = f"{case.peer} {case.piped}"
    known = peer_timings.get(key)
    if not known or known.was_stopped and known.seconds < our_seconds * (case.required_ratio or 0):
        known = peer_timings[key] = measure(
            case, case.peer, max(our_seconds * case.enough_ratio, 0.5)
        )
    return known


def compare(case: Case) -> bool:
    if case.prepare:
        case.prepare()
    # perch goes first, so it is the one that meets any cold caches.
    ours = timings[case.name] = measure(case, case.perch)
    peer = measure_peer(case, ours.seconds)
    seconds, peer_seconds = (
        timing.own_cpu_seconds if case.measures_own_cpu else timing.seconds
        for timing in (ours, peer)
    )
    ratio = peer_seconds / seconds
    is_met = ratio >= (case.required_ratio or 0) or max(seconds, peer_seconds) < INSTANT_SECONDS
    is_met &= case.most_megabytes is None or ours.megabytes < case.most_megabytes
    target = f"{case.required_ratio:g}x" if case.required_ratio else "-"
    notes = "  peer stopped" if peer.was_stopped else ""
    if tenth := timings.get(case.tenth or ""):
        growth = ours.seconds / tenth.seconds, ours.megabytes / tenth.megabytes
        is_met &= max(growth) <= MOST_GROWTH
        notes += "  time grew {:.1f}x, memory {:.1f}x".format(*growth)
    print(
        f"{case.name:<54}{seconds:8.3f} s{ours.megabytes:6.0f} MB"
        f"{peer_seconds:9.3f} s{peer.megabytes:6.0f} MB{ratio:8.1f}x{target:>8}"
        f"{notes}{'' if is_met else '  MISSED'}",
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
    usual = [suite.name for suite in pkgutil.iter_modules(suites.__path__) if suite.name != "scale"]
    for choice in sys.argv[1:] or usual:
        name, _, pattern = choice.partition(":")
        try:
            cases = importlib.import_module(f"bench.suites.{name}").cases(bench)
            results += [compare(case) for case in cases if re.search(pattern, case.name)]
        except Unavailable as reason:
            print(f"{name}: skipped: {reason}")
    return not all(results)


sys.exit(main())
