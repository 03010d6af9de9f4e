"""stat's arithmetic and forms, on recordings whose counts are known."""

import json
import subprocess
from pathlib import Path

import pytest

from harness.perfdata import IDENTIFIER, Event, Recording, padded
from harness.programs import require, require_tool

THREAD_MAP, CPU_MAP, STAT, STAT_ROUND, EVENT_UPDATE, STAT_FEATURE = 73, 74, 76, 77, 78, 19
EVENTS = [("task-clock", 1, 1), ("cycles", 0, 0), ("instructions", 0, 1), ("branches", 0, 4)]
SECOND = 10**9


def counted(order="<", cpu_map=("HHHH", 0, 2, 1, 3), thread=0):
    """On CPUs 1 and 3. Instructions had their counter for half the time; branches never did."""
    events = [Event(*event, fields=IDENTIFIER, flags=()) for event in EVENTS]
    recording = Recording(events, order, features={STAT_FEATURE: b""})
    recording.add(EVENT_UPDATE, recording.words([0, recording.event_id(0)]) + padded("msec"))
    recording.add(EVENT_UPDATE, recording.pack("QQd", 1, recording.event_id(0), 1e-6))
    recording.add(THREAD_MAP, recording.pack("Qq16s", 1, -1, b""))
    recording.add(CPU_MAP, recording.pack(*cpu_map))
    readings = [(1234567890, SECOND), (2000000, SECOND), (1500000, SECOND // 2), (0, 0)]
    for event, (value, running) in enumerate(readings):
        for cpu in 1, 3:
            fields = recording.event_id(event), cpu, thread, value, SECOND, running
            recording.add(STAT, recording.pack("QIIQQQ", *fields))
    recording.add(STAT_ROUND, recording.words([1, SECOND]))
    return recording


def report(perch, recording, *options, **more):
    recording.write(perch.home / "perf.data")
    result = perch.run("stat", "report", *options, **more)
    assert result.returncode == 0, result.stderr
    return result.stderr


def test_multiplexing_is_scaled_and_shown(perch):
    lines = [" ".join(line.split()) for line in report(perch, counted()).splitlines() if line]
    assert lines[1:] == [
        "2469.14 msec task-clock",
        "4000000 cycles",
        "6000000 instructions # 1.5 instructions insn_per_cycle (50.00%)",
        "<not counted> branches (0.00%)",
        "1.000000000 seconds time elapsed",
    ]
    assert "3000000,,instructions,1000000000,50.00,,\n" in report(
        perch, counted(), "-x,", "--no-scale"
    )


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "cpu_map",
    [("HHHH", 0, 2, 1, 3), ("HHHI6x", 1, 1, 4, 10), ("HHH4xQ6x", 1, 1, 8, 10), ("HxxHH", 2, 1, 3)],
    ids=["list", "mask32", "mask64", "range"],
)
def test_every_cpu_map_in_either_byte_order(perch, order, cpu_map):
    assert report(perch, counted(order, cpu_map), "-A", "-x,").splitlines()[:2] == [
        "CPU1,1234.57,msec,task-clock,1000000000,100.00,,",
        "CPU3,1234.57,msec,task-clock,1000000000,100.00,,",
    ]


def test_ratios_as_columns(perch):
    text = report(perch, counted(), "--metric-only", "-j", "-M", "insn_per_cycle,CPUs_utilized")
    expected = {"CPUs  CPUs_utilized": "2.5", "instructions  insn_per_cycle": "1.5"}
    assert json.loads(text) == expected


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    directory = tmp_path_factory.mktemp("locales")
    source = require(Path("/usr/share/i18n/locales/de_DE"))
    command = [require_tool("localedef"), "-i", source, "-f", "ISO-8859-1", directory / "de_DE"]
    subprocess.run(command, check=True)
    return {"LOCPATH": str(directory), "LC_ALL": "de_DE"}


@pytest.mark.first_build_only
def test_only_text_follows_the_locale(perch, german):
    assert " 2.469,14 msec" in report(perch, counted(), env=german)
    assert " 2469,14 msec" in report(perch, counted(), "--no-big-num", env=german)
    for form in "-x,", "-j":
        assert report(perch, counted(), form, env=german) == report(perch, counted(), form)


def test_refusals(perch, tmp_path):
    counted().write(tmp_path / "perf.data")
    assert "which core each CPU" in perch.refuses("stat", "report", "--per-core")
    assert "record it with -p or -t" in perch.refuses("stat", "report", "--per-thread")
    counted(thread=1).write(tmp_path / "perf.data")
    assert "is damaged" in perch.refuses("stat", "report")
    samples = Recording()
    samples.sample(1, 0x1000)
    samples.write(tmp_path / "perf.data")
    assert "has no counts" in perch.refuses("stat", "report")
