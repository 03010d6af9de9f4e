"""report on emulated CoreSight traces, against what really ran."""

import json

from test_branches_trace import analyse, trace, true_edges  # noqa: F401 (a fixture)


def test_report_counts_every_instruction_and_branch(perch, trace):  # noqa: F811
    def total(*options):
        [table] = json.loads(analyse(perch, trace, "report", "--json", *options))["tables"]
        return sum(row["samples"] for row in table["rows"])

    assert total() == json.loads((trace / "truth.json").read_text())["totals"]["instructions"]
    jumps = sum(count for (kind, _, _), count in true_edges(trace).items() if kind == "ind_jmp")
    assert total("-b", "--branch-filter", "ind_jmp") == jumps
