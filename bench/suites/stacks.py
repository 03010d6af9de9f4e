"""script with DWARF unwinding and inlined functions, also on Rust and on a very large binary."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bench import recordings
from bench.harness import ROOT, WORKLOADS, Bench, Case, Command, Unavailable, run

COPIES = 100


def rust(bench: Bench) -> Path:
    if not shutil.which("rustc"):
        raise Unavailable("rustc is not installed")
    source = ROOT / "tests" / "programs" / "inlines.rs"
    program = bench.input("tally", lambda path: run(["rustc", "-O", "-g", source, "-o", path]))
    return bench.recording("rust.data", ["--call-graph", "dwarf", "-F", "2000"], [program, "30000"])


def link_large_program(path: Path) -> None:
    """Links one compiled unit many times over, which takes seconds rather than an hour."""
    unit, main = path.with_name("large-unit.o"), path.with_name("large-main.o")
    compiler: Command = ["g++", "-O2", "-g", "-fno-gnu-unique", "-c", WORKLOADS / "large_unit.cc"]
    run([*compiler, "-o", unit])
    run([*compiler, "-DMAIN", "-o", main])
    # With local symbols and no section groups, the linker keeps every copy.
    run(["objcopy", "--remove-section=.group", "--keep-global-symbol=none", unit])
    run(["g++", main, *[unit] * COPIES, "-o", path])


def large_cpp(bench: Bench) -> Path:
    """Samples in every unit of a binary with over 100 MB of debug information."""
    program = bench.input("large", link_large_program)
    return bench.recording("large.data", ["--call-graph", "dwarf", "-F", "1000"], [program])


def cases(bench: Bench) -> Iterator[Case]:
    dwarf, chains = recordings.python_dwarf(bench), recordings.python(bench)
    yield bench.compare("script, DWARF stacks", ["script", "-i", dwarf], 15, megabytes=500)
    yield bench.compare("script, frame pointers and inlines", ["script", "-i", chains], 20)
    yield bench.compare("script, large C++ binary", ["script", "-i", large_cpp(bench)], None)
    yield bench.compare("script, Rust", ["script", "-i", rust(bench)], None)
