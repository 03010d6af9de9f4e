"""The sampled recordings that several suites share."""

from pathlib import Path

from bench.harness import WORKLOADS, Bench, Command, run


def python_at_work(seconds: int) -> Command:
    return ["/usr/bin/python3", WORKLOADS / "interpreter.py", str(seconds)]


def python(bench: Bench) -> Path:
    """About 500,000 samples."""
    return bench.recording("python.data", ["-g", "-F", "25000"], python_at_work(20))


def python_dwarf(bench: Bench) -> Path:
    """About 24,000 samples with stack copies."""
    options = ["--call-graph", "dwarf", "-F", "4000"]
    return bench.recording("python-dwarf.data", options, python_at_work(6))


def cpp(bench: Bench) -> Path:
    """About 750,000 samples with deep stacks of long names."""
    flags = ["-O1", "-fno-inline", "-fno-omit-frame-pointer", "-g", "-pthread"]
    program = bench.input(
        "templates", lambda path: run(["g++", *flags, WORKLOADS / "templates.cc", "-o", path])
    )
    return bench.recording("cpp.data", ["-g", "-F", "25000"], [program, "30"])


def build(bench: Bench) -> Path:
    """About 1,500 short processes: the compiler's driver, cc1 and as, 500 times."""
    workload: Command = [WORKLOADS / "build", "500", bench.directory / "objects"]
    return bench.recording("build.data", ["-g", "-F", "12000"], workload)
