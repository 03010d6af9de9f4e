"""Names in the kernel, its modules, BPF programs and the vdso."""

import os
import shutil
import subprocess

import pytest

from harness.naming import (
    PID,
    add_samples,
    build_id,
    functions,
    local_recording,
    map_kernel,
    name_samples,
    tool,
)
from harness.perfdata import KERNEL, Recording, padded
from harness.programs import compile_program, require_tool

TEXT, MODULE, SLIDE = 0xFFFFFFFF81000000, 0xFFFFFFFFC0000000, 0x5E00000
KERNEL_ID = bytes(range(20))
KALLSYMS = f"""\
{TEXT:x} T _text
{TEXT:x} T startup
{TEXT + 0x100:x} t schedule
{TEXT + 0x20000:x} t init_only
{MODULE:x} t disk_read\t[my_disk]
{MODULE + 0x80:x} t disk_write\t[my_disk]
{MODULE + 0x90000:x} t unannounced\t[late]
"""


def kernel_samples(addresses, text=TEXT, module=MODULE, identity=KERNEL_ID, **module_settings):
    recording = Recording(arch=os.uname().machine)
    map_kernel(recording, text, identity)
    settings = {"path": "/lib/modules/my-disk.ko.xz", "mode": KERNEL, **module_settings}
    recording.mmap(-1, module, 0x1000, **settings)
    return add_samples(recording, addresses, mode=KERNEL)


def cache_kallsyms(home):
    entry = home / ".debug/.build-id" / KERNEL_ID[:1].hex() / KERNEL_ID[1:].hex()
    entry.mkdir(parents=True)
    (entry / "kallsyms").write_text(KALLSYMS)


def test_kallsyms_names_kernel_modules_and_unmapped_code(perch, tmp_path):
    (tmp_path / "list").write_text(KALLSYMS)
    expected = {
        TEXT + 1: ("startup", "[kernel.kallsyms]"),
        TEXT + 0x20001: ("init_only", "[kernel.kallsyms]"),
        MODULE + 0x81: ("disk_write", "[my_disk]"),
        MODULE + 0x90001: ("unannounced", "[late]"),
        MODULE + 0x50000: ("[unknown]", "[unknown]"),
    }
    named = name_samples(perch, kernel_samples(expected), "--kallsyms", "list")
    assert list(zip(named.symbols, named.objects)) == list(expected.values())


def test_a_list_from_another_boot_names_the_kernel_but_no_module(perch, tmp_path):
    cache_kallsyms(tmp_path)
    moved = MODULE + 0x40
    recording = kernel_samples([TEXT + SLIDE + 0x101, moved + 0x50], TEXT + SLIDE, moved)
    assert name_samples(perch, recording).symbols == ["schedule", "[unknown]"]


@pytest.mark.parametrize("identity", [KERNEL_ID, None])
def test_the_running_kernel_does_not_name_another(perch, identity):
    named = name_samples(perch, kernel_samples([TEXT + 0x101], identity=identity))
    assert named.symbols == ["[unknown]"] and "--kallsyms" in named.messages


def test_an_image_is_moved_to_where_it_ran_and_checked(perch, tmp_path):
    flags = ["-no-pie", "-Wl,--build-id,--defsym=_text=_start"]
    image = compile_program("named_functions.c", tmp_path / "vmlinux", *flags)
    table = functions(image)
    address = TEXT + table["main"][0] - table["_start"][0]
    named = name_samples(perch, kernel_samples([address], identity=build_id(image)), "-k", image)
    assert (named.symbols, named.objects) == (["main"], [str(image)])
    named = name_samples(perch, kernel_samples([address]), "-k", image)
    assert named.symbols == ["[unknown]"] and "differs" in named.messages


@pytest.mark.parametrize("packer, suffix", [("xz", ".xz"), ("gzip", ".gz"), ("zstd", ".zst")])
def test_a_compressed_module_file(perch, tmp_path, packer, suffix):
    module = compile_program("named_functions.c", tmp_path / "m.ko", "-r", "-Wl,--build-id")
    address, identity = MODULE + functions(module)["give_up"][0], build_id(module)
    tool(require_tool(packer), module)
    recording = kernel_samples([address], path=f"{module}{suffix}", build_id=identity)
    assert name_samples(perch, recording).symbols == ["give_up"]


def test_code_comes_from_a_saved_kcore(perch, tmp_path):
    """The list and the code are in the recording's directory, and then in its archive."""
    saved = tmp_path / "saved" / "kcore_dir"
    saved.mkdir(parents=True)
    recording = kernel_samples([TEXT + 0x100])
    recording.arch = "x86_64"
    recording.write(saved.parent / "data")
    (saved / "kallsyms").write_text(KALLSYMS + f"{TEXT + 0x103:x} t next\n")
    header = b"\x7fELF\2\1\1".ljust(16, b"\0")
    header += recording.pack("HHIQQQIHHHHHH", 4, 62, 1, 0, 64, 0, 0, 64, 56, 1, 0, 0, 0)
    header += recording.pack("IIQQQQQQ", 1, 5, 120, TEXT + 0x100, 0, 3, 3, 1)
    (saved / "kcore").write_bytes(header + b"\x0f\x31\xc3")
    perch("archive", "saved")
    for path in ("saved", "saved.tar"):
        assert "rdtsc" in perch("annotate", "--stdio", "-i", path, "schedule")


def test_bpf_programs_come_and_go(perch):
    recording = Recording()
    for name, flags in (("bpf_prog_1_first", 0), ("bpf_prog_1_first", 1), ("bpf_prog_2_next", 0)):
        body = recording.pack("QIHH", MODULE, 0x100, 1, flags) + padded(name)
        recording.add_with_origin(17, body, 0, PID, PID, len(recording.records) + 1)
        add_samples(recording, [MODULE + 8], mode=KERNEL)
    named = name_samples(perch, recording)
    assert named.symbols == named.objects == ["bpf_prog_1_first", "[unknown]", "bpf_prog_2_next"]


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="x32 is an x86 ABI")
def test_the_program_decides_which_vdso_a_process_has(perch, tmp_path):
    (tmp_path / "code.s").write_text(".globl _start\n.type _start,@function\n_start: .fill 64\n")
    recording, expected = local_recording(), []
    for abi, emulation in (("x32", "elf32_x86_64"), ("32", "elf_i386")):
        tool("as", f"--{abi}", "code.s", "-o", "code.o", cwd=tmp_path)
        link = ["ld", "-m", emulation, "-shared", "-z", "noseparate-code", "code.o"]
        tool(*link, "-o", f"vdso{abi}.so", cwd=tmp_path)
        image = tmp_path / f"vdso{abi}.so"
        shutil.copy(image, tmp_path / f"program{abi}")
        time = len(recording.records) + 1
        recording.comm(PID, abi, time, is_exec=True)
        recording.mmap(PID, 0x400000, 0x1000, f"/program{abi}", time=time)
        recording.mmap(PID, 0xF7000000, 0x2000, "[vdso]", time=time)
        add_samples(recording, [0xF7000000 + functions(image)["_start"][0]])
        expected.append(f"[vdso{abi}]")
    named = name_samples(perch, recording, "--symfs", tmp_path)
    assert (named.symbols, named.objects) == (["_start"] * 2, expected)


def test_a_32_bit_vdso_is_not_named_from_the_saved_64_bit_one(perch, cross):
    arguments = [cross / "arm64/fp.data", "--symfs", cross / "arm64/symfs"]

    def names_in_vdso32():
        named = name_samples(perch, *arguments)
        return {name for name, dso in zip(named.symbols, named.objects) if dso == "[vdso32]"}

    assert names_in_vdso32() == {"[unknown]"}
    symfs = shutil.copytree(cross / "arm64/symfs", perch.home / "symfs")
    shutil.copy(cross / "arm64/vdso32.so", symfs)
    arguments[2] = symfs
    exported = {name.split("@")[0] for name in functions(symfs / "vdso32.so")}
    named = names_in_vdso32() - {"[unknown]"}
    assert named and named <= exported


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="needs i386 processes")
@pytest.mark.parametrize("saving", [[], ["-B", "-N", "--no-buildid-mmap"]], ids=["saved", "live"])
def test_a_32_bit_process_on_this_kernel(perch, can_record, tmp_path, saving):
    try:
        program = compile_program("clock_loop.c", tmp_path / "loop", "-m32")
        subprocess.run([program], check=True)
    except (subprocess.CalledProcessError, OSError):
        pytest.skip("32-bit programs cannot be built or run here")
    perch("record", *saving, "-F", 20000, "-o", "loop.data", program)
    named = name_samples(perch, "loop.data")
    names = {name for name, dso in zip(named.symbols, named.objects) if dso == "[vdso32]"}
    assert names & {"__vdso_clock_gettime64", "__vdso_clock_gettime"}
