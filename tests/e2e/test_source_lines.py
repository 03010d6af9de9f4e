"""Lines and inlined functions against llvm-symbolizer, in every way of packaging DWARF."""

import json
import os
import random
import re
import shutil


import pytest

from harness.naming import build_id, tool
from harness.perfdata import (
    CALLCHAIN,
    CONTEXT_KERNEL,
    CONTEXT_USER,
    KERNEL,
    USUAL_FIELDS,
    Event,
    Recording,
)
from harness.programs import PROGRAMS, compile_program, require_tool
from harness.stacks import PID, functions_of, map_binary

BASE = 0x10000000


def run(directory, name, *arguments):
    tool(require_tool(name), *arguments, cwd=directory)


def build_inlines(directory, compiler, *flags):
    common = [compiler, "-O2", "-g", "-ffunction-sections", *flags]
    language = ["-x", "c++" if "++" in compiler else "c"]
    run(directory, *common, *language, "-c", PROGRAMS / "inlines.c", "-o", "a.o")
    run(directory, *common, *language, "-c", PROGRAMS / "inlines.c", "-o", "b.o", "-DOTHER_UNIT")
    run(directory, *common, "a.o", "b.o", "-Wl,--gc-sections,--build-id", "-o", "program")
    return directory / "program"


def addresses_in(binary, pattern="^main|other_unit"):
    found = functions_of(binary).items()
    return sorted(at for name, addresses in found if re.search(pattern, name) for at in addresses)


def record_addresses(binary, addresses):
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    map_binary(recording, binary, BASE)
    for address in addresses:
        recording.sample(PID, BASE + address, chain=[CONTEXT_USER, BASE + address])
    return recording.write(binary.with_name("perf.data"))


def comparable(frames):
    """The outermost function is named by its symbol, so only its line is DWARF's."""
    frames = [(name, os.path.normpath(path), int(line)) for name, path, line in frames]
    frames = [frame if frame[2] else (frame[0], "", 0) for frame in frames]
    return [*frames[:-1], frames[-1][1:]]


def by_perch(perch, binary, addresses, *options):
    return chains_in(perch, record_addresses(binary, addresses), *options)


def chains_in(perch, data, *options):
    fields = ["-F", "ip,sym,srcline", "--full-source-path", "--no-demangle"]
    samples = perch("script", "-i", data, *fields, *options).split("\n\n")[:-1]
    frame = re.compile(r"^\t *\w+ (.*)(?:\n  (.*?)(?::(\d+))?(?: \(inlined\))?$)?", re.M)
    return [
        comparable((name, path, line or 0) for name, path, line in frame.findall(sample))
        for sample in samples
    ]


def by_llvm(binary, addresses):
    command = [
        require_tool("llvm-symbolizer"),
        "--output-style=JSON",
        "--no-demangle",
        "-e",
        binary,
    ]
    text = tool(*command, input="".join(f"{address:#x}\n" for address in addresses))
    return [
        comparable(
            (f["FunctionName"], f["FileName"], f["Line"]) for f in json.loads(line)["Symbol"]
        )
        for line in text.splitlines()
    ]


def expected_of(binary, addresses):
    expected = by_llvm(binary, addresses)
    assert max(map(len, expected)) >= 3
    return expected


@pytest.mark.parametrize(
    "command",
    [
        *(f"gcc -gdwarf-{version}" for version in (2, 3, 4, 5)),
        *(f"clang -gdwarf-{version}" for version in (2, 4, 5)),
        "gcc -gdwarf64",
        "gcc -flto",
        "g++ -fdebug-types-section",
        "clang++ -fuse-ld=lld",
        "s390x-linux-gnu-gcc",
        "arm-linux-gnueabihf-gcc -marm",
    ],
)
def test_compilers_and_versions(perch, tmp_path, command):
    binary = build_inlines(tmp_path, *command.split())
    addresses = addresses_in(binary)
    assert by_perch(perch, binary, addresses) == expected_of(binary, addresses)


@pytest.mark.parametrize("command", ["gcc -gdwarf-4", "gcc", "gcc -fuse-ld=gold", "clang"])
def test_code_that_the_linker_dropped_is_ignored(perch, tmp_path, command):
    binary = build_inlines(tmp_path, *command.split())
    expected = expected_of(binary, addresses_in(binary))
    build_inlines(tmp_path, *command.split(), "-DDEAD_CODE")
    assert by_perch(perch, binary, addresses_in(binary)) == expected


def separate(directory):
    run(directory, "objcopy", "--only-keep-debug", "program", "program.debug")
    run(directory, "objcopy", "--strip-debug", "--add-gnu-debuglink=program.debug", "program")


def compress(method):
    option = f"--compress-debug-sections={method}"
    return lambda directory: run(directory, "objcopy", option, "program")


def share_with_dwz(*options):
    def package(directory):
        shutil.copy(directory / "program", directory / "twin")
        run(directory, "dwz", *options, "-m", "common.debug", "program", "twin")

    return package


def gather(packer):
    def package(directory):
        run(directory, packer, "-e", "program", "-o", "program.dwp")
        for path in directory.glob("*.dwo"):
            path.unlink()

    return package


PACKAGINGS = {
    "separate": ("gcc", "", separate),
    **{name: ("gcc", "", compress(name)) for name in ("zlib", "zlib-gnu", "zstd")},
    "dwz": ("g++", "", share_with_dwz()),
    "dwz-5": ("g++", "", share_with_dwz("-5")),
    "gcc-dwo-4": ("g++ -gdwarf-4", "-gsplit-dwarf", None),
    "gcc-dwo-5": ("g++", "-gsplit-dwarf", None),
    "clang-dwo-5": ("clang++", "-gsplit-dwarf", None),
    "clang-in-objects": ("clang", "-gsplit-dwarf=single", None),
    "dwp-4": ("gcc -gdwarf-4", "-gsplit-dwarf", gather("dwp")),
    "dwp-5": ("clang", "-gsplit-dwarf", gather("llvm-dwp")),
}


@pytest.mark.parametrize("name", PACKAGINGS)
def test_packaging_changes_nothing(perch, tmp_path, name):
    command, flags, package = PACKAGINGS[name]
    binary = build_inlines(tmp_path, *command.split())
    addresses = addresses_in(binary)
    expected = expected_of(binary, addresses)
    if flags:
        build_inlines(tmp_path, *command.split(), flags)
    if package:
        package(tmp_path)
    assert by_perch(perch, binary, addresses, "--jobs", "4") == expected


@pytest.mark.parametrize("compiler", ["x86_64-linux-gnu-gcc", "s390x-linux-gnu-gcc"])
def test_a_kernel_modules_debug_sections_are_relocated(perch, tmp_path, compiler):
    flags = ["-O2", "-g", "-gz", "-r", "-fno-reorder-functions", "-Wl,--build-id"]
    module = compile_program("inlines.c", tmp_path / "sample.ko", *flags, compiler=compiler)
    addresses, base = addresses_in(module), 0xFFFFFFFFC0000000
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    recording.mmap(-1, base, 4096, module, build_id=build_id(module), mode=KERNEL)
    for address in addresses:
        recording.sample(PID, base + address, mode=KERNEL, chain=[CONTEXT_KERNEL, base + address])
    data = recording.write(tmp_path / "perf.data")
    assert chains_in(perch, data) == expected_of(module, addresses)


def test_a_missing_split_file_leaves_the_lines_and_is_reported(perch, tmp_path):
    binary = build_inlines(tmp_path, "gcc", "-gsplit-dwarf")
    shutil.copy(tmp_path / "a.dwo", tmp_path / "b.dwo")
    data = record_addresses(binary, addresses_in(binary, "other_unit"))
    result = perch.run("script", "-i", data, "-F", "ip,sym,srcline")
    assert "inlines.h:" in result.stdout and "innermost" not in result.stdout
    assert ".dwo files are missing or from another build" in result.stderr


@pytest.mark.first_build_only
def test_rust(perch, tmp_path):
    run(tmp_path, "rustc", "-O", "-g", PROGRAMS / "inlines.rs", "-o", "program")
    binary = tmp_path / "program"
    addresses = random.Random(1).sample(addresses_in(binary, "^_(ZN|R)"), 2000)
    assert by_perch(perch, binary, addresses) == expected_of(binary, addresses)


@pytest.mark.first_build_only
def test_go(perch, tmp_path):
    run(tmp_path, "go", "build", "-ldflags=-B=0x12345678", "-o", "program", PROGRAMS / "inlines.go")
    binary = tmp_path / "program"
    addresses = random.Random(1).sample(addresses_in(binary, r"^(main|runtime)\."), 2000)
    assert by_perch(perch, binary, addresses) == expected_of(binary, addresses)


def test_damaged_debug_and_unwind_sections_are_survived(perch, tmp_path):
    binary = build_inlines(tmp_path, "clang")
    good, addresses = binary.read_bytes(), addresses_in(binary)[::7]
    sections = re.findall(
        r"\.(?:debug_|eh_frame)\w* +\w+ +\w+ (\w+) (\w+)", tool("readelf", "-SW", binary)
    )
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    chance = random.Random(1)
    for number in range(1, 201):
        damaged = bytearray(good)
        start, size = (int(field, 16) for field in chance.choice(sections))
        for _ in range(chance.randint(1, 6)):
            damaged[start + chance.randrange(min(size, 600))] = chance.choice([0, 255, number])
        path = tmp_path / f"damaged{number}"
        path.write_bytes(damaged)
        recording.mmap(PID, BASE * number, len(good), path)
        for address in addresses:
            recording.sample(PID, 0, chain=[CONTEXT_USER, BASE * number + address])
    data = recording.write(tmp_path / "perf.data")
    text = perch("script", "-i", data, "-F", "ip,sym,srcline", "--symfs", "/")
    assert "innermost" in text
    assert text.count("\n\n") == 200 * len(addresses)
