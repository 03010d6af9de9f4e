"""Stacks against the true call graph of tests/programs/call_graph.c."""

import json
import re
import struct
import subprocess
from dataclasses import dataclass

import pytest

from harness.naming import tool
from harness.perfdata import BRANCH_STACK, CALLCHAIN, CONTEXT_USER, USUAL_FIELDS, Event, Recording
from harness.programs import PROGRAMS, SHARED, compile_program, require, require_tool
from harness.stacks import (
    PID,
    REGS_USER,
    STACK_USER,
    RegisterRecording,
    functions_of,
    map_binary,
    stacks_of,
)

LIBRARY = "library"
CALLS = {
    LIBRARY: {LIBRARY, "main", "compare", "on_signal"},
    "main": {LIBRARY, "run"},
    "run": {LIBRARY, "recurse", "sort", "grow_stack", "align_stack", "keep_floats", "tail_call"}
    | {"leaf", "use_library", "read_clock", "send_signal"},
    "recurse": {"recurse", "leaf"},
    "leaf": set(),
    **dict.fromkeys(["compare", "keep_floats", "tail_call", "on_signal"], {"leaf"}),
    **dict.fromkeys(["grow_stack", "align_stack"], {"leaf", LIBRARY}),
    **dict.fromkeys(["sort", "use_library", "read_clock", "send_signal"], {LIBRARY}),
}
SAMPLES, STACK_COPY_SIZE = 300, 8192
NO_TABLES = ("-fno-asynchronous-unwind-tables", "-fno-unwind-tables")


def is_true(stack):
    names = [name if name in CALLS else LIBRARY for name in stack]
    # i386's position-independent code calls a helper from anywhere.
    names = names[bool(stack) and "get_pc_thunk" in stack[0] :]
    return all(callee in CALLS[caller] for callee, caller in zip(names, names[1:]))


def assert_whole(stacks, share=0.97):
    assert [stack for stack in stacks if not is_true(stack)] == []
    cut = [stack for stack in stacks if "main" not in stack]
    assert stacks and len(cut) <= len(stacks) * (1 - share), cut


@dataclass
class Target:
    compiler: str
    emulator: str
    kernel: str
    register_mask: int
    pc: int
    is_32_bit: bool = False
    order: str = "<"


X86_64 = Target("x86_64-linux-gnu-gcc", "qemu-x86_64", "x86_64", 0xFF0FFF, 8)
I386 = Target("x86_64-linux-gnu-gcc", "qemu-i386", "x86_64", 0xFF0FFF, 8, True)
ARM64 = Target("aarch64-linux-gnu-gcc", "qemu-aarch64", "aarch64", 2**33 - 1, 32)
ARM = Target("arm-linux-gnueabihf-gcc", "qemu-arm", "armv7l", 2**16 - 1, 15, True)
RISCV = Target("riscv64-linux-gnu-gcc", "qemu-riscv64", "riscv64", 2**32 - 1, 0)
S390 = Target("s390x-linux-gnu-gcc", "qemu-s390x", "s390x", 2**34 - 1, 33, order=">")
POWERPC = Target("powerpc64le-linux-gnu-gcc", "qemu-ppc64le", "ppc64le", 2**43 - 1, 32)


class Snapshots:
    """The samples that the program takes of itself under an emulator."""

    def __init__(self, directory, target, *flags):
        self.target, self.data = target, directory / "perf.data"
        self.binary = compile_program(
            "call_graph.c",
            directory / "program",
            "-O2",
            "-static",
            *flags,
            compiler=target.compiler,
        )
        log = directory / "samples"
        subprocess.run([require_tool(target.emulator), self.binary, str(SAMPLES), log], check=True)
        layout = struct.Struct(f"{target.order}64QQ{STACK_COPY_SIZE}s")
        self.samples = [(s[:64], s[65][: s[64]]) for s in layout.iter_unpack(log.read_bytes())]

    def recording(self, fields, register_mask, stack_size=STACK_COPY_SIZE):
        recording = RegisterRecording(
            [Event(fields=USUAL_FIELDS | CALLCHAIN | REGS_USER | fields)],
            self.target.order,
            self.target.kernel,
            register_mask=register_mask,
            stack_size=stack_size,
        )
        map_binary(recording, self.binary)
        return recording

    def with_stack_copies(self, change=lambda stack: stack, size=STACK_COPY_SIZE):
        recording = self.recording(STACK_USER, self.target.register_mask, size)
        for registers, stack in self.samples:
            tail = recording.registers(registers, self.target.is_32_bit)
            recording.sample(
                PID, registers[self.target.pc], tail=tail + recording.stack(change(stack))
            )
        return recording.write(self.data)


BUILDS = {
    "x86-64": (X86_64,),
    "x86-64-debug-frame": (X86_64, "-g", "-gz", *NO_TABLES),
    "i386": (I386, "-m32"),
    "arm64": (ARM64,),
    "arm64-signed": (ARM64, "-mbranch-protection=pac-ret+leaf"),
    "arm64-no-tables": (ARM64, *NO_TABLES, "-fomit-frame-pointer"),
    "a32-exidx": (ARM, "-marm", "-funwind-tables"),
    "t32-exidx": (ARM, "-mthumb", "-funwind-tables"),
    "t32-debug-frame": (ARM, "-mthumb", "-g"),
    "a32-no-tables": (ARM, "-marm"),
    "t32-no-tables": (ARM, "-mthumb"),
    "t32-unoptimized": (ARM, "-mthumb", "-O0"),
    "riscv": (RISCV, "-fasynchronous-unwind-tables"),
    "riscv-no-tables": (RISCV, *NO_TABLES),
    "s390x": (S390,),
    "ppc64": (POWERPC,),
}


@pytest.fixture(scope="module")
def snapshots(tmp_path_factory):
    made = {}

    def get(name):
        if name not in made:
            made[name] = Snapshots(tmp_path_factory.mktemp(name), *BUILDS[name])
        return made[name]

    return get


@pytest.mark.parametrize("name", BUILDS)
def test_stacks_are_true_and_whole(perch, snapshots, name):
    assert_whole(stacks_of(perch, snapshots(name).with_stack_copies()))


@pytest.mark.parametrize("name", ["x86-64", "t32-no-tables", "riscv-no-tables"])
def test_a_short_copy_cuts_stacks_and_says_so(perch, snapshots, name):
    whole = stacks_of(perch, snapshots(name).with_stack_copies())
    data = snapshots(name).with_stack_copies(lambda stack: stack[:40], size=40)
    for cut, stack in zip(stacks_of(perch, data), whole, strict=True):
        assert cut and cut == stack[: len(cut)]
    assert "stack copy is too small" in perch("report", "--quality", "-i", data)


def test_a_larger_copy_is_not_advised_when_the_kernel_stopped_copying(perch, snapshots):
    data = snapshots("x86-64").with_stack_copies(lambda stack: stack[:40])
    quality = perch("report", "--quality", "-i", data)
    assert "not in memory" in quality and "too small" not in quality


@pytest.mark.parametrize("name", ["x86-64", "t32-exidx"])
def test_tables_are_found_without_section_headers(perch, tmp_path, name):
    taken = Snapshots(tmp_path, *BUILDS[name], "-Wl,--eh-frame-hdr")
    data = taken.with_stack_copies()
    tool(taken.target.compiler.replace("gcc", "strip"), taken.binary)
    with_headers = perch("script", "-i", data, "-F", "ip").split("\n\n")
    contents = bytearray(taken.binary.read_bytes())
    offset, counts = (32, 48) if taken.target.is_32_bit else (40, 60)  # e_shoff and e_shnum
    contents[offset : offset + 4] = contents[counts : counts + 4] = bytes(4)
    taken.binary.write_bytes(contents)
    without = perch("script", "-i", data, "-F", "ip").split("\n\n")
    # Nothing marks the PLT any more, so stacks may end in its stubs.
    same = [a for a, b in zip(with_headers, without, strict=True) if a == b and len(a.split()) > 2]
    assert len(same) > 0.7 * SAMPLES


@pytest.mark.parametrize("name", ["x86-64", "arm64-no-tables", "t32-no-tables", "s390x"])
def test_a_stack_of_rubbish_adds_no_frames(perch, snapshots, name):
    data = snapshots(name).with_stack_copies(lambda stack: b"\xa5" * len(stack))
    assert all(len(stack) <= 2 and is_true(stack) for stack in stacks_of(perch, data))


def test_x86_code_without_tables_is_walked_by_its_frame_pointers(perch, tmp_path):
    flags = [*NO_TABLES, "-O0"]
    assert_whole(stacks_of(perch, Snapshots(tmp_path, X86_64, *flags).with_stack_copies()), 0.8)


def test_a_missing_binary_is_given_as_the_reason(perch, tmp_path):
    taken = Snapshots(tmp_path, X86_64)
    data = taken.with_stack_copies()
    taken.binary.unlink()
    assert {len(stack) for stack in stacks_of(perch, data)} == {1}
    assert "unwind data was not found" in perch("report", "--quality", "-i", data)


def walk_frame_records(registers, stack):
    """As an arm64 kernel does."""
    chain, record = [CONTEXT_USER, registers[32]], registers[29]
    while 0 <= record - registers[31] <= len(stack) - 16:
        record, return_address = struct.unpack_from("<QQ", stack, record - registers[31])
        chain.append(return_address & 2**48 - 1)
    return chain


@pytest.mark.parametrize("name", ["arm64", "arm64-signed"])
def test_the_link_register_gives_a_leafs_caller(perch, snapshots, name):
    recording = snapshots(name).recording(0, 1 << 30)
    for registers, stack in snapshots(name).samples:
        chain = walk_frame_records(registers, stack)
        recording.sample(PID, registers[32], chain=chain, tail=recording.registers(registers))
    stacks = stacks_of(perch, recording.write(perch.home / "chains.data"))
    assert stacks == stacks_of(perch, snapshots(name).with_stack_copies())


def test_branch_records_give_a_call_stack(perch, snapshots):
    binary = snapshots("x86-64").binary
    at = {
        name: addresses[4] for name, addresses in functions_of(binary).items() if len(addresses) > 4
    }
    call_stack_mode = 1 << 11
    fields = USUAL_FIELDS | CALLCHAIN | BRANCH_STACK
    recording = Recording([Event(fields=fields, branch_types=call_stack_mode)])
    map_binary(recording, binary)
    calls = [(at["run"], at["tail_call"], 0), (at["main"], at["run"], 0)]
    recording.sample(PID, at["leaf"], chain=[CONTEXT_USER, at["leaf"], 1], branches=calls)
    assert stacks_of(perch, recording.write(perch.home / "lbr.data")) == [["leaf", "run", "main"]]


@pytest.mark.parametrize(
    "functions, reason", [(["leaf", "recurse"], True), (["main", "__libc_start_call_main"], False)]
)
def test_a_chain_that_ends_early_is_noticed(perch, snapshots, functions, reason):
    binary = snapshots("x86-64").binary
    chain = [functions_of(binary)[name][4] for name in functions]
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    map_binary(recording, binary)
    recording.sample(PID, chain[0], chain=[CONTEXT_USER, *chain, 1])
    quality = perch("report", "--quality", "-i", recording.write(perch.home / "fp.data"))
    assert ("no frame pointers" in quality) == reason


@pytest.mark.parametrize("flags", [(), ("-m32",), ("-fuse-ld=lld",)], ids=["64", "32", "lld"])
def test_recorded_stacks_cross_signals_the_vdso_and_stubs(perch, can_record, tmp_path, flags):
    if flags and tool("uname", "-m") != "x86_64\n":
        pytest.skip("needs an x86-64 host")
    program = compile_program("call_graph.c", tmp_path / "program", "-O2", *flags)
    options = ["-e", "cpu-clock", "-c", "200000", "--call-graph", "dwarf,16384"]
    perch("record", *options, "-o", "perf.data", program, 4000)
    stacks = [stack for stack in stacks_of(perch, "perf.data") if set(stack) & set(CALLS)]
    assert_whole(stacks)
    for function in ("on_signal", "read_clock", "use_library", "compare"):
        assert any(function in stack[1:] and "main" in stack for stack in stacks), function


def record_stacks(perch, *command):
    perch("record", "-e", "cpu-clock", "-c", "500000", "--call-graph", "dwarf", *command)
    return stacks_of(perch, "perf.data")


def test_alternate_stacks_and_coroutines(perch, can_record, tmp_path):
    program = compile_program("other_stacks.c", tmp_path / "program", "-O2", "-static")
    stacks = [stack for stack in record_stacks(perch, program) if stack[:1] == ["spin"]]
    assert {stack[1] for stack in stacks} == {"handler", "coroutine"}
    for stack in stacks:
        assert stack[1] == "handler" or re.fullmatch("__start_?context", " ".join(stack[2:]))
    quality = json.loads(perch("report", "--quality", "--json"))
    cuts = {cut["reason"]: cut["count"] for cut in quality["stacks"]["cut"]}
    assert cuts["not_copied"] >= sum(stack[1] == "handler" for stack in stacks)


def test_x32_code_is_unwound(perch, can_record, tmp_path):
    if tool("uname", "-m") != "x86_64\n":
        pytest.skip("needs an x86-64 host")
    program = compile_program("call_graph.c", tmp_path / "x32", "-O2", "-mx32", "-static")
    runner = compile_program("run_x32.c", tmp_path / "run", "-pie", "-fPIE")
    start, depth = functions_of(program)["recurse"][0], 21
    stacks = record_stacks(perch, runner, program, f"{start:x}", depth)
    in_leaf = {tuple(stack[: depth + 2]) for stack in stacks if stack[:1] == ["leaf"]}
    assert in_leaf == {("leaf", *["recurse"] * (depth + 1))}


@pytest.mark.first_build_only
def test_go_with_and_without_its_debug_frame(perch, can_record, tmp_path):
    go = [require_tool("go"), "build", "-o", tmp_path / "program"]
    for flags in [], ["-ldflags=-w"]:
        subprocess.run([*go, *flags, PROGRAMS / "inlines.go"], check=True)
        perch("record", "-e", "cpu-clock", "--call-graph", "dwarf", "-o", "perf.data", "./program")
        stacks = stacks_of(perch, "perf.data")
        found = [tuple(stack[:3]) for stack in stacks if stack[:1] == ["main.outer"]]
        assert found.count(("main.outer", "main.main", "runtime.main")) > 0.9 * len(found)


def test_recordings_from_other_architectures(perch, cross):
    grades = tool(require(SHARED / "tools" / "check-stacks"), perch.path, cross)
    # The kernel walked the frame-pointer chains; these are perf's counts of right ones.
    by_perf = {
        "arm64 64": 736,
        "arm64 32": 394,
        "armhf 32": 853,
        "riscv64 64": 178,
        "s390x 64": 314,
    }
    rows = [line.split() for line in grades.splitlines() if "pipe" not in line]
    assert len(rows) == 2 * len(by_perf)
    for machine, kind, bits, right, total in rows:
        # In 13 of arm64's 110 samples a signal frame fills the rest of the 4 KB stack copy.
        share = 0.95 if bits == "64" and machine != "arm64" else 0.85
        assert int(right) >= (by_perf[f"{machine} {bits}"] if kind == "fp" else share * int(total))
