"""report with inlined functions and source lines."""

import subprocess

import pytest

from harness.perfdata import CONTEXT_USER
from harness.profiles import Profile
from harness.programs import PROGRAMS, compile_program, require_tool

SOURCE = "inlined_marks.c"
LOAD_ADDRESS = 0x10000
BUILD_ID = bytes(range(20))


def line_of(mark):
    lines = (PROGRAMS / SOURCE).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if f"MARK({mark})" in line)


@pytest.fixture
def marks(tmp_path):
    """In a position-independent program, a code address is also its file offset."""
    flags = ["-g", "-O0", "-fPIE", "-pie", f"-Wl,--build-id=0x{BUILD_ID.hex()}"]
    program = compile_program(SOURCE, tmp_path / "marks", *flags)
    listing = subprocess.check_output([require_tool("nm"), "--defined-only", program], text=True)
    offsets = {name: int(value, 16) for value, _, name in map(str.split, listing.splitlines())}
    subprocess.run([require_tool("objcopy"), "-w", "--strip-symbol=in_*", program], check=True)
    profile = Profile(tmp_path)
    profile.recording.mmap(10, LOAD_ADDRESS, 0x100000, program, build_id=BUILD_ID)
    for mark, period in (("in_inner", 50), ("in_outer", 30), ("in_main", 20)):
        ip = LOAD_ADDRESS + offsets[mark]
        profile.recording.sample(10, ip, period=period, chain=[CONTEXT_USER, ip])
    return profile


def test_inlined_functions_are_frames_and_rows(perch, marks):
    assert marks.lines(perch, "-s", "sym", "-g", "none") == [
        "100.00% 100.00% [.] main",
        "80.00% 0.00% [.] outer (inlined)",
        "50.00% 0.00% [.] inner (inlined)",
    ]
    folded = marks.lines(perch, "-s", "sym", "-g", "folded", "--no-children")
    assert folded[1] == "50.00% inner (inlined);outer (inlined);main"
    assert marks.lines(perch, "-s", "sym", "-g", "none", "--no-inline") == [
        "100.00% 100.00% [.] main"
    ]


def test_a_sample_belongs_to_its_innermost_line(perch, marks):
    options = ["--no-children", "-g", "none"]
    assert marks.lines(perch, *options, "-s", "srcline") == [
        f"{share}.00% {SOURCE}:{line_of(mark)}"
        for mark, share in (("in_inner", 50), ("in_outer", 30), ("in_main", 20))
    ]
    whole = marks.lines(perch, *options, "-s", "srcfile", "--full-source-path")
    assert whole == [f"100.00% {PROGRAMS / SOURCE}"]


def test_call_graphs_show_lines(perch, marks):
    folded = marks.lines(perch, "-s", "sym", "-g", "folded,srcline", "--no-children")
    call = line_of("in_main") - 1
    assert f"30.00% outer {SOURCE}:{line_of('in_outer')} (inlined);main {SOURCE}:{call}" in folded
