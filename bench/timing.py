"""Runs a command and measures its time and memory."""

from __future__ import annotations

import os
import select
import signal
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from bench.harness import Case, Command

MOST_RUNS = 9


@dataclass
class Timing:
    seconds: float
    own_cpu_seconds: float
    megabytes: float
    was_stopped: bool


def own_cpu_seconds(pid: int) -> float:
    """Of a process that has ended but has not been collected, without that of its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return max(int(fields[11]) + int(fields[12]), 1) / os.sysconf("SC_CLK_TCK")


def run_once(command: Command, piped: Path | None, most_seconds: float | None) -> Timing:
    start = time.perf_counter()
    nothing = subprocess.DEVNULL
    sender = subprocess.Popen(["cat", piped], stdout=subprocess.PIPE) if piped else None
    source = sender.stdout if sender else nothing
    process = subprocess.Popen(command, stdin=source, stdout=nothing, stderr=nothing)
    ended = os.pidfd_open(process.pid)
    was_stopped = not select.select([ended], [], [], most_seconds)[0]
    seconds = time.perf_counter() - start
    os.close(ended)
    cpu_seconds = own_cpu_seconds(process.pid)
    if was_stopped:
        os.kill(process.pid, signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    if sender:
        sender.kill()
        sender.communicate()
    if status and not was_stopped:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return Timing(seconds, cpu_seconds, usage.ru_maxrss / 1024, was_stopped)


def measure(case: Case, command: Command, most_seconds: float | None = None) -> Timing:
    """The median times and the peak memory of as many runs as fit in the case's time."""
    runs: list[Timing] = []
    while len(runs) < MOST_RUNS and sum(run.seconds for run in runs) < case.seconds_for_repeats:
        runs.append(run_once(command, case.piped, most_seconds))
    return Timing(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.own_cpu_seconds for run in runs),
        max(run.megabytes for run in runs),
        any(run.was_stopped for run in runs),
    )
