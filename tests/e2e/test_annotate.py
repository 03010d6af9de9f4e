"""perch annotate, on synthetic recordings of small programs for every architecture."""

import json
import re
import shutil
import struct
import subprocess

import pytest

from harness.binaries import PID, Binary, assemble, branch, branch_event, dispatch_program
from harness.naming import build_id, local_recording, map_kernel
from harness.perfdata import KERNEL, Event
from harness.programs import PROGRAMS, compile_program, require_tool

SOURCES = PROGRAMS / "annotate"
X86 = "x86_64-linux-gnu"
TARGETS = {
    "a64": ("a64.S", "aarch64-linux-gnu"),
    "a64-big-endian": ("a64.S", "aarch64-linux-gnu", "-mbig-endian"),
    "t32": ("t32.S", "arm-linux-gnueabihf"),
    "riscv": ("riscv.S", "riscv64-linux-gnu"),
    "x86-64": ("x86.S", X86),
    "i386": ("x86.S", X86, "-m32"),
    "x32": ("x86.S", X86, "-mx32"),
}


def build_target(name, directory):
    source, triple, *flags = TARGETS[name]
    return assemble(SOURCES / source, directory / name, triple, "-static", *flags)


def listings(perch, *arguments):
    return json.loads(perch("annotate", "--json", *arguments))


@pytest.mark.parametrize("target", TARGETS)
def test_every_instruction_is_what_its_comment_says(perch, tmp_path, target):
    binary = build_target(target, tmp_path)
    entries = [binary[name] for name in ("_start", "in_arm") if name in binary.symbols]
    binary.write_samples(tmp_path / "perf.data", entries)
    lines = (SOURCES / TARGETS[target][0]).read_text().splitlines()
    first_of_line = {}
    for listing in listings(perch):
        for instruction in listing["instructions"]:
            first_of_line.setdefault(instruction["line"], instruction)

    checked = 0
    for number, instruction in first_of_line.items():
        wanted = number and re.search(r"// => (\S+?)(?: (\S+?))?(?:; (.*))?$", lines[number - 1])
        if not wanted:
            continue
        kind, symbol, text = wanted.groups()
        assert (instruction["kind"] or "-", instruction["target_symbol"]) == (kind, symbol)
        if symbol:
            name, _, offset = symbol.partition("+")
            assert int(instruction["target"], 16) == binary[name] + int(offset or "0", 16)
        if text:
            found = any(part in instruction["text"] for part in text.lstrip("!").split("|"))
            assert found != text.startswith("!"), instruction
        checked += 1
    assert checked >= 12


@pytest.mark.parametrize("target", ["a64", "t32"])
def test_stripped_code_is_bounded_by_unwind_tables_and_keeps_its_data(perch, tmp_path, target):
    binary = build_target(target, tmp_path)
    binary.write_samples(tmp_path / "perf.data", [binary["_start"] + 8])

    def layout(listing):
        return [(i["address"], i["kind"] == "data") for i in listing["instructions"]]

    (named,) = listings(perch)
    binary.tool("strip")
    (stripped,) = listings(perch)
    assert stripped["symbol"] == hex(binary["_start"])
    assert any(is_data for _, is_data in layout(named))
    assert layout(stripped) == layout(named)
    assert listings(perch, hex(binary["_start"] + 4)) == [stripped]


@pytest.fixture
def two_events(tmp_path):
    binary = build_target("x86-64", tmp_path)
    made = binary.recording([Event("cycles"), Event("misses", config=1), Event("idle", config=2)])
    start, leaf = binary["_start"], binary["leaf"]
    for address, period in (start, 10), (start, 20), (start + 5, 90), (leaf, 880):
        made.sample(PID, address, period=period)
    made.sample(PID, start + 5, period=7, event=1)
    made.write(tmp_path / "perf.data")
    return binary


@pytest.mark.parametrize(
    "options, first, second",
    [
        ([], "25.00 0.00", "75.00 100.00"),
        (["-n"], "2 0", "1 1"),
        (["--show-total-period"], "30 0", "90 7"),
        (["--percent-type", "local-hits"], "66.67 0.00", "33.33 100.00"),
        (["--percent-type", "global-period"], "3.00 0.00", "9.00 100.00"),
        (["--percent-type", "global-hits"], "50.00 0.00", "25.00 100.00"),
    ],
)
def test_each_event_has_a_column(perch, two_events, options, first, second):
    text = perch("annotate", "--stdio", "-s", "_start", *options)
    rows = [" ".join(row.split()) for row in re.findall(r"(?m)^([\d. ]+) : +[0-9a-f]+:", text)]
    assert rows[:2] == [first, second]
    assert "for cycles, misses (4 samples" in text


def test_functions_come_hottest_first_above_a_limit(perch, two_events):
    def names(*options):
        return [listing["symbol"] for listing in listings(perch, *options)]

    assert names() == ["leaf", "_start"]
    assert names("--percent-limit", "90") == ["_start"]  # by its share of the second event
    assert names("--percent-limit", "101") == []
    assert names("--percent-limit", "101", "_start") == ["_start"]
    assert names("--symbols", "leaf") == ["leaf"]
    assert perch("annotate", "--jobs", 1) == perch("annotate", "--jobs", 5)
    assert "no samples" in perch.refuses("annotate", "-d", "other")


def test_text_styles(perch, two_events):
    labelled = perch("annotate", "--stdio2", "--no-source", "_start")
    assert re.search(r"25\.00 +0: +movl .*\n +75\.00 +100\.00 +↑ jne +0\n +→ call", labelled)
    intel = perch("annotate", "-M", "intel", "--asm-raw", "_start")
    assert re.search(r"b8 34 12 00 00 +mov +eax, 0x1234", intel)
    assert "<table+0x4>" in intel and "<_start>" in intel
    assert "\033[" not in intel
    assert "\033[31m" in perch("annotate", "--stdio-color", "always")


def test_refusals_say_what_to_do(perch, two_events):
    assert "did you mean _start?" in perch.refuses("annotate", "_strat")
    assert "att" in perch.refuses("annotate", "-M", "gnu")
    assert "apt install libllvm" in perch.refuses("annotate", env={"PERCH_LIBLLVM": "/absent"})
    two_events.path.unlink()
    assert "--symfs" in perch.refuses("annotate")


def test_source_inlines_and_the_plt(perch, tmp_path):
    source = tmp_path / "built" / "inlined.c"
    source.parent.mkdir()
    shutil.copy(SOURCES / "inlined.c", source)
    binary = Binary(compile_program(source, tmp_path / "inlined", "-O1", "-g"))
    binary.write_samples(tmp_path / "perf.data", [binary["main"]])
    instructions = listings(perch)[0]["instructions"]
    (multiply,) = [i for i in instructions if i.get("inlined") == ["scramble"]]
    assert (multiply["file"], multiply["line"]) == (str(source), 6)
    assert [i["target_symbol"] for i in instructions if i["kind"] == "call"] == ["printf@plt"]
    assert any(r'"sum %u\n"' in i["text"] for i in instructions)

    binary.write_samples(tmp_path / "perf.data", [int(multiply["address"], 16)])
    line = "inlined.c:6  return value * 2654435761U;  (inlined scramble at inlined.c:13)"
    assert f"{line}  [line: 100.00]" in perch("annotate")
    assert re.search(r"Sorted summary.*\n-+\n +100.00 inlined.c:6\n", perch("annotate", "-l"))
    assert "inlined.c" not in perch("annotate", "--no-source")
    moved = source.parent.rename(tmp_path / "moved")
    assert line not in perch("annotate")
    assert line in perch("annotate", "--source-dir", moved)
    assert line in perch("annotate", "--source-map", f"{source.parent}={moved}")


@pytest.mark.parametrize("target", ["a64", "t32", "riscv", "x86-64"])
def test_calls_and_tail_calls_through_the_plt(perch, tmp_path, target):
    compiler = require_tool(f"{TARGETS[target][1]}-gcc")
    subprocess.run([compiler, "-O2", SOURCES / "tail_call.c", "-o", tmp_path / "tail"], check=True)
    binary = Binary(tmp_path / "tail", TARGETS[target][1])
    binary.write_samples(tmp_path / "perf.data", [binary["forward"]])
    instructions = listings(perch)[0]["instructions"]
    assert {(i["kind"], i["target_symbol"]) for i in instructions if "@plt" in i["text"]} == {
        ("call", "getpid@plt"),
        ("call", "rand@plt"),
        ("tail_call", "rand@plt"),
    }


def test_branch_stacks_give_blocks_rates_targets_and_cycles(perch, tmp_path):
    code = dispatch_program(tmp_path, "-static")
    made = code.recording([branch_event()])
    to_a = branch(code["dispatch"], code["case_a"], cycles=4)
    back = branch(code["loop_back"], code["top"], cycles=2, mispredicted=True)
    call = branch(code["direct_call"], code["helper"], cycles=10)
    to_b = branch(code["dispatch"], code["case_b"], cycles=4)
    for oldest_first in [to_a, back, to_a, back, to_a, back, to_a, call], [back, to_b]:
        made.sample(PID, code["top"], branches=oldest_first[::-1])
    made.write(tmp_path / "perf.data")

    at = {int(i["address"], 16): i for i in listings(perch, "_start")[0]["instructions"]}
    loop, dispatch = at[code["loop_back"]], at[code["dispatch"]]
    assert (loop["executions"], loop["taken"], loop["cycles"], loop["ipc"]) == (4, 3, 2, 1.5)
    assert at[code["case_b"]]["executions"] == 1
    assert [(int(t["to"], 16), t["count"]) for t in dispatch["targets"]] == [
        (code["case_a"], 4),
        (code["case_b"], 1),
    ]
    text = perch("annotate", "_start")
    assert "taken 75.0%" in text and "80.00% -> " in text and "never" not in text
    assert listings(perch, "helper")[0]["symbol"] == "helper"  # although it has no samples


def test_module_calls_are_named_from_relocations(perch, tmp_path):
    source = tmp_path / "module.c"
    source.write_text(
        "int printk(void); int counter;\n"
        "int helper(void) { return counter; }\n"
        "int entry(void) { return printk() + helper(); }\n"
    )
    binary = assemble(source, tmp_path / "sample.ko", X86, "-r", "-fno-pic")
    base = 0xFFFFFFFFC0000000
    made = binary.recording()
    made.mmap(-1, base, 4096, binary.path, build_id=build_id(binary.path), mode=KERNEL)
    for name in "entry", "entry", "helper":
        made.sample(PID, base + binary[name], mode=KERNEL)
    made.write(tmp_path / "perf.data")
    entry, helper = (listing["instructions"] for listing in listings(perch))
    calls = [(i["target_symbol"], i["target"]) for i in entry if i["kind"] == "call"]
    assert calls == [("printk", None), ("helper", hex(binary["helper"]))]
    assert any("<counter>" in i["text"] for i in helper)


def test_the_kernel_comes_from_vmlinux_or_as_patched_from_kcore(perch, tmp_path):
    text, slide = 0xFFFFFFFF81000000, 0x5E00000
    flags = ["-static", f"-Wl,-Ttext={text:#x},--defsym=_text=_start"]
    kernel = assemble(SOURCES / "x86.S", tmp_path / "image", X86, *flags)
    made = local_recording(arch="x86_64")
    map_kernel(made, text + slide, build_id(kernel.path))
    made.sample(PID, kernel["leaf"] + slide, mode=KERNEL)
    made.write(tmp_path / "perf.data")
    assert "--vmlinux" in perch.refuses("annotate")
    first = listings(perch, "--vmlinux", kernel.path)[0]["instructions"][0]
    assert (first["address"], first["text"], first["samples"]) == (hex(kernel["leaf"]), "nop", 1)

    copies = tmp_path / "saved" / "kcore_dir"
    copies.mkdir(parents=True)
    made.write(copies.parent / "data")
    places = {"_text": text, "leaf": kernel["leaf"], "after": kernel["leaf"] + 2}
    (copies / "kallsyms").write_text("".join(f"{a + slide:x} T {n}\n" for n, a in places.items()))
    memory = bytes(kernel["leaf"] - text) + b"\xcc\xc3"
    header = struct.pack(
        "<16sHHIQQQIHHHHHH", b"\x7fELF\2\1\1", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0
    )
    segment = struct.pack("<II6Q", 1, 7, 120, text + slide, 0, len(memory), len(memory), 1)
    (copies / "kcore").write_bytes(header + segment + memory)
    (patched,) = listings(perch, "-i", "saved")
    assert [i["text"] for i in patched["instructions"]] == ["int3", "retq"]


def test_jitdump_code(perch, tmp_path):
    address, code = 0x7F0000000000, b"\xff\xc9\x75\xfc\xc3"
    body = struct.pack("<II4Q", PID, PID, address, address, len(code), 1) + b"hot loop\0" + code
    header = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
    dump = tmp_path / f"jit-{PID}.dump"
    dump.write_bytes(header + struct.pack("<IIQ", 0, 16 + len(body), 5) + body)
    made = local_recording(arch="x86_64")
    made.mmap(PID, address + 0x10000, 0x1000, dump, time=1)
    made.mmap(PID, address, 0x1000, "//anon", address, time=2)
    made.sample(PID, address + 2, time=10)
    made.write(tmp_path / "perf.data")
    found = listings(perch, "hot loop")[0]["instructions"]
    assert [(i["kind"], i["samples"], i["target_symbol"]) for i in found] == [
        (None, 0, None),
        ("jump", 1, "hot loop"),
        ("return", 0, None),
    ]


def test_the_vdso(perch, can_record):
    loop = "import time\nfor _ in range(2_000_000): time.monotonic()"
    perch("record", "-e", "cpu-clock:u", "-F", "10000", "/usr/bin/python3", "-c", loop)
    found = [i for listing in listings(perch, "-d", "[vdso]") for i in listing["instructions"]]
    assert sum(i["samples"] for i in found) > 0 and any(i["kind"] == "return" for i in found)


@pytest.mark.first_build_only
def test_counts_agree_with_perf(perch, perf, tmp_path):
    binary = Binary(compile_program("annotate/inlined.c", tmp_path / "inlined", "-O1"))
    binary.write_samples(tmp_path / "perf.data", [binary["main"]])
    addresses = [int(i["address"], 16) for i in listings(perch)[0]["instructions"]]
    samples = [address for n, address in enumerate(addresses) for _ in range(n % 5)]
    binary.write_samples(tmp_path / "perf.data", samples)

    def counts(program):
        text = program("annotate", "--stdio", "-n", "-s", "main", "-i", "perf.data")
        return re.findall(r"(?m)^ +([1-9]\d*) +: +([0-9a-f]+):", text)

    assert counts(perch) == counts(perf) != []
