"""Traces through compiled code: libraries, the kernel, modules and 32-bit units; cycle counts."""

import re

import pytest

from harness import coresight
from harness.binaries import assemble
from harness.coresight import NOT_TAKEN, SYNC, TAKEN, TracedRecording, frames, go_to, rows, start
from harness.naming import build_id, map_kernel
from harness.perfdata import KERNEL
from harness.programs import PROGRAMS

LIBRARY, TEXT, MODULE = 0xFFFF9A000000, 0xFFFF800008000000, 0xFFFF800001000000
NOP, CALL_SPIN, RET = 0xD503201F, 0x94000002, 0xD65F03C0


def build_code(path, *flags):
    return assemble(PROGRAMS / "coresight" / "a64.S", path, "aarch64-linux-gnu", *flags)


def call_and_return(address, level=0):
    """_start calls spin, which returns at once; then _start returns."""
    return start(address, level=level) + 3 * TAKEN + go_to(address + 8) + TAKEN


def names(perch, *options):
    result = perch.run("script", "--itrace=i1i", "-F", "ip,sym", *options)
    return [line[1] for line in rows(result.stdout)], result.stderr


WHOLE_CALL = ["_start"] * 2 + ["spin"] * 3 + ["_start"]


def traced(data, *binaries):
    recording = TracedRecording()
    for binary, base in binaries:
        recording.mmap(1, base, 0x10000, binary.path, time=1, build_id=build_id(binary.path))
    recording.fragment(frames(0x10, SYNC + data), time=10)
    return recording


def test_a_library_is_followed_wherever_it_is_mapped(perch, tmp_path):
    library = build_code(tmp_path / "libspin.so", "-shared")
    bases = LIBRARY, LIBRARY + 0x30000
    data = b"".join(call_and_return(base + library["_start"]) for base in bases)
    traced(data, *((library, base) for base in bases)).write(tmp_path / "perf.data")
    assert names(perch) == (2 * WHOLE_CALL, "")


def test_a_kernel_that_was_moved(perch, tmp_path):
    image = build_code(tmp_path / "image", "-static", f"-Wl,-Ttext={TEXT:#x},--defsym=_text=_start")
    recording = traced(call_and_return(TEXT + 0x200000, level=1))
    map_kernel(recording, TEXT + 0x200000, build_id(image.path))
    recording.write(tmp_path / "perf.data")
    assert names(perch, "--vmlinux", image.path) == (WHOLE_CALL, "")


def test_a_modules_file_does_not_say_where_its_calls_go(perch, tmp_path):
    module = build_code(tmp_path / "spin.ko", "-r")
    recording = traced(call_and_return(MODULE, level=1))
    map_kernel(recording, TEXT)
    recording.mmap(-1, MODULE, 0x1000, module.path, build_id=build_id(module.path), mode=KERNEL)
    recording.write(tmp_path / "perf.data")
    found, messages = names(perch)
    assert found == ["_start"] * 3 and "not what ran" in messages and "--kcore" in messages


@pytest.mark.parametrize("address, owner", [(TEXT, ""), (MODULE, "\t[spin]")])
def test_kcore_has_the_code_as_it_ran(perch, tmp_path, address, owner):
    saved = tmp_path / "perf.data" / "kcore_dir"
    saved.mkdir(parents=True)
    recording = traced(call_and_return(address, level=1))
    map_kernel(recording, TEXT)
    recording.mmap(-1, MODULE, 0x1000, "/lib/modules/spin.ko", mode=KERNEL)
    recording.write(saved.parent / "data")
    symbols = f"{TEXT:x} T _text\n" * bool(owner)
    symbols += f"{address:x} T _start{owner}\n{address + 12:x} T spin{owner}\n"
    (saved / "kallsyms").write_text(symbols)
    coresight.write_core(saved / "kcore", address, [NOP, CALL_SPIN, RET, NOP, 0x54000020, RET])
    assert names(perch) == (WHOLE_CALL, "")


ALIGN_32 = bytes(5) + b"\x80"


@pytest.mark.parametrize(
    "idr, packets",
    [
        (0x411CF312, b"\x08\x00\x01\x40\x00\x21\x88"),
        (0x410CF250, b"\x08\x21\x00\x01\x40\x00\x90"),
    ],
    ids=["ptm", "etm3"],
)
def test_32_bit_trace_units(perch, tmp_path, idr, packets):
    coresight.write_elf(tmp_path / "program", [0xE320F000, 0xEAFFFFFD])
    recording = TracedRecording(magic=coresight.ETM3, idr=idr)
    recording.mmap(1, 0x400000, 0x1000, "/program", time=1)
    recording.fragment(frames(0x10, ALIGN_32 + packets, filler=0x66), time=10)
    recording.write(tmp_path / "perf.data")
    lines = rows(perch("script", "--symfs", tmp_path, "--itrace=i1i", "-F", "tid,ip"))
    assert lines == [["1", "400100"], ["1", "400104"]] * 2
    assert re.search("I_?SYNC", perch("script", "-D"))


@pytest.fixture
def timed_loop(tmp_path):
    """Ten rounds of 3 and then 5 cycles, after a first count that covers the time before."""
    library = build_code(tmp_path / "libspin.so", "-shared")
    round_ = NOT_TAKEN + coresight.cycles(3) + TAKEN + coresight.cycles(5)
    data = start(LIBRARY + library["_start"]) + TAKEN + coresight.cycles(100) + 10 * round_
    traced(data, (library, LIBRARY)).write(tmp_path / "perf.data")


def test_cycles_reach_branch_stacks(perch, timed_loop):
    (line,) = rows(perch("script", "--itrace=i42il", "-F", "brstack"))
    assert [entry.split("/")[5] for entry in line] == ["8"] * 9 + ["0"]
    table = rows(perch("report", "--stdio", "--itrace=i42il", "--total-cycles"))
    assert table[0][:4] == ["100.00%", "72", "100.00%", "8"]


def test_cycles_reach_annotate(perch, timed_loop):
    lines = perch("annotate", "--stdio", "spin").splitlines()
    ratios = [line.split(":")[0].split()[-1] for line in lines if "↓" in line or "↑" in line]
    assert ratios == [f"{2 / 3:.2f}", f"{2 / 5:.2f}"]
