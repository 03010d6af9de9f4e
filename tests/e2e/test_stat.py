"""stat on this machine's kernel."""

import json
import os
import re
import signal
import subprocess

import pytest

from harness.mounts import with_private_mounts
from harness.programs import compile_program, require_tool

pytestmark = pytest.mark.usefixtures("can_record")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


@pytest.fixture(scope="module")
def known_counts(tmp_path_factory):
    directory = tmp_path_factory.mktemp("programs")
    return compile_program("known_counts.c", directory / "known_counts", "-no-pie", "-O1")


def text_of(program, *arguments, **options):
    result = program.run("stat", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return result.stderr


def objects_of(program, *arguments, **options):
    lines = text_of(program, "-j", *arguments, **options).splitlines()
    return [json.loads(line) for line in lines if line.startswith("{")]


def counts_of(program, *arguments):
    rows = objects_of(program, *arguments)
    return {row["event"].removesuffix(":u"): float(row["counter-value"]) for row in rows}


def test_default_ratios_follow_from_the_counts(perch):
    rows = {row["event"].removesuffix(":u"): row for row in objects_of(perch, "true")}
    seconds = float(rows["task-clock"]["counter-value"]) / 1000
    faults = rows["page-faults"]
    assert faults["metric-unit"] == "faults/sec  page_faults_per_second"
    assert float(faults["metric-value"]) == pytest.approx(float(faults["counter-value"]) / seconds)
    assert 0 < float(rows["task-clock"]["metric-value"]) < 2


def test_breakpoints_count_exactly_and_are_inherited(perch, known_counts):
    symbols = subprocess.check_output([require_tool("nm"), known_counts], text=True)
    address = re.search(r"(\w+) D watched", symbols)[1]
    event = ["-e", f"mem:0x{address}/8:w/name=writes/u"]
    if perch.run("stat", *event, "true").returncode:
        pytest.skip("no hardware breakpoints here")
    twice = ["sh", "-c", f"{known_counts}; {known_counts}; true"]
    assert counts_of(perch, *event, known_counts) == {"writes": 50}
    assert counts_of(perch, *event, *twice) == {"writes": 100}
    assert counts_of(perch, *event, "--no-inherit", *twice) == {"writes": 0}


def test_tracepoints_take_globs_and_filters(perch, known_counts):
    perch = with_private_mounts(perch)
    if "Tracepoint" not in perch("list", "sys_exit_getppid"):
        pytest.skip("no system-call tracepoints here")
    events = [
        "-e",
        "syscalls:sys_*_getppid",
        "-e",
        "syscalls:sys_exit_getppid",
        "--filter",
        "ret<0",
    ]
    lines = text_of(perch, "-x,", *events, known_counts).splitlines()
    assert [line.split(",")[:3] for line in lines] == [
        ["100", "", "syscalls:sys_enter_getppid"],
        ["100", "", "syscalls:sys_exit_getppid"],
        ["0", "", "syscalls:sys_exit_getppid"],
    ]


def test_status_and_output_are_the_commands(perch):
    result = perch.run("stat", "sh", "-c", "echo out; exit 7")
    assert (result.returncode, result.stdout) == (7, "out\n")
    result = perch.run("stat", "sh", "-c", "kill -9 $$")
    assert result.returncode == 137 and "sh: Killed" in result.stderr


def test_hooks_surround_each_run(perch):
    result = perch.run("stat", "-r2", "--table", "--pre", "echo a", "--post", "echo c", "echo", "b")
    assert result.stdout.split() == list("abcabc")
    assert "(2 runs)" in result.stderr and len(re.findall(r"\) #+\n", result.stderr)) == 2


def test_intervals_add_up_to_the_summary(perch):
    command = ["sh", "-c", "sleep 0.03; ls >/dev/null"]
    rows = objects_of(perch, "-I", 10, "--summary", "-e", "faults", *command)
    values = [float(row["counter-value"].replace("<not counted>", "0")) for row in rows]
    assert len(rows) > 2 and "interval" not in rows[-1]
    assert sum(values[:-1]) == values[-1] > 0


def test_limits_end_the_command(perch):
    assert len(objects_of(perch, "-e", "cs", "-I", 5, "--interval-count", 3, "sleep", 600)) == 3
    counts = counts_of(perch, "-e", "duration_time", "--timeout", 20, "sleep", 600)
    assert counts["duration_time"] >= 20e6


def test_output_file_is_replaced_or_extended(perch, tmp_path):
    for more in [], [], ["--append"]:
        assert text_of(perch, "-o", "counts", *more, "-x;", "-e", "cs", "true") == ""
    assert (tmp_path / "counts").read_text().count("# started on") == 2
    assert perch("stat", "--log-fd", 1, "-x\\t", "-e", "cs", "true").count("\t") == 6


def test_control_switches_counting(perch, tmp_path):
    for name in "control", "ack":
        os.mkfifo(tmp_path / name)
    options = ["-e", "faults", "-D", -1, "--control", "fifo:control,ack"]
    assert objects_of(perch, *options, "ls")[0]["counter-value"] == "<not counted>"
    script = "echo enable >control; read _ <ack; ls"
    assert counts_of(perch, *options, "sh", "-c", script)["faults"] > 0


def test_running_process_is_followed_until_it_ends(perch, tmp_path):
    os.mkfifo(tmp_path / "control")
    os.mkfifo(tmp_path / "ack")
    script = "echo ping >control; read _ <ack; ls >/dev/null"
    with subprocess.Popen(["sh", "-c", script], cwd=tmp_path) as target:
        options = ["-e", "faults", "--per-thread", "--control", "fifo:control,ack"]
        [row] = objects_of(perch, *options, "-p", target.pid)
    assert row["thread"] == f"sh-{target.pid}" and float(row["counter-value"]) > 0


def test_interrupt_prints_the_counts(perch, tmp_path):
    command = [perch.path, "stat", "sh", "-c", "echo started; exec sleep 600"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=perch.environment(), **pipes) as stat:
        stat.stdout.readline()
        stat.send_signal(signal.SIGINT)
        assert "seconds time elapsed" in stat.stderr.read()
    assert stat.returncode == -signal.SIGINT


@needs_root
def test_cpus_are_grouped_as_sysfs_says(perch, tmp_path):
    if os.cpu_count() < 2:
        pytest.skip("needs two CPUs")
    files = {"online": "0-1"}
    for cpu in 0, 1:
        ids = {"physical_package_id": 3, "die_id": cpu, "cluster_id": 5, "core_id": 8 + cpu}
        files |= {f"cpu{cpu}/topology/{name}": value for name, value in ids.items()}
        files[f"cpu{cpu}/node{1 - cpu}"] = ""
        for index, (level, sharers) in enumerate([(1, cpu), (2, "0-1")]):
            files[f"cpu{cpu}/cache/index{index}/level"] = level
            files[f"cpu{cpu}/cache/index{index}/shared_cpu_list"] = sharers
    for name, text in files.items():
        path = tmp_path / "sys/devices/system/cpu" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{text}\n")
    for option, expected in {
        "socket": "S3,2",
        "die": "S3-D0,1 S3-D1,1",
        "core": "S3-D0-C8,1 S3-D1-C9,1",
        "cluster": "S3-D0-CLS5,1 S3-D1-CLS5,1",
        "cache": "S3-D0-L2-ID0,1 S3-D1-L2-ID0,1",
        "cache=L1": "S3-D0-L1-ID0,1 S3-D1-L1-ID1,1",
        "node": "N0,1 N1,1",
    }.items():
        arguments = ["-a", f"--per-{option}", "-x,", "-e", "cs", "true"]
        text = text_of(perch, *arguments, env={"SYSFS_PATH": str(tmp_path / "sys")})
        assert re.findall(r"^[^,]*,\d+", text, re.M) == expected.split()


@needs_root
def test_an_event_that_is_open_nowhere_keeps_its_line(perch):
    [row] = objects_of(perch, "-C", 0, "-e", "cs/cpu=1/", "true")
    assert row["counter-value"] == "<not counted>"


@needs_root
def test_each_cgroup_gets_every_event(perch):
    if perch.run("stat", "-a", "-e", "cs", "-G", "/", "true").returncode:
        pytest.skip("no cgroups here")
    rows = objects_of(perch, "-a", "-e", "{cs,faults}", "--for-each-cgroup", "/,.", "true")
    expected = [("cs", "/"), ("faults", "/"), ("cs", "."), ("faults", ".")]
    assert [(row["event"], row["cgroup"]) for row in rows] == expected


def test_a_recording_shows_what_the_run_did(perch):
    options = ["-x,", "-e", "task-clock,faults,duration_time"]
    live = text_of(perch, "record", *options, "-I", 10, "sleep", 0.02)
    assert text_of(perch, "report", "-x,") == live


def test_recordings_pass_between_perch_and_perf(perch, perf):
    live = text_of(perch, "record", "-x,", "-e", "task-clock,faults", "true")
    assert text_of(perf, "-x,", "report") == live
    assert perch("script") == perf("script")
    live = text_of(perf, "-x,", "record", "-o", "perf.data", "-e", "task-clock,faults", "true")
    assert text_of(perch, "report", "-x,").splitlines() == live.splitlines()[:2]


def shape(text):
    """The text with its numbers blotted out, but its columns in place."""
    text = re.sub(r"\+-[ \d.]{6}%", "+- N%", text)
    text = re.sub(r"  +\d[\d.]*", lambda field: "N".rjust(len(field[0])), text)
    return re.sub(r"\d+", "N", text)


@needs_root
@pytest.mark.first_build_only
@pytest.mark.parametrize("form", ["--big-num", "-x,", "-j"])
def test_layout_is_that_of_perf(perch, perf, form):
    once = "-I 10 --interval-count 1"
    for case in [
        "-e task-clock,faults true",
        "-r 3 -e task-clock true",
        f"{once} -a -A -e cpu-clock,cs",
        f"{once} -a --per-core -e cs",
        f"{once} -a --per-socket -e cs --summary",
        f"{once} --per-thread -p {os.getpid()} -e dummy",
        f"{once} -a -M CPUs_utilized",
    ]:
        arguments = [form, *case.split()]
        ours, theirs = (shape(text_of(program, *arguments)) for program in (perch, perf))
        assert ours == theirs, case


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("-x, -j true", "only one of -x and -j"),
        ("--per-core true", "--per-core needs -a or -C"),
        ("--per-thread true", "--per-thread needs"),
        ("-M tma_retiring true", "no metric 'tma_retiring'"),
        ("-e cs/cpu=0/ true", "needs -a or -C"),
        ("--pre false true", "--pre: 'false' failed"),
        ("record -r 2 true", "leave out -r"),
        ("record --null true", "leave out --null"),
        ("-- report", "cannot run report"),
        ("./absent", "cannot run ./absent"),
    ],
)
def test_refusals(perch, arguments, message):
    assert message in perch.refuses("stat", *arguments.split())


@needs_root
def test_privilege_levels_for_all_events(perch):
    """Only the kernel switches contexts, and a program faults mostly in its own code."""
    events = ["-e", "cs,faults", "-S", "sleep", 0.01]
    user, kernel = (counts_of(perch, level, *events) for level in ("--all-user", "--all-kernel"))
    assert user["cs"] == 0 < kernel["cs"]
    assert user["faults"] > kernel["faults"]


def test_repeating_until_interrupted(perch):
    script = "echo >>runs; test $(wc -l <runs) -lt 3 || kill -INT $PPID"
    result = perch.run("stat", "-r", 0, "-x,", "-e", "faults", "sh", "-c", script)
    assert result.stderr.count(",faults") == 3


def test_clearing_between_intervals(perch):
    options = ["-I", 100, "--interval-count", 2, "--interval-clear", "-e", "faults"]
    assert text_of(perch, *options, "sleep", 60).count("\033[2J") == 2
