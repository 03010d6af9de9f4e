"""report on branch stacks."""

import json

import pytest

from harness.coresight import SYNC, TAKEN, TracedRecording, frames, start, write_elf
from harness.perfdata import BRANCH_STACK, CALLCHAIN, USUAL_FIELDS, Event
from harness.profiles import Profile, address

MISPREDICTED, PREDICTED = 1, 2
ANY_BRANCH, ONLY_CONDITIONAL, SAVED_TYPE = 1 << 3, 1 << 10, 1 << 16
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
        "---lex +8 (COND_BWD predicted:50.0%)",
        "lex +40 (cycles:15 iter:2 avg_cycles:15)",
        "lex +8 (COND_FWD)",
        "lex +4 (cycles:6)",
        "lex +0 (CALL)",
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


def profile_of(directory, types=ANY_BRANCH):
    return Profile(directory, [Event(fields=USUAL_FIELDS | BRANCH_STACK, branch_types=types)])


def test_a_loop_is_one_path_however_often_it_went_round(perch, tmp_path):
    profile = profile_of(tmp_path)
    back = branch("lex+40", "lex+8", PREDICTED, 10, 0)
    skip = branch("lex+10", "lex+30", PREDICTED, 2, 0)
    call = branch("parse+11", "lex+0", PREDICTED, 4, 0)
    for iterations in 3, 7:
        profile.add("lex", branches=[back, skip] * iterations + [call])
    assert profile.lines(perch, "--branch-history")[2:] == [
        "---lex +8",
        "lex +40 (cycles:10 iter:5 avg_cycles:12)",
        "lex +30",
        "lex +10 (cycles:2)",
        "lex +0",
        "parse +11 (cycles:4)",
    ]


@pytest.mark.parametrize(
    "types, cycles, options, complaint",
    [
        (ANY_BRANCH, 0, [], "no cycle counts"),
        (ONLY_CONDITIONAL, 5, [], "every branch"),
        (ANY_BRANCH, 5, ["--branch-filter", "cond"], "every branch"),
    ],
)
def test_blocks_need_every_branch_and_cycles(perch, tmp_path, types, cycles, options, complaint):
    profile = profile_of(tmp_path, types)
    profile.add("lex", branches=[branch("lex+40", "lex+8", PREDICTED, cycles, CONDITIONAL)] * 2)
    assert complaint in perch.refuses("report", "--total-cycles", *profile.arguments(), *options)


@pytest.fixture
def timed_trace(tmp_path):
    """Five rounds of a loop whose conditional branch at 0x104 is passed, and whose jumps at 0x108
    and 0x110 are taken. The three take 2, 8 and 10 cycles, and 100 more in the last round."""
    nop, branch_if_not_equal, jump_ahead, jump_back = 0xD503201F, 0x54000061, 0x14000001, 0x17FFFFFC
    write_elf(tmp_path / "program", [nop, branch_if_not_equal, jump_ahead, nop, jump_back])
    not_taken, count = b"\xf6", b"\x0e"
    rounds = [
        not_taken + count + b"\x02" + TAKEN + count + b"\x08" + TAKEN + count + bytes([last])
        for last in (10, 10, 10, 10, 110)
    ]
    recording = TracedRecording()
    recording.mmap(1, 0x400000, 0x1000, "/program", time=1)
    recording.fragment(frames(0x10, SYNC + start(0x400100) + b"".join(rounds)), 10)
    return ["-i", recording.write(tmp_path / "perf.data"), "--symfs", tmp_path]


def test_cycles_of_a_trace(perch, timed_trace):
    [table] = json.loads(perch("report", "--total-cycles", "--json", *timed_trace))["tables"]
    assert [(b["range"], b["cycles"], b["count"]) for b in table["blocks"]] == [
        ("[program[10c] -> program[110]]", 150, 5),
        ("[program[100] -> program[108]]", 40, 4),  # nothing tells where the first round began
    ]
    sites = json.loads(perch("branches", "--json", *timed_trace))
    assert {site["from"]: site["cycles"] for site in sites} == {"0x108": 8, "0x110": 30}
    newest = perch("script", "--itrace=i1il2", "-F", "brstack", *timed_trace).split()[-2:]
    assert [entry.split("/")[5] for entry in newest] == [str(2 + 8), "10"]


def test_a_sample_on_a_branch_counts_its_whole_stack(perch, timed_trace):
    options = ["--itrace=i5il", *timed_trace]
    entries = perch("script", "-F", "brstack", *options).split()
    [table] = json.loads(perch("report", "-b", "--json", *options))["tables"]
    assert table["events"][0]["period"] == len(entries) == 25
