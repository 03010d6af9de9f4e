"""Inputs at and past the limits of docs/limits.md, under a cap on memory and processor time."""

import gzip
import json
import os
import re
import resource
import struct
import subprocess

import pytest

from harness import coresight, stacks
from harness.binaries import assemble
from harness.naming import BASE, PID, name_samples
from harness.perfdata import (
    CALLCHAIN,
    CONTEXT_DEFERRED,
    CONTEXT_KERNEL,
    CONTEXT_USER,
    DEFER_CALLCHAIN,
    KERNEL,
    RAW,
    SAMPLE_ID_ALL,
    USUAL_FIELDS,
    Event,
    Recording,
)
from harness.programs import require_tool

# Sanitizers reserve far more address space than the cap allows.
pytestmark = pytest.mark.first_build_only


@pytest.fixture
def capped(build):
    if b"san_init" in (build / "perch").read_bytes():
        pytest.skip("a sanitizer cannot run under a cap on memory")

    def apply():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (10, 10))

    return {"preexec_fn": apply, "env": {"MALLOC_ARENA_MAX": "1"}}


@pytest.fixture
def run(perch, capped):
    """Runs a command on a recording, and returns its output and its messages."""

    def run(recording, *command, status=0):
        source = (
            recording.write(perch.home / "in") if isinstance(recording, Recording) else recording
        )
        result = perch.run(*command, "-i", source, "--jobs=2", **capped)
        assert result.returncode == status, result.stderr
        return result.stdout, result.stderr

    return run


def test_events(run):
    made = Recording([Event()] * 16384)
    made.sample(PID, 1, event=16383)
    assert run(made, "script", "-F", "ip")[0].split() == ["1"]
    assert "100.00%" in run(made, "report")[0]
    made.events.append(Event())
    assert "more than 16384 events" in run(made, "report", status=1)[1]


def test_cpus(run):
    made = Recording(features={7: struct.pack("<II", 2**32 - 1, 2**32 - 1), 13: bytes(64)})
    for cpu in 65535, 2**31 - 1:
        made.sample(PID, 1, cpu=cpu)
    assert "2147483647" in run(made, "report", "-s", "cpu", "--header", "-I")[0]
    assert len(run(made, "script", "-C", "65535")[0].splitlines()) == 1
    assert "65535" in run(made, "script", "-C", "0-4000000000", status=1)[1]


def test_stack_depth(run):
    made = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    for leaf in 1, 2:
        made.sample(PID, leaf, chain=[CONTEXT_USER, leaf, *range(0x1000, 0x1000 + 8100)])
    assert len(run(made, "script", "-F", "ip")[0].split()) == 2 * 8101
    for command in ["report", "--no-children", "-s", "comm"], ["report", "--html", "page"]:
        assert "2 distinct stacks have more than 4096 frames" in run(made, *command)[1]
    folded, messages = run(made, "export", "--format", "folded", "-o-")
    assert {line.count(";") for line in folded.splitlines()} == {4096} and "4096" in messages


def x86_program(directory, code):
    (directory / "program.s").write_text(".globl _start\n.type _start, @function\n" + code)
    return assemble(directory / "program.s", directory / "program", "x86_64-linux-gnu")


def copied_stack(binary, depth):
    """A sample in a function that has called itself `depth` times."""
    event = Event(fields=USUAL_FIELDS | CALLCHAIN | stacks.REGS_USER | stacks.STACK_USER)
    made = stacks.RegisterRecording([event], register_mask=0x1C0, stack_size=depth * 8)
    stacks.map_binary(made, binary.path)
    ip = binary["again"] + 5
    registers = made.registers([0] * 7 + [0x7000_0000, ip])
    made.sample(stacks.PID, ip, tail=registers + made.stack(made.words([ip] * depth)))
    return made


RECURSIVE = """_start: nop
.type again, @function
again: .cfi_startproc
{}
call again
ret
.cfi_endproc
.size again, . - again
"""


def test_unwound_stack_depth(run, tmp_path):
    made = copied_stack(x86_program(tmp_path, RECURSIVE.format("")), 8100)
    assert len(run(made, "script", "-F", "ip")[0].split()) == 8101
    messages = run(made, "inject", "--convert-callchain", "-o", "out")[1]
    assert "1 stacks are cut to their innermost 2048 frames" in messages
    assert len(run(tmp_path / "out", "script", "-F", "ip")[0].split()) == 2048


@pytest.mark.parametrize(
    "operations", [[0x2F, 0xFD, 0xFF], [0x77, 8] * 33], ids=["endless", "too-many-values"]
)
def test_unwind_expression(run, tmp_path, operations):
    rule = f".cfi_escape 0xf, {len(operations)}, {', '.join(map(str, operations))}"
    made = copied_stack(x86_program(tmp_path, RECURSIVE.format(rule)), 4)
    (cut,) = json.loads(run(made, "report", "--json")[0])["quality"]["stacks"]["cut"]
    assert cut["reason"] == "no_unwind_data"


def test_a_deferred_chain_that_never_comes(run):
    event = Event(fields=USUAL_FIELDS | CALLCHAIN, flags=(SAMPLE_ID_ALL, DEFER_CALLCHAIN))
    made = Recording([event])
    made.sample(PID, 1, mode=KERNEL, chain=[CONTEXT_KERNEL, 1, CONTEXT_DEFERRED, 77])
    assert "100.0% of stacks are cut short: their deferred" in run(made, "report")[1]


def test_depth_of_inlining(run, tmp_path):
    abbreviations = (
        "1,0x11,1,0x11,1,0x12,0xb,0,0, 2,0x2e,1,3,8,0x11,1,0x12,0xb,0,0,"
        "3,0x1d,1,3,8,0x11,1,0x12,0xb,0,0, 0"
    )
    code = ".quad _start\n.byte 1\n"
    binary = x86_program(
        tmp_path,
        f"_start: nop\n.size _start, 1\n.section .debug_abbrev\n.byte {abbreviations}\n"
        ".section .debug_line\n.byte 0\n.section .debug_info\n.long 2f - 1f\n1: .short 4\n"
        f'.long 0\n.byte 8, 1\n{code}.byte 2\n.asciz "_start"\n{code}'
        f'.rept 1100\n.byte 3\n.asciz "inner"\n{code}.endr\n.skip 1102\n2:\n',
    )
    made = binary.recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    made.sample(stacks.PID, binary["_start"], chain=[CONTEXT_USER, binary["_start"]])
    text, messages = run(made, "script", "-F", "ip,sym")
    assert text.count("inner") == 1024 and "inlined more than 1024 deep" in messages


def test_nested_and_huge_symbols(run, tmp_path):
    def function(name, start, size):
        return f".type {name}, @function\n.set {name}, _start + {start}\n.size {name}, {size}\n"

    nested = "".join(function(f"f{depth}", depth, 200 - 2 * depth) for depth in range(1, 70))
    huge = function("huge", 300, 2**32 + 1)
    binary = x86_program(tmp_path, f"_start: .skip 400\n.size _start, 1\n{nested}{huge}")
    places = [binary["_start"] + offset for offset in (100, 194, 195, 399)]
    text = run(binary.write_samples(tmp_path / "perf.data", places), "script", "-F", "ip,sym")[0]
    assert text.split()[1::2] == ["f69", "f5", "[unknown]", "huge"]


def test_program_headers(run, tmp_path):
    coresight.write_core(tmp_path / "program", 0, [])
    data = (tmp_path / "program").read_bytes()
    (tmp_path / "program").write_bytes(data[:56] + b"\1\x10" + data[58:] + data[64:] * 4096)
    made = Recording(arch="aarch64")
    made.mmap(PID, BASE, 0x1000, "/program")
    made.sample(PID, BASE)
    assert "more than 4096 program headers" in run(made, "report", "--symfs=.")[1]


@pytest.mark.parametrize(
    "value, fields, message",
    [
        ("(" * 240 + "REC->n" + ")" * 240, "is 7", ""),
        ("(" * 9000 + "REC->n" + ")" * 9000, "[FAILED TO PARSE] n=7", ""),
        ("REC->n" + "+0" * 24000, "is 7", ""),
        ("REC->n" + "+0" * 25000, "", "larger than 48 KiB"),
    ],
    ids=["nested", "too-nested", "long", "too-long"],
)
def test_tracepoint_format(run, value, fields, message):
    def sized(text):
        return struct.pack("<Q", len(text)) + text.encode()

    field = "\tfield:int n;\toffset:0;\tsize:4;\tsigned:1;"
    text = f'name: e\nID: 1\nformat:\n{field}\n\nprint fmt: "is %d", {value}\n'
    data = b"\x17\x08Dtracing0.6\0\0\x08" + struct.pack("<I", 4096)
    data += b"header_page\0" + sized("") + b"header_event\0" + sized("")
    data += struct.pack("<II2sI", 0, 1, b"s", 1) + sized(text) + bytes(16)
    made = Recording([Event("s:e", 2, 1, USUAL_FIELDS | RAW)], features={1: data})
    made.sample(PID, 1, tail=struct.pack("<II", 4, 7))
    output, messages = run(made, "script", "-F", "trace")
    assert output.strip() == fields and message in messages


def zstd(data):
    return subprocess.check_output([require_tool("zstd"), "-c"], input=data)


def test_compression_ratio(run):
    made = Recording()
    made.add(99, bytes(2**15 - 8))
    frame = zstd(made.records.pop() * 512)
    made.add(81, frame * 4)
    run(made, "report", "--stats")
    made.records *= 1000
    assert "4096 times its size" in run(made, "report", status=1)[1]


def test_a_compressed_record(run):
    made = Recording()
    endless_trace = zstd(made.pack("IHHQ", 71, 0, 16, 2**40))
    made.add(81, endless_trace + zstd(bytes(16 << 20)) * 100)
    assert "more than 16 MiB" in run(made, "report", status=1)[1]


def test_a_compressed_binary(perch, capped):
    for packed in zstd(bytes(16 << 20)) * 100, gzip.compress(bytes(1 << 20)):
        (perch.home / "module.ko").write_bytes(packed)
        assert "module.ko" in perch.refuses("buildid-list", "-i", "module.ko", **capped)


def test_a_compressed_debug_section(run, tmp_path):
    binary = x86_program(tmp_path, "_start: " + "nop\n" * 999 + ".size _start, 999\n")
    binary.tool("objcopy", "--compress-debug-sections")
    data = binary.write_samples(tmp_path / "perf.data", [binary["_start"]])
    assert "program.s:3" in run(data, "script", "-F", "ip,srcline")[0]
    zlib_header = re.compile(rb"(\x01\0{7}).{8}(.{8}x)", re.DOTALL)
    huge = struct.pack("<Q", 2**40)
    binary.path.write_bytes(zlib_header.sub(lambda m: m[1] + huge + m[2], binary.path.read_bytes()))
    assert "cannot decompress .debug_" in run(data, "script", "-F", "ip,srcline")[1]


def test_name_length(perch, capped):
    # Each substitution doubles the demangled name.
    doubling = "_Z1f1AIiiE" + "".join(
        f"S_IS{n}_S{n}_E" for n in "0123456789ABCDEFGHIJKLMNOPQRSTUVW"
    )
    names = ["n" * 1_000_000, doubling.replace("_Z1f", "_ZN1fI") + "E1gE", "_Z" + "PF" * 30000]
    (perch.home / "tmp").mkdir()
    lines = (f"{BASE + number:x} 1 {name}\n" for number, name in enumerate(names))
    (perch.home / "tmp" / f"perf-{PID}.map").write_text("".join(lines))
    made = Recording()
    made.mmap(PID, BASE, 0x1000, "//anon", BASE)
    for number in range(len(names)):
        made.sample(PID, BASE + number)
    named = name_samples(perch, made, "--symfs=.", **capped)
    assert named.symbols == ["n" * 65535 + "...", *names[1:]]


def test_events_side_by_side(run):
    made = Recording([Event(f"e{n}") for n in range(130)])
    for event in range(130):
        made.sample(PID, 1, event=event)
    assert run(made, "report", "--group")[0].count("# Samples") == 3


@pytest.mark.parametrize(
    "command, limit",
    [
        (["report", "--jobs=257"], "256"),
        (["script", "--itrace=il1025", "-i", coresight.DEMO / "emulated.data"], "1024"),
        (["script", "--itrace=ig1025", "-i", coresight.DEMO / "emulated.data"], "1024"),
        (["record", "--call-graph=dwarf,65536", "true"], "65528"),
        (["record", "-m", "2G", "true"], "1G"),
    ],
)
def test_options(perch, capped, command, limit):
    assert limit in perch.refuses(*command, **capped).replace(",", "")


def test_saved_counters(perch, capped):
    made = Recording([Event()] * 100, features={19: b""})
    made.add(74, made.pack("4H", 2, 0, 0, 65000))
    made.add(77, made.words([1, 1]))
    made.write(path := perch.home / "in")
    assert "more than 4194304 counters" in perch.refuses("stat", "report", "-i", path, **capped)


def test_function_and_source_size(run, tmp_path):
    source = tmp_path / "large.s"
    source.write_text(
        ".globl _start, small\n.type _start, @function\n.type small, @function\n"
        "small: nop # marker\n.size small, 1\n_start: .skip 0x400001\n.size _start, . - _start\n"
    )
    binary = assemble(source, tmp_path / "large", "x86_64-linux-gnu")
    data = binary.write_samples(tmp_path / "perf.data", [binary["_start"], binary["small"]])
    assert "4 MiB" in run(data, "annotate", "_start", status=1)[1]
    assert "marker" in run(data, "annotate", "small")[0]
    os.truncate(source, 65 << 20)
    text, messages = run(data, "annotate", "small")
    assert "marker" not in text and "large.s: is larger than 64 MiB" in messages


def write_snapshot(directory, code, trace, protocol="ETM4", devices="", registers=""):
    (directory / "code").write_bytes(code)
    (directory / "trace").write_bytes(trace)
    (directory / "core.ini").write_text(
        "[device]\nname=cpu\nclass=core\n[dump]\nfile=code\naddress=0x1000"
    )
    (directory / "snapshot.ini").write_text(
        f"[device_list]\na=core.ini\nb=snapshot.ini\n{devices}[trace]\nmetadata=snapshot.ini\n"
        "[trace_buffers]\nbuffers=b\n[b]\nfile=trace\nformat=source_data\n[core_trace_sources]\n"
        f"cpu=etm\n[device]\nname=etm\nclass=trace_source\ntype={protocol}\n[regs]\n{registers}"
    )
    return directory


def test_snapshot_size(run, tmp_path):
    write_snapshot(tmp_path, b"", b"", devices="c=core.ini\n" * 1100)
    assert "more than 1024 devices" in run(tmp_path, "report", status=1)[1]
    write_snapshot(tmp_path, b"", b"", registers="R=1\n" * 1_000_000)
    assert "more than 8192 settings" in run(tmp_path, "report", status=1)[1]
    write_snapshot(tmp_path, b"", b"", registers="R=" + "1" * 195)
    assert "line 18 is longer than 196 bytes" in run(tmp_path, "report", status=1)[1]


def test_snapshot_in_any_spelling(run, tmp_path):
    write_snapshot(tmp_path, BRANCH_TO_ITSELF, START + coresight.TAKEN * 3)
    index = tmp_path / "snapshot.ini"
    text, expected = index.read_text(), run(tmp_path, "script")
    assert "1000" in expected[0]
    for spelled in (
        "\ufeff" + text.replace("\n", "\r\n\r\n"),
        text.replace("\n", "\r"),
        text.replace("\n", "\n  "),
        re.sub("=(.+)", r'="\1"', text),
        text.replace("\n", "  # remark\n"),
        text.replace("cpu=etm", "CPU=ETM"),
        f";{'-' * 500}\n{text}",
    ):
        index.write_text(spelled)
        assert run(tmp_path, "script") == expected
    for setting, cause in ("etm=misspelt", "no buffer has that name"), ("misspelt=b", "no device"):
        index.write_text(f"{text}[source_buffers]\n{setting}")
        assert cause in run(tmp_path, "script", status=1)[1]
    index.write_bytes(text.encode("utf-16"))
    assert "UTF-8" in run(tmp_path, "script", status=1)[1]


START = coresight.SYNC + coresight.start(0x1000)
BRANCH_TO_ITSELF = struct.pack("<I", 0x14000000)


@pytest.mark.parametrize(
    "code, trace",
    [
        (BRANCH_TO_ITSELF, START + b"\x06\x1d\x9a\x00\x20\x00\x00" * 1000),
        (BRANCH_TO_ITSELF, START + b"\xac\xff\xff\xff\xff\x0f" * 1000),
        (BRANCH_TO_ITSELF, START + b"\xa0\xff\xff\xff\xff\x0f" * 1000),
        (bytes(16 << 20), (START + coresight.TAKEN) * 1000),
    ],
    ids=["exceptions", "counted", "counted-to-address", "no-branch"],
)
def test_trace_without_progress_ends(run, tmp_path, code, trace):
    run(write_snapshot(tmp_path, code, trace, registers="TRCIDR0=0x18000"), "report")


def test_old_trace_without_progress_ends(run, tmp_path):
    start = bytes(5) + b"\x80\x08\x00\x10\x00\x00\x21"
    run(write_snapshot(tmp_path, bytes(16 << 20), (start + b"\x88") * 100, "PTM"), "report")
