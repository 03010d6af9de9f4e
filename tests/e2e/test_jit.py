"""Names for JIT code, and for processes in containers."""

import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from harness.naming import BASE, PID, local_recording, name_samples
from harness.programs import PROGRAMS, compile_program, require_tool

START = 5000


def jitdump(*records):
    return struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0) + b"".join(
        struct.pack("<IIQ", kind, 16 + len(body), time) + body for kind, time, body in records
    )


def load(time, address, index, name):
    head = struct.pack("<II4Q", PID, PID, address, address, 32, index)
    return 0, time, head + name.encode() + b"\0" + b"\x90" * 32


def move(time, old, new, index):
    return 1, time, struct.pack("<II5Q", PID, PID, new, old, new, 32, index)


def test_a_jit_map_in_any_spelling(perch, tmp_path):
    (tmp_path / "tmp").mkdir()
    text = (
        f"\ufeff{BASE:x} 20 old\r\n\r\n0x{BASE + 64:X} 0x10 LazyCompile:*f a.js\r\n{BASE:x} 8 new"
    )
    (tmp_path / "tmp" / f"perf-{PID}.map").write_text(text)
    recording = local_recording()
    recording.mmap(PID, BASE, 0x1000, "//anon", BASE)
    for offset in (1, 65, 80):
        recording.sample(PID, BASE + offset)
    named = name_samples(perch, recording, "--symfs", tmp_path)
    assert named.symbols == ["new", "LazyCompile:*f a.js", "[unknown]"]
    assert set(named.objects) == {f"/tmp/perf-{PID}.map"}
    assert "JIT map" in name_samples(perch, recording).messages


def test_jitdump_code_moves_and_is_replaced(perch, tmp_path):
    dump = tmp_path / f"jit-{PID}.dump"
    records = [load(100, BASE, 1, "first"), move(200, BASE, BASE + 64, 1)]
    dump.write_bytes(
        jitdump(*records, load(300, BASE, 2, "second"), load(400, BASE, 3, "cut"))[:-1]
    )
    recording = local_recording()
    recording.mmap(PID, BASE + 0x10000, 0x1000, dump, time=START)
    recording.mmap(PID, BASE, 0x1000, "//anon", BASE, time=START + 10)
    expected = [
        (50, 1, "first"),
        (60, 65, "[unknown]"),
        (150, 65, "first"),
        (250, 1, "second"),
        (260, 65, "first"),
        (350, 1, "second"),
    ]
    for time, offset, _ in expected:
        recording.sample(PID, BASE + offset, START + time)
    assert name_samples(perch, recording).symbols == [name for _, _, name in expected]

    perch("archive", "named.data")
    dump.unlink()
    assert name_samples(perch, "named.data.tar").symbols == [name for _, _, name in expected]


def lines(time, address, *entries):
    rows = b"".join(
        struct.pack("<QII", address + at, line, 0) + file + b"\0" for at, line, file in entries
    )
    return 2, time, struct.pack("<QQ", address, len(entries)) + rows


def test_jitdump_lines_stay_with_their_code(perch, tmp_path):
    dump = tmp_path / f"jit-{PID}.dump"
    same_file = b"\xff"
    table = lines(90, BASE, (0, 10, b"/src/a.js"), (8, 12, same_file), (16, 3, b"b.js"))
    records = [table, load(100, BASE, 1, "first"), move(200, BASE, BASE + 64, 1)]
    dump.write_bytes(jitdump(*records, load(300, BASE, 2, "without_lines")))
    recording = local_recording()
    recording.mmap(PID, BASE + 0x10000, 0x1000, dump, time=START)
    for time, offset in [(10, 0), (11, 7), (12, 8), (13, 31), (150, 64 + 9), (250, 8)]:
        recording.sample(PID, BASE + offset, START + time)
    text = perch("script", "-i", recording.write(tmp_path / "a.data"), "-F", "ip,srcline")
    *known, unknown = text.split()[1::2]
    assert known == ["a.js:10", "a.js:10", "a.js:12", "b.js:3", "a.js:12"]
    assert ".js" not in unknown


def hot_share(named):
    return sum("hotFunction" in name for name in named.symbols) / len(named.symbols)


def node(flag):
    return [require_tool("node"), flag, PROGRAMS / "hot_function.js"]


@pytest.mark.first_build_only
@pytest.mark.parametrize("clock", [["-k", "mono"], []], ids=["same-clock", "other-clock"])
def test_node_with_a_jitdump(perch, can_record, clock):
    perch("record", "-N", *clock, *node("--perf-prof"))
    assert hot_share(name_samples(perch, "perf.data")) > 0.3
    # Only the line is checked, because Node 20 sometimes logs freed memory as the file's name.
    assert re.search(r"(?m)hotFunction.*:4 *$", perch("report", "--stdio", "-s", "sym,srcline"))


@pytest.mark.first_build_only
def test_perf_reads_injected_jit_code(perch, perf, can_record):
    perch("record", "-N", "-k", "mono", *node("--perf-prof"))
    perch("inject", "--jit", "-i", "perf.data", "-o", "jit.data")
    assert hot_share(name_samples(perf, "jit.data")) > 0.3
    assert hot_share(name_samples(perch, "jit.data")) > 0.3


@pytest.fixture
def in_container():
    """The start of a command line that runs a shell script with its own pids and /tmp."""
    command = [
        require_tool("unshare"),
        "--map-root-user",
        "--mount",
        "--pid",
        "--fork",
        "sh",
        "-ec",
    ]
    if subprocess.run([*command, "mount -t tmpfs none /tmp"], capture_output=True).returncode:
        pytest.skip("namespaces cannot be made here")
    return lambda script: [*command, f"mount -t tmpfs none /tmp; {script}"]


@pytest.mark.first_build_only
def test_a_container_keeps_its_jit_map_after_it_exits(perch, can_record, in_container):
    shutil.copy(PROGRAMS / "hot_function.js", perch.home)
    # Node resolves a script's path, which the new /tmp may hide.
    script = f"{require_tool('node')} --perf-basic-prof --no-logfile-per-isolate - <hot_function.js"
    perch("record", *in_container(script))
    assert hot_share(name_samples(perch, "perf.data")) > 0.3


@pytest.mark.parametrize(
    "script",
    ["for i in 1 2 3 4 5 6 7 8; do $p; done", "sleep 0.5; ($p; true); sleep 0.5"],
    ids=["short-container", "process-between-passes"],
)
@pytest.mark.parametrize("ids", ["--buildid-mmap", "--no-buildid-mmap"])
def test_a_container_keeps_its_binaries_after_it_exits(
    perch, can_record, in_container, script, ids
):
    compile_program("clock_loop.c", perch.home / "loop", "-Wl,--build-id")
    inside = Path("/tmp/only-inside")
    perch("record", "-F", 20000, ids, *in_container(f"p={inside}; cp loop $p; {script}"))
    (perch.home / "loop").unlink()
    named = name_samples(perch, "perf.data")
    assert ("main", str(inside)) in zip(named.symbols, named.objects)
