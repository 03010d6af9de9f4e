"""branches, annotate and export on emulated CoreSight traces, against what really ran."""

import json
import re
import subprocess
from collections import Counter

import pytest

from harness.programs import SHARED, require, require_tool

TYPES = {
    "indirect_jump": "ind_jmp",
    "indirect_call": "ind_call",
    "conditional_jump": "cond",
    "return": "ret",
    "call": "call",
    "jump": "jmp",
    "syscall": "syscall",
}


@pytest.fixture(scope="module", params=["a64", "a32"])
def trace(request, tmp_path_factory):
    generator = require(SHARED / "tools" / "etm" / "make-etm-recording")
    for tool in "qemu-arm", "aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc":
        require_tool(tool)
    directory = tmp_path_factory.mktemp(request.param)
    subprocess.run([generator, request.param, directory, "--scale", "1"], check=True)
    return directory


def analyse(perch, trace, *arguments):
    return perch(*arguments, "-i", trace / "perf.data", "--symfs", trace / "symfs")


def true_edges(trace):
    rows = map(str.split, (trace / "branches.txt").read_text().splitlines())
    return Counter((TYPES[r[2]], int(r[3], 16), int(r[4], 16)) for r in rows if r[2] in TYPES)


def found_edges(perch, trace, *options):
    sites = json.loads(analyse(perch, trace, "branches", "--json", *options))
    return {
        (site["type"], int(site["from"], 16), int(target["to"], 16)): target["count"]
        for site in sites
        for target in site["targets"]
        if site["type"] in TYPES.values()
    }


def test_edges_are_exact(perch, trace):
    truth = true_edges(trace)
    indirect = {edge: count for edge, count in truth.items() if edge[0] == "ind_jmp"}
    assert found_edges(perch, trace, "--type", "ind_jmp") == indirect != {}
    assert found_edges(perch, trace) == truth


def test_stacks_made_from_the_trace_have_its_edges(perch, trace):
    found = found_edges(perch, trace, "--itrace=i50il16", "--type", "ind_jmp")
    assert len(found) > 5
    assert found.keys() <= true_edges(trace).keys()


def test_every_instruction_has_its_count(perch, trace):
    ran = Counter(int(row.split()[1], 16) for row in (trace / "instructions.txt").open())
    taken = Counter()
    for (_, source, _), count in true_edges(trace).items():
        taken[source] += count
    listings = json.loads(analyse(perch, trace, "annotate", "--json"))
    items = {int(i["address"], 16): i for listing in listings for i in listing["instructions"]}
    code = {address: item for address, item in items.items() if item["kind"] != "data"}
    assert {address: item["samples"] for address, item in code.items() if item["samples"]} == ran
    assert all(item["executions"] == ran[address] for address, item in code.items())
    assert all(
        i["taken"] == taken[a] for a, i in code.items() if "taken" in i and i["kind"] == "jump"
    )
    assert re.search(r"0\.00 +never :", analyse(perch, trace, "annotate", "_int_malloc"))


def test_bolt_export_has_the_programs_branches(perch, trace):
    rows = map(str.split, analyse(perch, trace, "export", "--format", "bolt").splitlines())
    found = {(int(r[1], 16), int(r[2], 16)): int(r[3]) for r in rows if r[0] == "B"}
    assert found == {
        (source, target): count
        for (kind, source, target), count in true_edges(trace).items()
        if kind != "syscall" and source < 2**32
    }


def test_script_filters_traced_branches(perch, trace):
    text = analyse(perch, trace, "script", "--itrace=b", "-F", "ip,addr", "--branch-filter=ind_jmp")
    ends = (re.findall(r"\w+", line) for line in text.splitlines())
    found = Counter(("ind_jmp", int(source, 16), int(target, 16)) for source, target in ends)
    assert found == {edge: n for edge, n in true_edges(trace).items() if edge[0] == "ind_jmp"}
