"""Names from a recording stay text, and text that users edit reads the same however it is saved."""

import json
import os
import re
from xml.etree import ElementTree

import pytest

from harness.binaries import branch, branch_event
from harness.coresight import write_elf
from harness.naming import BASE, PID, list_build_id, local_recording, map_kernel, name_samples
from harness.perfdata import CALLCHAIN, CONTEXT_USER, KERNEL, USER, Recording, padded

NAME = b'a\x1b[2J\r\x08\xc2\x9b\xff"\\;z'
KERNEL_START = 0xFFFFFFFF81000000
CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
TEXT_FORMATS = ["folded", "svg", "firefox", "speedscope"]
SHOW_ALL = [f"--show-{kind}-events" for kind in ("task", "mmap", "cgroup", "bpf")]


@pytest.fixture
def hostile(tmp_path):
    """Every text in it is NAME, followed by a line that would pass for one of perch's own."""
    name = NAME + b"\nforged 1"
    event = branch_event()
    event.name, event.fields = name, event.fields | CALLCHAIN
    made = Recording([event], hostname=name, os_release=name, arch="aarch64")
    made.features.update({bit: made.text(name) for bit in (5, 8, 9)})
    made.features[11] = made.pack("I", 1) + made.text(name)
    made.features[16] = made.pack("II", 1, 8) + made.text(name)
    made.features[17] = made.pack("I", 1) + made.text(name) + made.pack("II", 0, 1)
    list_build_id(made, b"/other" + name, b"\1" * 20, USER)
    made.comm(PID, name)
    made.mmap(PID, 0x1000, 0x1000, b"/" + name)
    made.mmap(PID, 0x2000, 0x1000, "//anon", 0x2000)
    made.mmap(PID, 0x3000, 0x1000, b"/other" + name)
    made.add_with_origin(19, made.words([1]) + padded(name), 0, PID, PID, 0)
    ksymbol = made.pack("QIHH", KERNEL_START, 64, 1, 0) + padded(name)
    made.add_with_origin(17, ksymbol, 0, PID, PID, 0)
    chain = [CONTEXT_USER, 0x2001, 0x1100, 0x3000]
    for ip, mode in (0x1100, USER), (0x2001, USER), (KERNEL_START, KERNEL):
        made.sample(PID, ip, mode=mode, chain=chain, branches=[branch(0x2001, 0x1100)])
    write_elf(tmp_path / os.fsdecode(name), [0xD503201F])
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp" / f"perf-{PID}.map").write_bytes(b"2000 10 " + NAME + b"\n")
    made.write(tmp_path / "perf.data")


@pytest.mark.parametrize(
    "command",
    [
        ["script", "--header", "-I", *SHOW_ALL, "-F", "+brstacksym", "--symfs=.", "-v"],
        ["script", "-D"],
        ["report", "--symfs=.", "--no-branch-stack", "--header"],
        ["report", "--symfs=.", "--quality"],
        ["report", "--symfs=.", "-g", "folded", "--no-branch-stack"],
        ["report", "--stats"],
        ["report", "--symfs=.", "--json"],
        ["branches", "--symfs=."],
        ["branches", "--symfs=.", "--json"],
        ["annotate", "--symfs=.", "-v"],
        ["evlist", "-v"],
        ["diff", "--symfs=.", "perf.data", "perf.data"],
        *(["export", "--symfs=.", "--format", name] for name in TEXT_FORMATS),
        ["buildid-list"],
        ["archive", "-v"],
    ],
    ids=" ".join,
)
def test_names_stay_text(perch, hostile, command):
    result = perch.run(*command, text=False)
    output = result.stdout.decode()
    assert not CONTROL.search(output + result.stderr.decode())
    assert not re.search("(?m)^(perch: )?forged", output + result.stderr.decode())
    assert b"\\x1b[2J" in result.stdout + result.stderr
    if command[-1] in ("--json", "firefox", "speedscope"):
        json.loads(output)
    if command[-1] == "svg":
        ElementTree.fromstring(output)
    if command[-1] == "folded":
        assert ";z" not in output


@pytest.mark.parametrize("kind", ["fifo", "device"])
def test_special_files_are_not_opened(perch, tmp_path, kind):
    identity = b"\xab" * 20
    cached = f".debug/.build-id/ab/{'ab' * 19}"
    paths = ["program", f"jit-{PID}.dump", f"tmp/perf-{PID}.map", "module.ko", "vmlinux"]
    for path in paths + [f"{cached}/{leaf}" for leaf in ("elf", "debug", "kallsyms", "vdso")]:
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(tmp_path / path) if kind == "fifo" else os.symlink("/dev/zero", tmp_path / path)
    made = local_recording()
    map_kernel(made, KERNEL_START, identity)
    made.mmap(-1, KERNEL_START + 2**20, 0x1000, "/module.ko", mode=KERNEL)
    for number, path in enumerate(["/program", f"/jit-{PID}.dump", "//anon", "[vdso]"]):
        made.mmap(PID, BASE + 0x1000 * number, 0x1000, path, build_id=identity * (number % 3 == 0))
        made.sample(PID, BASE + 0x1000 * number)
    for ip in KERNEL_START, KERNEL_START + 2**20:
        made.sample(PID, ip, mode=KERNEL)
    assert set(name_samples(perch, made, "--symfs=.", timeout=30).symbols) == {"[unknown]"}
    for command in ["annotate"], ["archive"], ["inject", "-b", "--jit", "-o", "out.data"]:
        perch.run(*command, "-i", "named.data", "--symfs=.", timeout=30)


SPELLINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "mark": lambda text: "\ufeff" + text,
    "blank-lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "upper-case": lambda text: re.sub("(?m)^[0-9a-f]+ [0-9a-f]*", lambda m: m[0].upper(), text),
    "no-newline": str.rstrip,
}


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_symbol_lists_in_any_spelling(perch, tmp_path, spell):
    kallsyms = f"{KERNEL_START:x} T _text\n{KERNEL_START + 0xA0:x} t idle\n"
    kallsyms += f"{KERNEL_START + 2**20:x} t probe\t[disk]\n"
    (tmp_path / "kallsyms").write_bytes(spell(kallsyms).encode())
    (tmp_path / "tmp").mkdir()
    jit_map = f"{BASE + 0xA0:x} 1f first\n{BASE + 0xC0:x} a last one\n"
    (tmp_path / "tmp" / f"perf-{PID}.map").write_bytes(spell(jit_map).encode())
    made = Recording()
    map_kernel(made, KERNEL_START)
    made.mmap(-1, KERNEL_START + 2**20, 0x1000, "[disk]", mode=KERNEL)
    made.mmap(PID, BASE, 0x1000, "//anon", BASE)
    for offset in 1, 0xA1, 2**20 + 1:
        made.sample(PID, KERNEL_START + offset, mode=KERNEL)
    for offset in 0xBE, 0xC9:
        made.sample(PID, BASE + offset)
    named = name_samples(perch, made, "--symfs=.", "--kallsyms=kallsyms")
    assert named.symbols == ["_text", "idle", "probe", "first", "last one"]
