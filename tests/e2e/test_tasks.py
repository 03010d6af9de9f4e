"""A sample gets the name and the mappings that its thread had at its time, and filters see them."""

import pytest

from harness import perfdata
from harness.perfdata import CALLCHAIN, USUAL_FIELDS, Event, Recording


def script(perch, recording, *arguments, fields="comm,ip,dso"):
    path = recording.write(perch.home / "perf.data")
    text = perch("script", "-i", path, "-F", fields, *arguments)
    return [" ".join(line.split()) for line in text.splitlines() if line.strip()]


@pytest.fixture
def shell():
    recording = Recording()
    recording.comm(5, "sh")
    recording.mmap(5, 0x1000, 0x3000, "/none/sh")
    return recording


def test_a_child_keeps_what_it_was_forked_with(perch, shell):
    shell.fork(6, 5, time=10)
    shell.mmap(5, 0x1000, 0x1000, "/none/later", time=20)
    shell.comm(5, "renamed", time=20)
    shell.sample(6, 0x1001, 30)
    shell.sample(5, 0x1002, 31)
    assert script(perch, shell) == ["sh 1001 (/none/sh)", "renamed 1002 (/none/later)"]


def test_threads_share_mappings_but_not_names(perch, shell):
    shell.fork(5, 5, time=10, tid=7)
    shell.comm(5, "worker", time=11, tid=7)
    shell.mmap(5, 0x8000, 0x1000, "/none/plugin", time=20)
    for time, tid in enumerate([7, 5, 8], 30):
        shell.sample(5, 0x8000, time, tid=tid)
    assert script(perch, shell) == [
        f"{name} 8000 (/none/plugin)" for name in ("worker", "sh", ":8")
    ]


def test_exec_drops_the_old_mappings(perch, shell):
    shell.sample(5, 0x3000, 5)
    shell.sample(5, 0x3000, 30)
    shell.comm(5, "ls", time=10, is_exec=True)
    assert script(perch, shell) == ["sh 3000 (/none/sh)", "ls 3000 ([unknown])"]


def test_the_call_to_exec_is_in_the_old_program(perch):
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    recording.mmap(5, 0x1000, 0x1000, "/none/sh", offset=0x1000)
    recording.comm(5, "ls", time=10, is_exec=True)
    chain = [perfdata.CONTEXT_KERNEL, 0xF0, perfdata.CONTEXT_USER, 0x1010]
    recording.sample(5, 0xF0, 11, mode=perfdata.KERNEL, chain=chain)
    assert script(perch, recording)[-1] == "1010 (/none/sh)"


def test_an_overlapping_mapping_splits_the_old_one(perch, shell):
    shell.mmap(5, 0x2000, 0x1000, "/none/middle", time=10)
    for time, ip in [(5, 0x2000), (11, 0x1FFF), (12, 0x2000), (13, 0x3000)]:
        shell.sample(5, ip, time)
    names = [line.split("/")[-1] for line in script(perch, shell)]
    assert names == ["sh)", "sh)", "middle)", "sh)"]


def test_a_reused_pid_starts_afresh(perch, shell):
    shell.comm(9, "init")
    shell.exit(5, time=10)
    shell.sample(5, 0x1000, 11)
    shell.fork(5, 9, time=20)
    shell.sample(5, 0x1000, 21)
    assert script(perch, shell) == ["sh 1000 (/none/sh)", "init 1000 ([unknown])"]


def test_file_order_decides_where_records_have_no_times(perch):
    recording = Recording([Event(flags=())])
    for name in ("first", "second"):
        recording.comm(5, name)
        recording.sample(5, 0x1000, time=7)
    assert script(perch, recording, fields="comm") == ["first", "second"]


def test_a_name_cannot_move_the_cursor(perch, shell):
    shell.comm(5, "a\x1b[2Jb", time=1)
    shell.mmap(5, 0x1000, 0x1000, "/none/\x1b]0;x\n", time=1)
    shell.sample(5, 0x1000, 2)
    assert script(perch, shell) == ["a\\x1b[2Jb 1000 (/none/\\x1b]0;x\\x0a)"]


@pytest.fixture
def four_samples(shell):
    shell.comm(6, "cat")
    shell.mmap(6, 0x1000, 0x1000, "/none/cat")
    for second, (pid, tid, cpu) in enumerate([(5, 5, 0), (5, 7, 1), (6, 6, 2), (6, 6, 3)], 1):
        shell.sample(pid, 0x1000 + second, second * 10**9, tid=tid, cpu=cpu)
    return shell


@pytest.mark.parametrize(
    "option, value, kept",
    [
        ("--comms", "cat, none", "34"),
        ("--pid", "5", "12"),
        ("--tid", "7,6", "234"),
        ("--cpu", "0,2-3", "134"),
        ("--dsos", "sh", "12"),
        ("--time", "2,3", "23"),
        ("--time", ",1.5 3.000000001,", "14"),
        ("--time", "50%/2", "34"),
        ("--time", "0%-10%,60%-70%", "13"),
    ],
)
def test_filters(perch, four_samples, option, value, kept):
    assert script(perch, four_samples, option, value, fields="ip") == [f"100{n}" for n in kept]


def test_a_filter_reads_names_from_a_file_saved_on_windows(perch, four_samples):
    (perch.home / "names").write_bytes(b"\xef\xbb\xbfcat\r\n\r\n")
    assert script(perch, four_samples, "--comms", "file://names", fields="ip") == ["1003", "1004"]


@pytest.mark.parametrize(
    "option, value", [("--time", "3,2"), ("--time", "60%/2"), ("--pid", "x"), ("--cpu", "2-")]
)
def test_a_malformed_filter_is_refused(perch, four_samples, option, value):
    four_samples.write(perch.home / "perf.data")
    assert option in perch.refuses("script", option, value)
