"""What a suite needs: the programs, a place for inputs, and a way to describe a comparison."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WORKLOADS = ROOT / "bench" / "workloads"
SHARED = Path(os.environ.get("PERCH_SHARED", ROOT.parent / "shared"))
PEERS = Path(os.environ.get("PERCH_PEERS", Path.home() / ".cache" / "perch-peers"))

Command = Sequence[str | Path]


class Unavailable(Exception):
    """A suite cannot run here; the message says what is missing."""


@dataclass
class Case:
    name: str
    perch: Command
    peer: Command
    required_ratio: float | None = None
    most_megabytes: int | None = None
    measures_own_cpu: bool = False  # rather than wall time; a workload's time is left out
    prepare: Callable[[], None] | None = None  # makes the input, if the case is chosen
    piped: Path | None = None  # sent to both through a pipe
    enough_ratio: float | None = None  # the peer is stopped when it has taken this much longer
    tenth: str | None = None  # an earlier case with a tenth of the input
    seconds_for_repeats: float = 3


@dataclass
class Bench:
    perch: Path
    perf: Path
    directory: Path

    def input(self, name: str, make: Callable[[Path], object]) -> Path:
        """A file or directory that `make` creates the first time it is asked for."""
        path, marker = self.directory / name, self.directory / f".{name}.made"
        if not marker.exists():
            print(f"making {name} ...", flush=True)
            make(path)
            marker.touch()
        return path

    def recording(self, name: str, options: Command, workload: Command) -> Path:
        """A recording made by perf, so that perch has no hand in its own input."""
        record: Command = [self.perf, "record", "-q", "-e", "cpu-clock", "-m", "2048", *options]
        return self.input(name, lambda path: run([*record, "-o", path, "--", *workload]))

    def compare(
        self, name: str, arguments: Command, ratio: float | None, megabytes: int | None = None
    ) -> Case:
        """The same arguments for perch and for perf."""
        return Case(name, [self.perch, *arguments], [self.perf, *arguments], ratio, megabytes)


def run(command: Command) -> None:
    subprocess.run(command, check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
