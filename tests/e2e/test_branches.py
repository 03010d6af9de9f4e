"""perch branches and the PGO exports, on synthetic branch stacks."""

import json
import struct

import pytest

from harness.binaries import PID, branch, branch_event, dispatch_program
from harness.programs import SHARED, require

SHIFT = 0x5555_0000_0000
KERNEL_ENTRY = 0xFFFFFFFF81000000
SAVED_INDIRECT_JUMP = 3


@pytest.fixture
def code(tmp_path):
    return dispatch_program(tmp_path, "-pie")


def record(code, event=None, **flags):
    """Three samples of one path through the program, which is loaded away from its addresses."""
    path = [
        ("dispatch", "case_a"),
        ("loop_back", "top"),
        ("dispatch", "case_a"),
        ("direct_call", "helper"),
        ("helper_return", "virtual_call"),
        ("virtual_call", "helper"),
        ("helper_return", "after_virtual_call"),
        ("after_virtual_call", "top"),
        ("dispatch", "case_b"),
    ]
    made = code.recording([event or branch_event()], SHIFT)
    for n in range(3):
        stack = [
            branch(
                code[a] + SHIFT, code[b] + SHIFT, mispredicted=b == "case_b", cycles=n + 1, **flags
            )
            for a, b in path
        ]
        stack.append(branch(code["case_b"] + SHIFT, KERNEL_ENTRY))
        made.sample(PID, code["case_b"] + SHIFT, branches=[*stack[::-1], (0, 0, 0)])
    return made


@pytest.fixture
def recorded(code, tmp_path):
    return record(code).write(tmp_path / "perf.data")


def sites(perch, *options):
    return json.loads(perch("branches", "--json", *options))


def test_a_site_has_its_targets_and_measures(perch, code, recorded):
    (site,) = sites(perch, "--type", "ind_jmp")
    assert site.pop("file").endswith("dispatch.S")
    assert site == {
        "from": hex(code["dispatch"]),
        "symbol": "_start",
        "dso": "dispatch",
        "type": "ind_jmp",
        "count": 9,
        "line": 9,
        "mispredicted": 3,
        "cycles": 2,
        "targets": [
            {"to": hex(code["case_a"]), "symbol": "_start", "count": 6},
            {"to": hex(code["case_b"]), "symbol": "_start", "count": 3},
        ],
    }
    text = perch("branches", "--type", "ind_jmp")
    assert "33.33%" in text and f"66.67% -> {code['case_a']:#x}" in text


@pytest.mark.parametrize(
    "filters, types",
    [
        ("any", "call cond ind_call ind_jmp irq jmp ret"),
        ("any_call", "call ind_call irq"),
        ("any_call,u", "call ind_call"),
        ("k", "irq"),
        ("call,COND", "call cond"),
        ("ind_call", "ind_call"),
        ("any_ret,no_tx", "ret"),
        ("in_tx", ""),
    ],
)
def test_types_come_from_the_binary(perch, recorded, filters, types):
    assert sorted(site["type"] for site in sites(perch, "--type", filters)) == types.split()


def test_without_the_binary_only_saved_types_are_known(perch, code, recorded, tmp_path):
    record(code, saved_type=SAVED_INDIRECT_JUMP).write(tmp_path / "saved.data")
    code.path.unlink()
    assert {site["type"] for site in sites(perch)} == {"unknown"}
    assert "30 branches of unknown type" in perch.run("branches", "--type", "ind_jmp").stderr
    assert sum(s["count"] for s in sites(perch, "-i", "saved.data", "--type", "ind_jmp")) == 27


def test_a_filter_that_the_processor_refused_is_applied(perch, code, tmp_path):
    made = record(code)
    plain = made.attr(made.events[0])
    noted = plain[:120] + struct.pack("<II", 1 << 12, 0x42524654)
    (tmp_path / "perf.data").write_bytes(made.as_file().replace(plain, noted))
    assert [(site["type"], site["count"]) for site in sites(perch)] == [("ind_jmp", 9)]
    assert "give no ranges" in perch.run("export", "--format", "bolt").stderr


def test_sites_can_be_narrowed(perch, recorded):
    assert [site["type"] for site in sites(perch, "--symbols", "helper")] == ["ret"]
    assert [site["count"] for site in sites(perch, "--percent-limit", 15)] == [9, 6]
    assert sites(perch, "--dsos", "other") == []


def test_refusals(perch, code, recorded, tmp_path):
    assert "ind_jmp" in perch.refuses("branches", "--type", "indirect")
    assert "only while recording" in perch.refuses("branches", "--type", "stack")
    assert "bolt" in perch.refuses("export", "--format", "gcov")
    assert "does not map it" in perch.refuses("export", "--format=bolt", "--binary", perch.path)
    code.write_samples(recorded, [code["top"]])
    assert "record with -b" in perch.refuses("branches")
    assert "record with -b" in perch.refuses("export", "--format", "bolt", "-o", "out")
    assert not list(tmp_path.glob("out*"))


def test_bolt_export(perch, code, recorded, tmp_path):
    moved = tmp_path / "elsewhere" / "dispatch"
    moved.parent.mkdir()
    lines = perch("export", "--format", "bolt").splitlines()
    assert f"B {code['dispatch']:x} {code['case_b']:x} 3 3" in lines
    assert f"F {code['top']:x} {code['dispatch']:x} 6" in lines
    assert f"F {code['case_a']:x} {code['direct_call']:x} 3" in lines
    assert f"f {code['virtual_call']:x} {code['virtual_call']:x} 3" in lines
    assert sum(int(line.split()[3]) for line in lines if line[0] == "B") == 27

    code.path.rename(moved)
    perch("export", "--format", "bolt", "--binary", moved, "-o", "out")
    assert f"B {code['dispatch']:x} {code['case_b']:x} 3 3" in (tmp_path / "out").read_text()


def counted_lists(text):
    lines, lists = text.splitlines(), []
    while lines:
        count = int(lines[0])
        lists.append(lines[1 : 1 + count])
        del lines[: 1 + count]
    return lists


def test_autofdo_and_profgen_exports(perch, code, recorded):
    ranges, samples, branches = counted_lists(perch("export", "--format", "autofdo"))
    assert f"{code['top']:x}-{code['dispatch']:x}:6" in ranges
    assert samples == [f"{code['case_b']:x}:3"]
    assert f"{code['dispatch']:x}->{code['case_a']:x}:6" in branches

    base = code["_start"] & ~0xFFF
    ranges, branches = counted_lists(perch("export", "--format", "llvm-profgen"))
    assert f"{code['top'] - base:x}-{code['dispatch'] - base:x}:6" in ranges
    assert f"{code['dispatch'] - base:x}->{code['case_a'] - base:x}:6" in branches


@pytest.mark.parametrize("name", ["perf.data.branch-4.14", "perf.data.raw_callgraph_branch-3.4"])
def test_every_branch_of_a_real_recording_is_counted(perch, perf, name):
    path = require(SHARED / "recordings" / "quipper" / name)
    entries = [
        word.split("/") for word in perf("script", "-f", "-F", "brstack", "-i", path).split()
    ]
    taken = [entry for entry in entries if "0x0" not in entry[:2]]
    found = sites(perch, "-i", path, "--jobs", 1)
    assert sum(site["count"] for site in found) == len(taken)
    assert sum(site.get("mispredicted", 0) for site in found) == sum(e[2] == "M" for e in taken)
    assert found == sites(perch, "-i", path, "--jobs", 4)


def test_script_and_report_filter_after_the_fact(perch, code, recorded):
    entries = perch("script", "-F", "brstack", "--branch-filter", "ind_jmp").split()
    assert [entry.split("/")[0] for entry in entries] == [hex(code["dispatch"] + SHIFT)] * 9
    report = ["report", "--stdio", "-b", "-q", "--sort", "symbol_from,symbol_to"]
    rows = [row.split() for row in perch(*report, "--branch-filter", "any_ret").splitlines() if row]
    assert rows == [["100.00%", "[.]", "helper", "[.]", "_start"]]
