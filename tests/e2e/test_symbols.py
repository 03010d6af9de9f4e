"""Names from ELF files: where they are looked for, and that a wrong file never gives one."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.naming import (
    BASE,
    PID,
    add_samples,
    build_id,
    file_offsets,
    functions,
    list_build_id,
    local_recording,
    map_inode,
    name_samples,
    recording_of,
    tool,
)
from harness.perfdata import CALLCHAIN, CONTEXT_USER, KERNEL, USER, USUAL_FIELDS, Event, Recording
from harness.programs import SHARED, compile_program, require, require_tool

NAMES = ["local_function", "global_function", "main"]
UNKNOWN = ["[unknown]"] * len(NAMES)
CROSS = {
    "aarch64": "aarch64-linux-gnu",
    "armv7l": "arm-linux-gnueabihf",
    "riscv64": "riscv64-linux-gnu",
    "s390x": "s390x-linux-gnu",
}


def build_program(path, *flags, **options):
    return compile_program("named_functions.c", path, "-g", "-Wl,--build-id", *flags, **options)


@pytest.fixture(scope="module")
def versions(tmp_path_factory):
    directory = tmp_path_factory.mktemp("versions")
    return [build_program(directory / f"v{n}", f"-DVERSION={n}", "-DALIASES") for n in (1, 2)]


@pytest.fixture
def program(versions, tmp_path):
    return Path(shutil.copy(versions[0], tmp_path / "program"))


def places(binary):
    table = functions(binary)
    return [table[name][0] + 2 for name in NAMES]


def stubs(binary, objdump="objdump"):
    listing = tool(objdump, "-d", binary)
    return {int(a, 16): n for a, n in re.findall(r"(?m)^(\w+) <(\w+@plt)>:", listing)}


@pytest.mark.parametrize(
    "flags",
    ["-fuse-ld=bfd", "-fuse-ld=gold", "-fuse-ld=lld", "-fuse-ld=mold", "-no-pie", "-static"],
)
def test_segment_layouts_of_each_linker(perch, tmp_path, flags):
    if "=" in flags:
        require_tool("ld." + flags.split("=")[1])
    binary = build_program(tmp_path / "program", flags)
    table = functions(binary)
    last_bytes = [sum(table[name]) - 1 for name in NAMES]
    recording = recording_of(binary, [table[name][0] for name in NAMES] + last_bytes)
    assert name_samples(perch, recording).symbols == NAMES * 2


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="these are x86 layouts")
@pytest.mark.parametrize(
    "flags", ["-O0", "-fcf-protection -Wl,-z,ibtplt", "-fuse-ld=gold", "-fuse-ld=lld", "-m32"]
)
def test_stubs_agree_with_objdump(perch, tmp_path, flags):
    try:
        binary = build_program(tmp_path / "program", *flags.split())
    except subprocess.CalledProcessError:
        pytest.skip(f"gcc cannot build with {flags} here")
    expected = stubs(binary)
    assert "puts@plt" in expected.values()
    recording = recording_of(binary, [address + 5 for address in expected])
    assert name_samples(perch, recording).symbols == list(expected.values())


@pytest.mark.parametrize("arch", CROSS)
def test_binaries_of_other_architectures(perch, tmp_path, arch):
    binary = build_program(tmp_path / "program", compiler=f"{CROSS[arch]}-gcc")
    expected = stubs(binary, f"{CROSS[arch]}-objdump")
    table = functions(binary)
    expected.update({table[name][0] & ~1: name for name in NAMES})
    # On Arm the last bytes are constants, under a mapping symbol.
    expected.update({(sum(table[name]) & ~1) - 1: name for name in NAMES})
    recording = recording_of(binary, expected, recording=Recording(arch=arch))
    assert name_samples(perch, recording).symbols == list(expected.values())


def test_a_call_that_ends_its_function_names_that_function(perch, program):
    table = functions(program)
    # The second "return address" follows a return instruction, so it is a stray function pointer.
    addresses = [table["main"][0], sum(table["give_up"]), table["give_up"][0]]
    chain = [BASE + offset for offset in file_offsets(program, addresses)]
    recording = local_recording(events=[Event(fields=USUAL_FIELDS | CALLCHAIN)])
    recording_of(program, [], recording=recording)
    add_samples(recording, chain[:1], chain=[CONTEXT_USER, *chain])
    path = recording.write(perch.home / "perf.data")
    frames = perch("script", "--no-inline", "-F", "ip,sym", "-i", path).split()[1::2]
    assert frames == ["main", "give_up", "give_up"]


def split_debug_file(program, debug_file):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    tool("objcopy", "--only-keep-debug", program, debug_file)
    tool("strip", program)
    return debug_file


def test_debug_file_by_build_id_even_without_the_binary(perch, program, tmp_path):
    recording, identity = (
        recording_of(program, places(program), "/program"),
        build_id(program).hex(),
    )
    assert name_samples(perch, recording, "--symfs", tmp_path).symbols == NAMES
    debug_root = tmp_path / "usr/lib/debug/.build-id"
    split_debug_file(program, debug_root / identity[:2] / f"{identity[2:]}.debug")
    assert name_samples(perch, recording, "--symfs", tmp_path).symbols == NAMES
    program.unlink()
    assert name_samples(perch, recording, "--symfs", tmp_path).symbols == NAMES


def test_debuglink_is_checked_by_its_checksum(perch, tmp_path):
    program = build_program(tmp_path / "program", "-Wl,--build-id=none")
    recording = local_recording()
    recording.mmap(PID, BASE, 1 << 28, program)
    add_samples(recording, [BASE + offset for offset in file_offsets(program, places(program))])
    debug_file = split_debug_file(program, tmp_path / ".debug" / "program.debug")
    tool("objcopy", f"--add-gnu-debuglink={debug_file}", program)
    assert name_samples(perch, recording).symbols == NAMES
    debug_file.write_bytes(debug_file.read_bytes() + b"changed")
    assert name_samples(perch, recording).symbols == UNKNOWN


def test_mini_debug_info(perch, program, tmp_path):
    recording = recording_of(program, places(program))
    tool(require_tool("xz"), split_debug_file(program, tmp_path / "mini"))
    assert name_samples(perch, recording).symbols == UNKNOWN
    tool("objcopy", "--add-section", f".gnu_debugdata={tmp_path}/mini.xz", program)
    assert name_samples(perch, recording).symbols == NAMES


def test_flat_symfs(perch, program, tmp_path):
    recording = recording_of(program, places(program), "/opt/deep/program")
    assert name_samples(perch, recording, "--symfs", tmp_path).symbols == UNKNOWN
    assert name_samples(perch, recording, "--symfs", f"{tmp_path},flat").symbols == NAMES
    assert "absent" in perch.refuses("script", "-i", "named.data", "--symfs", "absent")


@pytest.mark.parametrize("is_in_header", [False, True])
def test_a_rebuilt_binary_gives_no_names_unless_cached(perch, program, versions, is_in_header):
    recording = local_recording()
    recording.mmap(
        PID, BASE, 1 << 28, program, build_id=None if is_in_header else build_id(program)
    )
    if is_in_header:
        list_build_id(recording, program, build_id(program), USER)
    add_samples(recording, [BASE + offset for offset in file_offsets(program, places(program))])
    shutil.copy(versions[1], program)
    named = name_samples(perch, recording)
    assert named.symbols == UNKNOWN
    assert f"the build ID of {program} differs" in named.messages
    perch("buildid-cache", "--add", versions[0])
    assert name_samples(perch, recording).symbols == NAMES


def test_without_a_build_id_the_inode_and_host_decide(perch, program, versions, tmp_path):
    addresses = [BASE + offset for offset in file_offsets(program, places(program))]
    local, foreign = local_recording(), local_recording(hostname="elsewhere")
    map_inode(local, program)
    foreign.mmap(PID, BASE, 1 << 28, program)
    assert name_samples(perch, add_samples(local, addresses)).symbols == NAMES
    named = name_samples(perch, add_samples(foreign, addresses))
    assert named.symbols == UNKNOWN and "another machine" in named.messages
    assert name_samples(perch, foreign, "--symfs", "/").symbols == NAMES

    os.replace(shutil.copy(versions[1], tmp_path / "new"), program)
    named = name_samples(perch, local)
    assert named.symbols == UNKNOWN and "was replaced" in named.messages


def test_paths_that_are_not_binaries(perch, program, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "cut").write_bytes(program.read_bytes()[:100])
    for name in ("fifo", "cut", "", "absent\x1b[2J"):
        named = name_samples(perch, recording_of(program, places(program), tmp_path / name))
        assert named.symbols == UNKNOWN
        assert "\x1b" not in named.messages + "".join(named.objects)


@pytest.mark.first_build_only
@pytest.mark.parametrize("library", ["libc.so.6", "libstdc++.so.6"])
def test_system_libraries_are_named_as_by_perf(perch, perf, library):
    path = Path(tool("g++", f"-print-file-name={library}").strip()).resolve()
    rows = re.findall(r": (\w+) +[1-9]\w* I?FUNC", tool("readelf", "-W", "--dyn-syms", path))
    recording = recording_of(path, sorted({int(row, 16) for row in rows}))
    assert name_samples(perch, recording).symbols == name_samples(perf, recording).symbols


@pytest.mark.parametrize("arch", ["arm64", "armhf", "riscv64", "s390x"])
def test_recordings_of_other_machines(perch, cross, arch):
    named = name_samples(perch, cross / arch / "fp.data", "--symfs", cross / arch / "symfs")
    pairs = [pair for pair in zip(named.symbols, named.objects) if "vdso" not in pair[1]]
    assert "[kernel.kallsyms]" in named.objects
    assert not [pair for pair in pairs if pair[0][0] in "[$" and pair[1] != "[sigpage]"]
    assert set(name_samples(perch, cross / arch / "fp.data").symbols) == {"[unknown]"}


def test_symbols_that_simpleperf_embeds(perch):
    named = name_samples(perch, require(SHARED / "recordings/simpleperf/perf_lbr.data"))
    assert set(named.symbols) == {"main"}


@pytest.mark.parametrize("is_split", [False, True])
def test_kallsyms_that_simpleperf_embeds(perch, is_split):
    start, recording = 0xFFFFFF8008080000, Recording(arch="aarch64")
    text = f"{start:x} T _text\n{start + 0x40:x} T do_idle\n".encode()
    recording.add(32769, recording.pack("I", len(text)) + text + bytes(-len(text) % 8))
    if is_split:
        whole = recording.records.pop()
        recording.add(32772, whole[:21])
        recording.add(32772, whole[21:])
        recording.add(32773)
    recording.mmap(-1, start, 0x1000, "[kernel.kallsyms]", mode=KERNEL)
    add_samples(recording, [start + 0x3F, start + 0x40], mode=KERNEL)
    assert name_samples(perch, recording).symbols == ["_text", "do_idle"]


@pytest.mark.parametrize("offset_in_file", [[], [0x1000]], ids=["oldest", "with-offset"])
def test_symbols_in_simpleperfs_older_form(perch, offset_in_file):
    recording = Recording()
    body = b"/system/lib.so\0" + recording.pack("IQIQI", 2, 0x5000, 1, 0x5010, 8) + b"_Z1fv\0"
    body += recording.words(offset_in_file)
    recording.features[128] = recording.pack("I", len(body)) + body
    recording.mmap(PID, BASE, 0x1000, "/system/lib.so", 0x1000)
    named = name_samples(perch, add_samples(recording, [BASE + 0x17, BASE + 0x18]))
    assert named.symbols == ["f()", "[unknown]"]
