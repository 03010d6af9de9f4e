"""perch under the name perf: perf's own shell tests, and what other tools run."""

import os
import shlex
import subprocess
import sys

import pytest

from harness.fake_kernel import FakeMachine
from harness.mounts import with_private_mounts
from harness.perfdata import ADDR, BRANCH_STACK, USUAL_FIELDS, Event, Recording
from harness.programs import PEERS, Program, require, require_tool

pytestmark = [pytest.mark.usefixtures("can_record"), pytest.mark.first_build_only]

SHELL_TESTS = [
    "stat",
    "stat+csv_output",
    "stat+csv_summary",
    "stat+json_output",
    "stat+std_output",
    "evlist",
    "list",
    "record+zstd_comp_decomp",
    "record_sideband",
    "perf-report-hierarchy",
]


@pytest.mark.skipif(os.geteuid() != 0, reason="they watch the whole system")
@pytest.mark.parametrize("name", SHELL_TESTS)
def test_shell_tests_of_perf(perch, perf, tmp_path, name):
    script = require(PEERS / "root/usr/lib/perf-core/tests/shell" / f"{name}.sh")
    wrapper = tmp_path / "bin" / "perf"
    wrapper.parent.mkdir()
    real, ours = (shlex.quote(str(program.path)) for program in (perf, perch))
    wrapper.write_text(f'#!/bin/sh\n[ "$1" = test ] && exec {real} "$@"\nexec {ours} "$@"\n')
    wrapper.chmod(0o755)
    path = f"{wrapper.parent}:{os.environ['PATH']}"
    bash = with_private_mounts(Program(require_tool("bash"), tmp_path))
    result = bash.run(script, env={"PATH": path, "PYTHON": sys.executable})
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture
def as_perf(perch, tmp_path):
    (tmp_path / "perf").symlink_to(perch.path)
    return Program(tmp_path / "perf", tmp_path)


FLAME_GRAPH_FIELDS = "comm,pid,tid,cpu,time,event,ip,sym,dso,trace"
PROFILING_TOOLS = {
    "stackcollapse": ("-a -g -F 997", ["", f"-F {FLAME_GRAPH_FIELDS}"]),
    "inferno": ("--call-graph dwarf", ["", "--addr2line=/usr/bin/addr2line"]),
    "cargo-flamegraph": (
        "-F 997 --call-graph dwarf,64000 -g -z=3 -o perf.data",
        ["--force -i perf.data", "--force --no-inline -i perf.data"],
    ),
    "Firefox Profiler": ("-g", ["-F +pid", "-F +pid --header"]),
    "FlameScope": ("-F 49 -a -g", ["--header"]),
    "Perfetto": ("-k mono", [""]),
}


@pytest.mark.parametrize("tool", PROFILING_TOOLS)
def test_tools_that_read_stacks(as_perf, spin, tool):
    recording, readings = PROFILING_TOOLS[tool]
    if "-a" in recording.split() and os.geteuid() != 0:
        pytest.skip("needs root")
    as_perf("record", "-N", "-o", "perf.data", *recording.split(), "--", spin, 100)
    for options in readings:
        assert " inner" in as_perf("script", *options.split())


@pytest.mark.parametrize("options", ["-a -F 999 -g", "-F 997 --call-graph dwarf,64000 -g"])
def test_tools_that_attach(as_perf, spin, options):
    with subprocess.Popen([spin, "60000"], stdout=subprocess.PIPE) as target:
        try:
            target.stdout.readline()
            as_perf(
                "record", "-N", "-o", "perf.data", *options.split(), "-p", target.pid, "sleep", 0.3
            )
        finally:
            target.kill()
    assert " inner" in as_perf("script", "-i", "perf.data")


def test_only_under_the_name_perf_is_a_pipe_the_default_output(perch, as_perf, spin, tmp_path):
    piped = as_perf("record", "-N", "--", spin, 100, text=False)
    assert b" inner" in as_perf("script", input=piped, text=False)
    assert not (tmp_path / "perf.data").exists()
    perch("record", "-N", "--", spin, 100)
    assert " inner" in perch("script")


def test_what_hotspot_and_cargo_flamegraph_probe(as_perf):
    assert "record" in as_perf("--help")
    help_text, features = as_perf("record", "--help"), as_perf("version", "--build-options")
    for name in "zstd", "aio", "libtraceevent":
        assert f"{name}: [ on  ]" in features
    for option in "--switch-events", "--sample-cpu", "--aio", "--compression-level", "--control":
        assert option in help_text


def test_recording_for_hotspot(as_perf, tmp_path):
    as_perf = with_private_mounts(as_perf)
    if "sched:sched_switch" not in as_perf("list", "sched_switch"):
        pytest.skip("no tracepoints here")
    os.mkfifo(tmp_path / "A")
    os.mkfifo(tmp_path / "B")
    options = "-o F --call-graph dwarf --switch-events --event sched:sched_switch --sample-cpu"
    options += " --aio -z --mmap-pages 64 --control fifo:A,B"
    as_perf("record", "-N", *options.split(), "sleep", 0.01)
    assert "sched:sched_switch" in as_perf("script", "-i", "F")


@pytest.mark.parametrize(
    "options", ["-b", "-e cycles:u -j any,u", "-e cs_etm/autofdo/u --per-thread -m,16"]
)
def test_recording_for_autofdo(build, tmp_path, options):
    machine = FakeMachine(build, tmp_path)
    machine.add_coresight()
    machine.record(*options.split())


@pytest.mark.parametrize(
    "command, expected",
    [
        ("script --show-mmap-events -F comm,pid", "PERF_RECORD_MMAP2 7/7"),
        ("script --show-mmap-events -F ip,brstack --pid 7", " 0x1010/0x1020/"),
        ("script -F pid,brstack -f", " 0x1010/0x1020/"),
        ("script -F pid,ip,brstack -f", " 0x1010/0x1020/"),
        ("script -F pid,brstack --itrace=i100usl -f", " 0x1010/0x1020/"),
        ("script -F pid,brstack --itrace=bl -f", " 0x1010/0x1020/"),
        ("script -F pid,event,ip -f", "cycles:"),
        ("script -F pid,event,addr,ip -f", "cycles:"),
        ("script --show-mmap-events --no-itrace -f", "PERF_RECORD_MMAP2 7/7"),
        ("script --show-task-events --no-itrace -f", "PERF_RECORD_COMM exec: app:7/7"),
        ("buildid-list -f", f"{'ab' * 20} /app"),
        ("inject -o out --itrace=i100000il", ""),
    ],
)
def test_tools_that_read_branches(as_perf, tmp_path, command, expected):
    any_branch = 8
    fields = USUAL_FIELDS | ADDR | BRANCH_STACK
    recording = Recording([Event("cycles", 0, 0, fields, branch_types=any_branch)])
    recording.comm(7, "app", is_exec=True)
    recording.mmap(7, 0x1000, 0x1000, "/app", build_id=b"\xab" * 20)
    recording.sample(7, 0x1020, branches=[(0x1010, 0x1020, 2)])
    path = recording.write(tmp_path / "branches.data")
    assert expected in as_perf(*command.split(), "-i", path)
