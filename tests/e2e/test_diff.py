"""perch diff, on made-up recordings whose functions lie at different addresses."""

import base64
import re
import zlib

import pytest

from harness.perfdata import BRANCH_STACK, USUAL_FIELDS, Event, Recording
from harness.profiles import Profile, address
from harness.programs import compile_program

BEFORE = {"parse": 600, "eval": 300, "emit": 96, "copy": 4}
AFTER = {"parse": 300, "eval": 310, "emit": 290, "lex": 100}


def write(directory, name, counts, events=None, period=10):
    profile = Profile(directory, events)
    for function, count in counts.items():
        for _ in range(count):
            profile.add(function, period)
    profile.arguments()
    (directory / "perf.data").rename(directory / name)


@pytest.fixture(autouse=True)
def recordings(tmp_path):
    write(tmp_path, "a", BEFORE)
    write(tmp_path, "b", AFTER)


def rows(program, *options, files=("a", "b")):
    text = program("diff", "--kallsyms", "kallsyms", "-s", "symbol", *options, *files)
    lines = (line for line in text.splitlines() if line and line[0] != "#")
    return [" ".join(line.replace("[k] ", "").split()) for line in lines]


def test_the_largest_change_comes_first_and_noise_is_marked(perch):
    assert rows(perch) == [
        "60.00% -30.00% parse",
        "9.60% +19.40% emit",
        "+10.00% lex",
        "30.00% +1.00%~ eval",
        "0.40% -0.40%~ copy",
    ]
    assert "30.00% +1.00% eval" in rows(perch, "--no-noise")


def test_more_samples_tell_a_smaller_change_and_counts_have_no_noise(perch, tmp_path):
    for scale, period in [(60, 10), (1, 1)]:
        for name, counts in [("a", BEFORE), ("b", AFTER)]:
            write(tmp_path, name, {f: n * scale for f, n in counts.items()}, period=period)
        assert "30.00% +1.00% eval" in rows(perch)


@pytest.mark.parametrize(
    "options, first, last",
    [
        ("-c delta", "9.60% +19.40% emit", "60.00% -30.00% parse"),
        ("-c ratio", "9.60% 3.020833 emit", "N/A lex"),
        ("-c ratio -b", "9.60% 3.020833 emit", "0.40% 0.000000~ copy"),
        ("-c wdiff:1,2 -b", "9.60% 4840 emit", "0.40% -40~ copy"),
        ("-o 0 -p", "60.00% 6000 -30.00% 3000 parse", "0 +10.00% 1000 lex"),
        ("-S eval,lex --percentage relative -c delta", "+24.39% lex", "100.00% -24.39% eval"),
        ("-S eval,lex", "+10.00% lex", "30.00% +1.00%~ eval"),
        ("-S eval,lex -t ,", ",+10.00%,lex,", "30.00,+1.00%,eval,~"),
        ("-c ratio -F -S eval,lex", "30.00% 1.033333~ 3100 / 3000 eval", "N/A 1000 / 0 lex"),
        ("--time ,0.0006:0.0009005,", "100.00% -100.00% parse", "+100.00% lex"),
    ],
)
def test_methods_and_options(perch, options, first, last):
    found = rows(perch, *options.split())
    assert (found[0], found[-1]) == (first, last)


def test_several_recordings(perch):
    assert rows(perch, "-o", "2", files="aab")[0] == "60.00% +0.00%~ -30.00% parse"
    assert "Baseline/0  Delta Abs/1  Delta Abs/2" in perch("diff", "a", "a", "b")


@pytest.mark.parametrize("options", ["", "-c delta -p -F", "-c ratio -p -F", "-c wdiff:2,3 -F"])
def test_the_table_is_perfs(perch, perf, tmp_path, options):
    write(tmp_path, "b", {**AFTER, "copy": 1})
    arguments = ["diff", "--kallsyms", "kallsyms", *options.split(), "a", "b"]
    ours, theirs = perch(*arguments, "--no-noise"), perf(*arguments)
    assert ours.splitlines() == [line.rstrip() for line in theirs.splitlines()]


def test_functions_match_across_a_rebuild(perch, tmp_path, can_record):
    for name, flags in [("a", []), ("b", ["-falign-functions=4096"])]:
        program = compile_program("nested_spin.c", tmp_path / "spin", "-O1", *flags)
        perch("record", "-e", "cpu-clock:u", "-o", name, program)
    top = perch("diff", "-q", "-o", "0", "-p", "-t", ",", "a", "b").splitlines()[0].split(",")
    assert top[4] == "spin" and "0x" not in top[5] and int(top[1]) and int(top[3])


def test_cycles_of_blocks(perch, tmp_path):
    for name, cycles in [("a", 10), ("b", 25)]:
        profile = Profile(tmp_path, [Event(fields=USUAL_FIELDS | BRANCH_STACK, branch_types=8)])
        loop = (address("lex+40"), address("lex+8"), cycles << 4)
        profile.add("lex", branches=[loop] * 3)
        profile.recording.write(tmp_path / name)
    [line] = perch("diff", "-q", "--kallsyms", "kallsyms", "-c", "cycles", "a", "b").splitlines()
    assert line.split() == "100.00% [lex+8 -> lex+40] 15 [kernel.kallsyms] [k] lex".split()
    piped = {"input": (tmp_path / "b").read_bytes(), "text": False}
    assert b"twice" in perch.refuses("diff", "-c", "cycles", "a", "/dev/stdin", **piped)


def test_a_page_has_both_sides(perch, tmp_path):
    perch("diff", "--kallsyms", "kallsyms", "--html", "diff.html", "a", "b")
    page = (tmp_path / "diff.html").read_text()
    blocks = re.findall(r">([A-Za-z0-9+/=]+)</script>", page)
    data = b"".join(zlib.decompress(base64.b64decode(block)) for block in blocks)
    assert b'"copy"' in data and b'"lex"' in data and b'"isComparison":true' in data


def test_refusals_name_the_remedy(perch, tmp_path):
    write(tmp_path, "faults", BEFORE, [Event("page-faults", 1, 2)])
    Recording().write(tmp_path / "empty")
    for options, words in [
        ("a faults", "shares no event"),
        ("--html page a faults", "faults: has no samples of cpu-clock"),
        ("a empty", "empty: has no samples"),
        ("-o 2 a b", "too high"),
        ("-c wdiff a b", "two weights"),
        ("-c cycles a b", "record with -b"),
        ("--time 1,:2,:3, a b", "one part for each"),
        ("", "perf.data.old"),
    ]:
        assert words in perch.refuses("diff", *options.split())
