"""list, on a machine made up for it."""

import json

import pytest

from harness.fake_kernel import CONFIG, FakeMachine

PMUS = "sys/bus/event_source/devices"


@pytest.fixture
def listing(build, tmp_path):
    machine = FakeMachine(build, tmp_path)
    for name, number in ("cpu_core", 4), ("cpu_atom", 10):
        machine.put(f"{PMUS}/{name}/type", number)
        machine.put(f"{PMUS}/{name}/cpus", number % 3)
    power = {"type": 9, "format/event": "config:0-7", "events/energy": "event=2"}
    power |= {"events/energy.unit": "Joules", "events/energy.scale": "0.25"}
    for name, text in power.items():
        machine.put(f"{PMUS}/power/{name}", text)
    for number, name in enumerate(["sched/sched_switch", "sched/sched_waking", "irq/entry"]):
        machine.put(f"tracing/events/{name}/id", number)
    machine.refuse(2, CONFIG, 0xFFFFFE)  # leaves cycles, instructions and loads of the L1 caches
    environment = {"FAKE_KERNEL": str(machine.root), "TRACEFS_PATH": str(machine.root / "tracing")}
    return lambda *words: machine.perch("list", *words, env=environment)


def test_only_events_that_the_kernel_takes_are_listed(listing):
    events = [(e["Unit"], e["EventName"]) for e in json.loads(listing("--json", "hw", "cache"))]
    names = ["cycles", "cpu-cycles", "instructions", "L1-dcache-loads", "L1-icache-loads"]
    assert sorted(events) == sorted((pmu, n) for pmu in ("cpu_atom", "cpu_core") for n in names)


def test_pmu_events_have_their_encoding(listing):
    [event, syntax] = json.loads(listing("-j", "--unit", "power"))
    assert event == {
        "Unit": "power",
        "EventName": "power/energy/",
        "EventType": "Kernel PMU event",
        "ScaleUnit": "0.25Joules",
        "Encoding": "power/event=2/",
    }
    assert syntax["EventName"] == "power/event=0..0xff/"


def test_words_choose_kinds_globs_or_parts_of_names(listing):
    assert listing("--raw-dump", "sched:*").split() == ["sched:sched_switch", "sched:sched_waking"]
    assert listing("--raw-dump", "CGROUP-SW").split() == ["cgroup-switches"]
    assert listing("tracepoint").count("[Tracepoint event]") == 3
    assert "insn_per_cycle" in listing("metric")


@pytest.mark.usefixtures("can_record")
def test_stat_accepts_what_is_listed_here(perch):
    events, metrics = (perch("list", "--raw-dump", kind).split() for kind in ("sw", "metric"))
    result = perch.run("stat", "-x,", "-e", ",".join(events), "-M", ",".join(metrics), "true")
    assert result.returncode == 0, result.stderr
