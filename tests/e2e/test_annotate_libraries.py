"""Whole static C libraries: perch's instruction boundaries and branch targets against objdump's."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from harness.binaries import Binary
from harness.programs import require, require_tool

CONDITIONS = "(?:eq|ne|cs|cc|mi|pl|vs|vc|hi|ls|ge|lt|gt|le)?"
ARM_BRANCH = rf"(?:b|bl|blx){CONDITIONS}(?:\.[nw])?|cbn?z"
LIBRARIES = {
    "a64": ("aarch64-linux-gnu", "/usr/aarch64-linux-gnu/lib", r"bl?|b\.\w+|[ct]bn?z"),
    "t32": ("arm-linux-gnueabihf", "/usr/arm-linux-gnueabihf/lib", ARM_BRANCH),
    "a32": ("arm-linux-gnueabihf", "/usr/arm-linux-gnueabi/lib", ARM_BRANCH),
    "x86-64": ("x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", r"j\w+|call|loop\w*"),
    "riscv": ("riscv64-linux-gnu", "/usr/riscv64-linux-gnu/lib", r"j|jal|b(?:eq|ne|[lg][te])\w*"),
}
LINE = re.compile(r"(?m)^ *([0-9a-f]+):\t(?:(?:addr32|bnd) )?(\S+)[ \t]*(.*)$")
TARGET = re.compile(r"(?:[^*]*[ ,])?([0-9a-f]+) <")


def link_whole(library, triple, output):
    command = [require_tool(f"{triple}-gcc"), "-o", output, "-static", "-nodefaultlibs"]
    command += ["-Wl,--defsym=main=_start,--defsym=_DYNAMIC=_start,-z,muldefs"]
    command += ["-Wl,--build-id,--no-warn-mismatch"]
    command += ["-Wl,--whole-archive", library, "-Wl,--no-whole-archive", "-lgcc", "-lgcc_eh"]
    subprocess.run(command, check=True, capture_output=True)
    return Binary(output, triple)


@pytest.mark.first_build_only
@pytest.mark.parametrize("name", LIBRARIES)
def test_agrees_with_objdump(perch, tmp_path, name):
    triple, directory, branch_pattern = LIBRARIES[name]
    binary = link_whole(require(Path(directory) / "libc.a"), triple, tmp_path / "libc")
    functions = re.findall(r"(\w+) +(\w+) I?FUNC", binary.tool("readelf", "-sW"))
    thumb_bit = triple.startswith("arm")
    bounds = {(int(start, 16) & ~thumb_bit, int(size, 0)) for start, size in functions}
    binary.write_samples(tmp_path / "perf.data", sorted({start for start, _ in bounds}))

    is_branch = re.compile(branch_pattern).fullmatch
    expected = {}
    for address, mnemonic, operands in LINE.findall(
        binary.tool("objdump", "-dz", "--no-show-raw-insn")
    ):
        if mnemonic not in (".word", ".short", ".byte"):
            target = is_branch(mnemonic) and TARGET.match(operands)
            expected[int(address, 16)] = int(target[1], 16) if target else None

    found, undecoded = {}, 0
    for listing in json.loads(perch("annotate", "--json")):
        for item in listing["instructions"]:
            if item["kind"] != "data":
                # objdump does not see a direct branch in RISC-V's auipc and jalr.
                is_direct = item["target"] and not item["text"].startswith(("jalr ", "jr "))
                found[int(item["address"], 16)] = int(item["target"], 16) if is_direct else None
                undecoded += item["text"].startswith(".byte")

    inside = {a for start, size in bounds for a in range(start, start + size) if a in expected}
    assert len(inside) > 200_000
    assert sorted(inside - found.keys())[:10] == []
    assert [hex(a) for a, target in found.items() if expected.get(a, -1) != target][:10] == []
    assert undecoded < 100  # obsolete coprocessor instructions of 32-bit Arm
