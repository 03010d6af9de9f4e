"""From an emulated AArch64 trace to optimized programs, with the real tools. See tools/test-pgo."""

import os
import re
import runpy
import subprocess
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from harness.programs import SHARED, require, require_tool

GENERATOR = SHARED / "tools" / "etm"
LLVM = Path("/usr/lib/llvm-19/bin")
CLANG = [str(LLVM / "clang"), "--target=aarch64-linux-gnu", "-O2", "-gdwarf-4"]
CLANG += ["-fdebug-info-for-profiling"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@dataclass
class Traced:
    directory: Path

    @property
    def program(self):
        return self.directory / "symfs" / "bin" / "work64"

    @property
    def input(self):
        return ["-i", self.directory / "perf.data", "--symfs", self.directory / "symfs"]

    def bounds(self, function):
        symbols = run("aarch64-linux-gnu-nm", "-S", self.program)
        start, size = (
            int(n, 16) for n in re.search(rf"(\w+) (\w+) . {function}\n", symbols).groups()
        )
        return range(start, start + size)

    def truth(self, name):
        """The generator's own record of what ran."""
        return [line.split() for line in (self.directory / name).read_text().splitlines()]

    def calls_to(self, function):
        address = f"{self.bounds(function).start:x}"
        return sum(r[2].endswith("call") and r[4] == address for r in self.truth("branches.txt"))

    def not_taken_in(self, function):
        """By offset, for the conditional branches that were both taken and not."""
        bounds = self.bounds(function)
        ran = Counter(int(row[1], 16) for row in self.truth("instructions.txt"))
        rows = (row for row in self.truth("branches.txt") if row[2] == "conditional_jump")
        taken = Counter(int(row[3], 16) for row in rows)
        return {
            a - bounds.start: ran[a] - n for a, n in taken.items() if a in bounds and ran[a] > n
        }


def trace_workload(directory, *flags):
    """The generator's workload, built by clang with what the optimizers need."""
    generator = runpy.run_path(str(require(GENERATOR / "make-etm-recording")))
    require(LLVM / "clang")
    programs = generator["PROGRAMS"]
    programs["work64"] = programs["work64"]._replace(compiler=(*CLANG, *flags))
    generator["make"](replace(generator["SCENARIOS"]["a64"], gap_period=0), directory)
    Traced(directory).program.chmod(0o755)
    return Traced(directory)


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    return trace_workload(tmp_path_factory.mktemp("traced"))


def output_of(program):
    return run(require_tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu", program, "1", "2")


def assert_clang_uses(profile, traced, tmp_path):
    calls = traced.calls_to("compare_ints")
    assert calls > 1000
    shown = run(LLVM / "llvm-profdata", "show", "--sample", "--function=compare_ints", profile)
    assert re.search(rf"compare_ints: \d+, {calls},", shown), shown
    command = [*CLANG, f"-fprofile-sample-use={profile}", "-static", "workload.c"]
    remarks = run(*command, "-Rpass-analysis=sample-profile", "-o", tmp_path / "new", cwd=GENERATOR)
    assert len(re.findall(r"Applied [1-9]\d* samples", remarks)) > 50
    assert output_of(tmp_path / "new") == output_of(traced.program)


def test_create_llvm_prof(perch, tmp_path):
    # Debian's AutoFDO 0.19 garbles the names of inlined functions.
    traced = trace_workload(tmp_path / "traced", "-gno-inline-line-tables")
    perch(
        "export", *traced.input, "--format", "autofdo", "--binary", traced.program, "-o", "counts"
    )
    tool = [require_tool("create_llvm_prof"), "--profiler=text", f"--binary={traced.program}"]
    run(*tool, "--profile=counts", "--out=profile", cwd=tmp_path)
    assert_clang_uses(tmp_path / "profile", traced, tmp_path)


def test_llvm_profgen(perch, traced, tmp_path):
    perch("export", *traced.input, "--format", "llvm-profgen", "-o", "counts")
    tool = [LLVM / "llvm-profgen", f"--binary={traced.program}", "--format=text"]
    run(*tool, "--unsymbolized-profile=counts", "--output=profile", cwd=tmp_path)
    assert_clang_uses(tmp_path / "profile", traced, tmp_path)


def test_bolt(perch, traced, tmp_path):
    perch("export", *traced.input, "--format", "bolt", "-o", "counts")
    run(LLVM / "perf2bolt", "--pa", "-p", "counts", "-o", "fdata", traced.program, cwd=tmp_path)
    rows = [line.split() for line in (tmp_path / "fdata").read_text().splitlines()]
    entries = [int(row[7]) for row in rows if row[4].startswith("compare_ints") and row[5] == "0"]
    assert sum(entries) == traced.calls_to("compare_ints")
    inside = [row for row in rows if row[1] == row[4] and row[1].startswith("_int_malloc")]
    fell_through = {int(r[2], 16): int(r[7]) for r in inside if int(r[5], 16) == int(r[2], 16) + 4}
    expected = traced.not_taken_in("_int_malloc")
    assert len(expected) > 10
    assert {offset: fell_through.get(offset) for offset in expected} == expected

    # BOLT 19 breaks a static glibc even without a profile, so it gets the same code linked anew.
    run(*CLANG, "-no-pie", "-Wl,--emit-relocs", "workload.c", "-o", tmp_path / "old", cwd=GENERATOR)
    command = [LLVM / "llvm-bolt", "old", "--data=fdata", "--reorder-blocks=ext-tsp"]
    assert "basic block reordering modified layout" in run(*command, "-o", "new", cwd=tmp_path)
    assert output_of(tmp_path / "new") == output_of(traced.program)


@pytest.mark.parametrize("tool", ["llvm-profgen", "perf2bolt"])
def test_perch_stands_in_for_perf(perch, perf, traced, tmp_path, tool):
    cache = ["--buildid-dir", traced.directory / "buildid"]
    inject = ["inject", "-i", traced.directory / "perf.data", "--itrace=i200il64", "--strip"]
    perf(*cache, *inject, "-o", "stacks.data")
    command = {
        "llvm-profgen": [f"--binary={traced.program}", "--perfdata=stacks.data", "--format=text"],
        "perf2bolt": ["-p", "stacks.data", traced.program],
    }[tool]

    def profile_through(program, name):
        directory = tmp_path / name
        directory.mkdir()
        (directory / "perf").symlink_to(program.path)
        environment = program.environment(PATH=f"{directory}:{os.environ['PATH']}")
        run(LLVM / tool, *command, "-o", directory / "profile", cwd=tmp_path, env=environment)
        return sorted((directory / "profile").read_text().splitlines())

    with_perch = profile_through(perch, "perch")
    assert any("compare_ints" in line for line in with_perch)
    assert with_perch == profile_through(perf, "reference")
