"""report's tables and call graphs: against sums worked out here, and against perf's text."""

import struct
from collections import Counter

import pytest

from harness.perfdata import ADDR, CONTEXT_USER, USUAL_FIELDS, Event
from harness.profiles import COMMS, Profile
from harness.programs import SHARED, require

FLAT = ["--no-children", "-g", "none"]
WEIGHT, DATA_SOURCE = 1 << 14, 1 << 15


@pytest.fixture
def small(tmp_path):
    profile = Profile(tmp_path)
    profile.add("main;parse;lex", 40)
    profile.add("main;eval;eval;alloc", 30)
    profile.add("main;eval", 20, cpu=1)
    profile.add("main;parse;alloc", 10, pid=20)
    return profile


def test_the_default_text(perch, small):
    text = small.report(perch, "--percent-limit", "45")
    assert [line.rstrip() for line in text.splitlines()][3:] == [
        "# Total Lost Samples: 0",
        "#",
        "# Samples: 4  of event 'cpu-clock'",
        "# Event count (approx.): 100",
        "#",
        "# Children      Self  Command  Shared Object      Symbol",
        "# ........  ........  .......  .................  .........",
        "#",
        "    90.00%     0.00%  first    [kernel.kallsyms]  [k] main",
        "            |",
        "            ---main",
        "               |",
        "                --50.00%--eval",
        "",
        "    50.00%    20.00%  first    [kernel.kallsyms]  [k] eval",
        "",
        "",
    ]


def paths_of(nodes, prefix=()):
    for node in nodes:
        yield (*prefix, node["name"]), node["period"]
        yield from paths_of(node.get("children", []), (*prefix, node["name"]))


@pytest.mark.parametrize("order", ["caller", "callee"])
def test_rows_and_trees_add_up(perch, tmp_path, order):
    profile = Profile(tmp_path)
    own, children, trees = Counter(), Counter(), {}
    for pid, frames, period in profile.add_random(seed=1, count=3000):
        own[COMMS[pid], frames[-1]] += period
        ordered = frames if order == "caller" else frames[::-1]
        for name in set(frames):
            children[COMMS[pid], name] += period
            path = ordered if name == frames[-1] else ordered[ordered.index(name) :]
            for depth in range(len(path)):
                trees.setdefault((COMMS[pid], name), Counter())[tuple(path[: depth + 1])] += period
    [table] = profile.tables(perch, "-g", f"0,{order}", "--jobs", "3")
    rows = {(row["comm"], row["symbol"]): row for row in table["rows"]}
    assert {key: row["period"] for key, row in rows.items()} == own
    assert [row["period_children"] for row in table["rows"]] == sorted(children.values())[::-1]
    assert {key: dict(paths_of(row["call_graph"])) for key, row in rows.items()} == trees


@pytest.mark.parametrize("options", ["-g graph,0", "-g folded,0,address", "-H", "-s cpu,pid,sym"])
def test_ties_fall_the_same_way_at_any_thread_count(perch, tmp_path, options):
    profile = Profile(tmp_path)
    for pid, frames, _ in Profile(tmp_path).add_random(seed=2, count=12000):
        profile.add(";".join(frames), 1, pid)
    arguments = ["report", *profile.arguments(), *options.split()]
    assert perch(*arguments, "--jobs", "1") == perch(*arguments, "--jobs", "5")


@pytest.mark.parametrize(
    "options, expected",
    [
        ("-s sym -n", ["40.00% 2 [k] alloc", "40.00% 1 [k] lex", "20.00% 1 [k] eval"]),
        ("-F period,comm", ["90 first", "10 second"]),
        ("-F comm,sample", ["first 3", "second 1"]),
        ("-s cpu,pid", ["70.00% 000 10:first", "20.00% 001 10:first", "10.00% 000 20:second"]),
        ("-s comm,sym -c second", ["10.00% [k] alloc"]),
        ("-s comm,sym -c second --percentage relative", ["100.00% [k] alloc"]),
        ("-s comm -S alloc", ["30.00% first", "10.00% second"]),
        ("-s sym -C 1", ["100.00% [k] eval"]),
        ("-s sym le", ["40.00% [k] lex"]),
        ("-s comm -p ^eval -x", ["50.00% first eval"]),
        ("-s sym --ignore-callees parse|eval", ["50.00% [k] eval", "50.00% [k] parse"]),
        ("-s comm -t i", ["90.00% if.rst", "10.00% isecond"]),
        ("-s comm -w 0,3", ["90.00% fir", "10.00% sec"]),
        ("-s time --time-quantum 3us", ["70.00% 0.000000", "30.00% 0.000003"]),
        ("-s dso --show-cpu-utilization", ["100.00% 100.00% 0.00% [kernel.kallsyms]"]),
    ],
)
def test_keys_and_filters(perch, small, options, expected):
    assert small.lines(perch, *FLAT, *options.split()) == expected


def test_max_stack_keeps_the_innermost_frames(perch, small):
    lines = small.lines(perch, "--no-children", "-s", "comm", "-g", "folded", "--max-stack", "2")
    assert lines[:4] == [
        "90.00% first",
        "40.00% lex;parse",
        "30.00% alloc;eval",
        "20.00% eval;main",
    ]


def test_a_hierarchy_counts_a_sample_once_on_each_level(perch, small):
    assert small.lines(perch, "-H", "-g", "none", "-s", "comm,sym", "--percent-limit", "45") == [
        "90.00% 90.00% first",
        "90.00% 0.00% [k] main",
        "50.00% 20.00% [k] eval",
    ]


def test_a_nameless_address_is_one_row_in_every_process(perch, tmp_path):
    profile = Profile(tmp_path)
    for pid, start in ((10, 0x1000), (20, 0x7000)):
        profile.recording.mmap(pid, start, 0x1000, "/none/library.so")
        profile.recording.sample(pid, start + 0x42, 9, chain=[CONTEXT_USER, start + 0x42])
    profile.add("main", 2)
    options = ["-s", "dso,sym", "-g", "none"]
    assert "50.00% 50.00% library.so [.] 0x0000000000000042" in profile.lines(perch, *options)
    assert profile.lines(perch, *options, "-U") == ["100.00% 100.00% [kernel.kallsyms] [k] main"]


def test_core_types_merge_by_period(perch, tmp_path):
    names = ["cpu_core/cycles/P", "cpu_atom/cycles/P", "cpu_atom/branches/P"]
    profile = Profile(tmp_path, [Event(name) for name in names])
    profile.add("lex", 30, event=0)
    profile.add("emit", 5, event=1)
    profile.add("lex", 15, event=1)
    profile.add("copy", 7, event=2)
    merged, other = profile.tables(perch)
    assert (merged["title"], other["title"]) == ("cpu_core+cpu_atom/cycles/P", names[2])
    assert [(row["symbol"], row["overhead"]) for row in merged["rows"]] == [
        ("lex", 90),
        ("emit", 10),
    ]
    assert [table["title"] for table in profile.tables(perch, "--no-hybrid-merge")] == names


def test_events_side_by_side(perch, tmp_path):
    profile = Profile(tmp_path, [Event("a"), Event("b", config=1)])
    for stack, period, event in (("lex", 3, 0), ("emit", 1, 0), ("emit", 1, 1), ("copy", 4, 1)):
        profile.add(stack, period, event=event)
    rows = ["75.00% 0.00% [k] lex", "25.00% 20.00% [k] emit", "0.00% 80.00% [k] copy"]
    assert profile.lines(perch, "--group", "-s", "sym") == rows
    assert profile.lines(perch, "--group", "-s", "sym", "--group-sort-idx", "1") == rows[::-1]


def test_memory_accesses_weigh_their_latency(perch, tmp_path):
    profile = Profile(tmp_path, [Event(fields=USUAL_FIELDS | ADDR | WEIGHT | DATA_SOURCE)])
    hit, level_1, level_3 = 2 << 5, 8 << 5, 64 << 5
    for weight, level, addr in ((5, level_1, 0x1008), (5, level_1, 0x1010), (90, level_3, 0x2000)):
        profile.add("copy", addr=addr, tail=struct.pack("<QQ", weight, hit | level))
    assert profile.lines(perch, "--mem-mode", "-s", "mem,weight,dcacheline") == [
        "90.00% L3 hit 90 [.] 0x0000000000002000",
        "10.00% L1 hit 10 [.] 0x0000000000001000",
    ]


def test_tracepoint_fields_are_keys(perch):
    path = require(SHARED / "recordings" / "linuxtracepoints" / "perf.data")
    fields = perch("report", "-i", path, "-s", "switch.prev_state,next_pid/raw")
    assert ["#", "Overhead", "prev_state", "next_pid"] in map(str.split, fields.splitlines())
    assert " ==> next_comm=" in perch("report", "-i", path, "-s", "trace")


def test_no_samples_is_said_and_is_no_failure(perch, tmp_path):
    result = perch.run("report", "--hierarchy", *Profile(tmp_path).arguments())
    assert (result.returncode, result.stdout) == (0, "")
    assert "has no samples" in result.stderr


@pytest.mark.parametrize(
    "options, message",
    [
        ("-s cgroup", "no key 'cgroup'"),
        ("-F ,", "names no column"),
        ("-s symbol_from", "add -b"),
        ("-b", "has no branch stacks"),
        ("--mem-mode", "has no memory accesses"),
        ("-g sideways", "'sideways' is none of"),
        ("-p (", "not a regular expression"),
        ("-t .", "neither empty nor '.'"),
        ("--percent-limit 101", "from 0 to 100"),
        ("--time-quantum 0ms", "not a time"),
        ("--json --stats", "no JSON form"),
    ],
)
def test_refusals(perch, small, options, message):
    assert message in perch.refuses("report", *small.arguments(), *options.split())


@pytest.mark.first_build_only
@pytest.mark.parametrize(
    "options",
    [
        "",
        "--no-children",
        "-s sym -g callee",
        "-s symbol -g graph,2,3,period",
        "-g fractal,10",
        "--no-children -g fractal,10,caller,count",
        "--no-children -g flat,0.2",
        "-g folded,0.3",
        "-g none -n --show-total-period --show-cpu-utilization -t ,",
        "-g none -c first -S alloc,main --percent-limit 2",
        "-g none -F +period -s +cpu,pid",
        "--no-children -g none -H -s comm,cpu,sym --percent-limit 12",
    ],
)
def test_the_text_is_perfs(perch, perf, tmp_path, options):
    profile = Profile(tmp_path)
    profile.add_random(seed=3, count=2000)
    # perf marks a kernel function as user code if it first met it as a caller.
    theirs = profile.report(perf, *options.split()).replace("[.]", "[k]")
    # And now and then, it marks what a fractal leaves out as inlined.
    theirs = theirs.replace("[...] (inlined)", "[...]")
    assert profile.report(perch, *options.split()) == theirs.partition("#\n# (")[0]


@pytest.mark.parametrize("order", ["caller", "callee"])
@pytest.mark.parametrize("shared", [31, 32, 33, 70])
def test_deep_paths_part_where_they_differ(perch, tmp_path, order, shared):
    profile = Profile(tmp_path)
    stacks = [["main", *["eval"] * shared, fork, *["emit"] * shared] for fork in ("lex", "parse")]
    for period, stack in enumerate(stacks, 1):
        profile.add(";".join(stack), period)
    lines = profile.lines(perch, "--no-children", "-s", "comm", "-g", f"folded,0,{order},period")
    step = 1 if order == "caller" else -1
    assert lines[1:] == [f"{n} {';'.join(stacks[n - 1][::step])}" for n in (2, 1)]
