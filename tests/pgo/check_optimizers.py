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
CLANG += ["-fdebug-info-for-profiling", "-Wl,--emit-relocs"]


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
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

    def calls_to(self, function):
        """By the generator's own record of what ran."""
        symbols = run("aarch64-linux-gnu-nm", self.program)
        address = re.search(rf"(?m)^0*(\w+) [tT] {function}$", symbols)[1]
        lines = (self.directory / "branches.txt").read_text().splitlines()
        return sum(row[2].endswith("call") and row[4] == address for row in map(str.split, lines))


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    """The generator's workload, built by clang with what the optimizers need."""
    generator = runpy.run_path(str(require(GENERATOR / "make-etm-recording")))
    require(LLVM / "clang")
    programs = generator["PROGRAMS"]
    programs["work64"] = programs["work64"]._replace(compiler=tuple(CLANG))
    directory = tmp_path_factory.mktemp("traced")
    generator["make"](replace(generator["SCENARIOS"]["a64"], gap_period=0), directory)
    return Traced(directory)


def output_of(program):
    return run(require_tool("qemu-aarch64"), program, "2")


def assert_clang_uses(profile, traced, tmp_path):
    calls = traced.calls_to("compare_ints")
    assert calls > 1000
    assert re.search(rf"(?m)^compare_ints:\d+:{calls}$", profile.read_text())
    command = [*CLANG, f"-fprofile-sample-use={profile}", "-static", "workload.c"]
    remarks = run(*command, "-Rpass-analysis=sample-profile", "-o", tmp_path / "new", cwd=GENERATOR)
    assert len(re.findall(r"Applied [1-9]\d* samples", remarks)) > 50
    assert output_of(tmp_path / "new") == output_of(traced.program)


def test_create_llvm_prof(perch, traced, tmp_path):
    perch("export", *traced.input, "--format", "autofdo", "--binary", traced.program, "-o", "counts")
    tool = [require_tool("create_llvm_prof"), "--profiler=text", f"--binary={traced.program}"]
    run(*tool, "--profile=counts", "--format=text", "--out=profile", cwd=tmp_path)
    assert_clang_uses(tmp_path / "profile", traced, tmp_path)


def test_llvm_profgen(perch, traced, tmp_path):
    perch("export", *traced.input, "--format", "llvm-profgen", "-o", "counts")
    tool = [LLVM / "llvm-profgen", f"--binary={traced.program}", "--format=text"]
    run(*tool, "--unsymbolized-profile=counts", "--output=profile", cwd=tmp_path)
    assert_clang_uses(tmp_path / "profile", traced, tmp_path)


def test_bolt(perch, traced, tmp_path):
    perch("export", *traced.input, "--format", "bolt", "-o", "counts")
    log = run(LLVM / "perf2bolt", "--pa", "-p", "counts", "-o", "fdata", traced.program, cwd=tmp_path)
    mismatching = re.search(r"mismatching disassembled function contents: \d+ \(([\d.]+)%", log)
    assert float(mismatching[1]) < 0.5, log
    entries = Counter()
    for row in map(str.split, (tmp_path / "fdata").read_text().splitlines()):
        if row[5] == "0":
            entries[row[4].partition("/")[0]] += int(row[7])
    assert entries["compare_ints"] == traced.calls_to("compare_ints")

    command = [LLVM / "llvm-bolt", traced.program, "--data=fdata", "--reorder-blocks=ext-tsp"]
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
