"""report on branch stacks."""

import pytest

from harness.perfdata import BRANCH_STACK, CALLCHAIN, USUAL_FIELDS, Event
from harness.profiles import Profile, address

MISPREDICTED, PREDICTED = 1, 2
ANY_BRANCH, SAVED_TYPE = 1 << 3, 1 << 16
CONDITIONAL, CALL = 1, 4


def branch(source, target, prediction, cycles, kind):
    return address(source), address(target), prediction | cycles << 4 | kind << 20


@pytest.fixture
def loop(tmp_path):
    """parse calls lex, which goes round a loop twice."""
    fields = USUAL_FIELDS | CALLCHAIN | BRANCH_STACK
    profile = Profile(tmp_path, [Event(fields=fields, branch_types=ANY_BRANCH | SAVED_TYPE)])
    newest_first = [
        branch("lex+40", "lex+8", MISPREDICTED, 10, CONDITIONAL),
        branch("lex+40", "lex+8", PREDICTED, 20, CONDITIONAL),
        branch("lex+4", "lex+8", PREDICTED, 6, CONDITIONAL),
        branch("parse+11", "lex+0", PREDICTED, 4, CALL),
    ]
    profile.add("main;parse;lex", 1000, branches=newest_first)
    return profile


def test_each_branch_counts_once(perch, loop):
    assert loop.lines(perch, "-b", "-s", "symbol_from,symbol_to,mispredict") == [
        "50.00% [k] lex [k] lex N",
        "25.00% [k] lex [k] lex Y",
        "25.00% [k] parse [k] lex N",
    ]
    assert loop.tables(perch, "-b")[0]["events"] == [
        {"name": "cpu-clock", "samples": 1, "period": 4}
    ]


def test_the_header_feature_chooses_the_branch_view(perch, loop):
    assert "Source Symbol" not in loop.report(perch)
    loop.recording.features[15] = b""
    assert "Source Symbol" in loop.report(perch)
    assert "Source Symbol" not in loop.report(perch, "--no-branch-stack")


def test_a_branch_filter_applies_after_the_fact(perch, loop):
    lines = loop.lines(perch, "-b", "--branch-filter", "any_call", "-s", "addr_from,addr_to,cycles")
    assert lines == ["100.00% [k] parse+0xb [k] lex+0x0 4"]


def test_the_history_goes_on_into_the_callers(perch, loop):
    assert loop.lines(perch, "--branch-history") == [
        "100.00% lex+16 [k] lex [kernel.kallsyms] 75.0% 0 10 - -",
        "|",
        "---lex +8",
        "lex +40 (predicted:0.0% cycles:10)",
        "lex +8",
        "lex +40 (cycles:20)",
        "lex +8",
        "lex +4 (cycles:6)",
        "lex +0",
        "parse +11 (cycles:4)",
        "main +16",
    ]


def test_cycles_belong_to_the_block_before_their_branch(perch, loop):
    assert loop.lines(perch, "--total-cycles") == [
        "75.00% 30 71.43% 15 [lex+8 -> lex+40] [kernel.kallsyms]",
        "15.00% 6 28.57% 6 [lex+0 -> lex+4] [kernel.kallsyms]",
    ]
    [table] = loop.tables(perch, "--total-cycles")
    assert [(block["cycles"], block["count"]) for block in table["blocks"]] == [(30, 2), (6, 1)]
