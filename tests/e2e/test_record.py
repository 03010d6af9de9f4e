"""record on the real kernel."""

import os
import re
import resource
import shutil
import signal
import struct
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import recorded
from harness.programs import PEERS, Program, compile_program, require, require_tool
from harness.recorded import Recorded

pytestmark = pytest.mark.usefixtures("can_record")
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
UNFINISHED, BUILD_IDS, NOBODY = 255, 2, 65534
FOR_LONG = 60_000


@pytest.fixture(params=["system", "7.3"])
def any_perf(request, tmp_path):
    path = require_tool("perf") if request.param == "system" else require(PEERS / "bin/perf")
    return Program(Path(path), tmp_path)


@contextmanager
def started(command, **options):
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def spinning(spin, **options):
    with started([spin, FOR_LONG], stdout=subprocess.PIPE, **options) as process:
        process.stdout.readline()
        yield process


def recording(perch, *arguments, **options):
    command = [perch.path, "record", "-N", *arguments]
    pipes = {"stderr": subprocess.PIPE, "text": True}
    return started(command, cwd=perch.home, env=perch.environment(), **pipes, **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def wait_for_samples(path):
    wait_until(lambda: path.exists() and path.stat().st_size > 20_000)


def announced_samples(messages):
    return int(re.search(r"Captured and wrote .* \((\d+) samples\)", messages)[1])


def record(perch, *arguments, **options):
    """Returns the number of samples."""
    result = perch.run("record", "-N", *arguments, **options)
    assert result.returncode == 0, result.stderr
    return announced_samples(result.stderr)


def leaves(tool, *arguments, **options):
    """(command, symbol) of each sample."""
    lines = tool("script", "-G", "-F", "comm,ip,sym", *arguments, **options).splitlines()
    return [(line.split()[0], line.split()[-1]) for line in lines]


def stacks(tool, *arguments):
    text = tool("script", "--no-inline", "-F", "ip,sym", *arguments)
    return [[line.split()[1] for line in s.strip().splitlines()] for s in text.split("\n\n") if s]


def check_stacks(found):
    inside = [stack[:3] for stack in found if stack[:1] == ["inner"]]
    assert inside.count(["inner", "outer", "main"]) > 0.9 * len(inside) > 10


@pytest.mark.first_build_only
@pytest.mark.parametrize("options", [["-g"], ["-g", "-z"], ["--call-graph", "dwarf"], ["--unwind"]])
def test_perf_reads_stacks(perch, any_perf, spin, options):
    count = record(perch, "--all-user", *options, spin)
    assert len(leaves(any_perf)) == count
    check_stacks(stacks(any_perf))


@pytest.mark.first_build_only
def test_perf_reads_a_pipe(perch, any_perf, spin, tmp_path):
    events = "{task-clock,page-faults}:u"
    result = perch.run("record", "-N", "-z", "-e", events, "-o", "-", spin, text=False)
    assert b"started\n" in result.stderr
    shown = any_perf.run("script", "-i", "-", "-F", "event,ip,sym", input=result.stdout, text=False)
    assert shown.stderr == b""
    assert len(shown.stdout.splitlines()) == announced_samples(result.stderr.decode())
    assert b"inner" in shown.stdout and b"page-faults" in shown.stdout


@pytest.mark.parametrize("options", [["-g"], ["--call-graph", "dwarf,65528", "-z"], ["--unwind"]])
def test_stacks(perch, spin, options):
    count = record(perch, "--all-user", "-F", 2000, *options, spin)
    found = stacks(perch)
    assert len(found) == count
    check_stacks(found)


def test_unwinding_at_once_is_far_smaller(perch, spin, tmp_path):
    count = record(perch, "--unwind", "--all-user", spin, 100)
    assert (tmp_path / "perf.data").stat().st_size < count * 8192 / 20
    assert b"/spin\0" in Recorded(tmp_path / "perf.data").features[BUILD_IDS]


def test_names_outlive_the_binary(perch, spin, tmp_path):
    copy = Path(shutil.copy(spin, tmp_path / "gone"))
    perch("record", "--all-user", copy)
    copy.unlink()
    assert ("gone", "inner") in leaves(perch)
    assert list((tmp_path / ".debug").glob("*vdso*/*/vdso"))


@as_root
def test_names_outlive_a_container(perch, spin, tmp_path):
    inside = tmp_path / "inside"
    inside.mkdir()
    isolate = [require_tool("unshare"), "--mount", "--pid", "--fork"]
    if subprocess.run([*isolate, "true"]).returncode:
        pytest.skip("cannot create namespaces")
    script = f"mount -t tmpfs none {inside} && cp {spin} {inside} && {inside}/spin 500"
    perch("record", "--all-user", *isolate, "sh", "-c", script)
    assert ("spin", "inner") in leaves(perch)


def test_cache_and_build_ids_can_be_left_out(perch, spin, tmp_path):
    perch("record", "-N", spin, 5)
    assert BUILD_IDS in Recorded(tmp_path / "perf.data").features
    perch("record", "-B", spin, 5)
    assert BUILD_IDS not in Recorded(tmp_path / "perf.data").features
    assert not (tmp_path / ".debug").exists()


@pytest.mark.parametrize("option", ["-p", "-t", "--per-thread -p"])
def test_running_process(perch, spin, option):
    with spinning(spin) as target:
        with recording(perch, *option.split(), target.pid) as recorder:
            wait_for_samples(perch.home / "perf.data")
            target.kill()
            assert recorder.wait(60) == 0
    assert ("spin", "inner") in leaves(perch)


@as_root
@pytest.mark.parametrize("options", [["-a"], ["-C", min(os.sched_getaffinity(0))]])
def test_whole_cpus_with_what_runs_already(perch, spin, tmp_path, options):
    cpu = min(os.sched_getaffinity(0))
    with spinning(spin, preexec_fn=lambda: os.sched_setaffinity(0, [cpu])) as target:
        record(perch, *options, spin, 100)
    assert ("spin", "inner") in leaves(perch, "--pid", target.pid)


@as_root
def test_processes_of_a_user(perch, spin):
    with tempfile.TemporaryDirectory() as public:
        os.chmod(public, 0o755)
        uid = 50_000 + os.getpid() % 10_000
        with spinning(shutil.copy(spin, public), user=uid) as target:
            with recording(perch, "-u", uid) as recorder:
                wait_for_samples(perch.home / "perf.data")
                target.kill()
                assert recorder.wait(60) == 0
        assert {command for command, _ in leaves(perch)} == {"spin"}


@as_root
def test_cgroup(perch, spin):
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    roots = [m[1] for m in mounts if "perf_event" in m[3]] + [
        m[1] for m in mounts if m[2] == "cgroup2"
    ]
    if not roots or not os.access(roots[0], os.W_OK):
        pytest.skip("cannot create a cgroup")
    group = Path(tempfile.mkdtemp(dir=roots[0]))
    try:
        script = (
            f"{spin}; echo $$ > {group}/cgroup.procs; exec {shutil.copy(spin, perch.home / 'in')}"
        )
        record(
            perch, "-a", "--all-cgroups", "-e", "cpu-clock", "-G", group.name, "sh", "-c", script
        )
    finally:
        group.rmdir()
    found = leaves(perch)
    assert ("in", "inner") in found and ("spin", "inner") not in found
    assert f"/{group.name}\0".encode() in (perch.home / "perf.data").read_bytes()


@as_root
def test_tracepoints_with_a_filter(perch):
    if not Path("/sys/kernel/tracing/events/sched").exists():
        pytest.skip("tracefs is not mounted")
    chosen = ["-e", "sched:sched_process_exit", "--filter", 'comm == "true"']
    assert record(perch, *chosen, "sh", "-c", "/bin/true; /bin/true; /bin/false; :") == 2
    assert perch("script").count("sched:sched_process_exit: comm=true") == 2


def test_sample_fields(perch, spin, tmp_path):
    options = "-e task-clock:u -c 200000 -d -W -T -s -R -P -k mono --user-regs --switch-events"
    before = time.monotonic_ns()
    record(perch, *options.split(), spin, 5)
    file = Recorded(tmp_path / "perf.data")
    bits = [0, 1, 2, 3, 7, 8, 10, 12, 15, 24]
    assert file.attrs[0]["fields"] == sum(1 << bit for bit in bits) and file.attrs[0]["size"] == 128
    times = [sample.words()[2] for sample in file.of_type(recorded.SAMPLE)]
    assert before < min(times) and max(times) < time.monotonic_ns()
    assert struct.unpack("<QQ", file.features[21]) == (min(times), max(times))


def test_children_are_followed_unless_told(perch, spin):
    for options, is_followed in ([], True), (["-i"], False):
        record(perch, *options, "sh", "-c", f"{spin}; :")
        assert (("spin", "inner") in leaves(perch)) == is_followed


def test_files_are_private_and_the_last_is_kept(perch, tmp_path):
    path, old = tmp_path / "perf.data", tmp_path / "perf.data.old"
    record(perch, "true")
    first = path.read_bytes()
    assert "cannot run no-such-program" in perch.refuses("record", "no-such-program")
    assert "no-such-event" in perch.refuses("record", "-e", "no-such-event", "true")
    assert path.read_bytes() == first
    record(perch, "true", umask=0)
    assert old.read_bytes() == first and path.stat().st_mode & 0o777 == 0o600
    assert sorted(tmp_path.glob("perf.data*")) == [path, old]
    assert "directory" in perch.refuses("record", "-o", tmp_path, "true")
    assert "cannot create" in perch.refuses("record", "-o", "absent/perf.data", "touch", "ran")
    assert not (tmp_path / "ran").exists()


def test_workload_keeps_its_status_signals_and_streams(perch):
    assert perch.run("record", "-N", "sh", "-c", "exit 7").returncode == 7
    assert perch.run("record", "-N", "sh", "-c", "kill -TERM $$").returncode == -signal.SIGTERM
    assert perch.run("record", "-Nq", "cat", input="text").stdout == "text"
    probe = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    assert perch("record", "-N", *probe) == subprocess.check_output(probe, text=True)
    assert perch("record", "-N", "ls", "/proc/self/fd").split() == ["0", "1", "2", "3"]


@pytest.mark.parametrize("options", [[], ["--unwind"]])
def test_ctrl_c_finishes_the_file(perch, spin, tmp_path, options):
    with recording(perch, *options, spin, FOR_LONG, start_new_session=True) as recorder:
        wait_for_samples(tmp_path / "perf.data")
        os.killpg(recorder.pid, signal.SIGINT)
        assert recorder.wait(60) == -signal.SIGINT
        count = announced_samples(recorder.stderr.read())
    file = Recorded(tmp_path / "perf.data")
    assert len(file.of_type(recorded.SAMPLE)) == count and UNFINISHED not in file.features


@pytest.mark.parametrize("options", [[], ["-z"], ["--unwind"]])
def test_killed_recorder_leaves_its_samples(perch, spin, tmp_path, options):
    path = tmp_path / "perf.data"
    with spinning(spin) as target, recording(perch, *options, "-p", target.pid):
        wait_until(lambda: path.exists() and "inner" in perch.run("script").stdout)
    result = perch.run("script")
    assert "inner" in result.stdout and result.stderr.count("never finished") == 1


@pytest.mark.first_build_only
def test_perf_reads_a_file_between_two_writes(perch, any_perf, spin, tmp_path):
    path = tmp_path / "perf.data"

    def is_sealed_with_samples():
        data = path.read_bytes() if path.exists() else b""
        (tmp_path / "copy").write_bytes(data)
        return len(data) > 10_000 and data[48:56] != bytes(8) and data == path.read_bytes()

    with spinning(spin) as target, recording(perch, "-p", target.pid):
        wait_until(is_sealed_with_samples)
    assert ("spin", "inner") in leaves(any_perf, "-i", "copy")


@pytest.mark.parametrize("options", [["-g"], ["--unwind"]])
def test_full_disk_leaves_a_readable_file(perch, spin, tmp_path, options):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    messages = perch.refuses("record", "-N", *options, spin, FOR_LONG, preexec_fn=limit_files)
    assert "perf.data: cannot write" in messages
    file = Recorded(tmp_path / "perf.data")
    assert len(leaves(perch)) == len(file.of_type(recorded.SAMPLE)) > 100
    assert UNFINISHED in file.features and (tmp_path / "perf.data").stat().st_size > 28_000


def test_closed_pipe_ends_it_quietly(perch, spin):
    with spinning(spin) as target:
        with recording(
            perch, "--all-user", "-o", "-", "-p", target.pid, stdout=subprocess.PIPE
        ) as run:
            run.stdout.close()
            assert run.wait(60) == 1 and run.stderr.read() == ""


@pytest.mark.parametrize("options", [[], ["--unwind"]])
def test_max_size(perch, spin, options):
    result = perch.run("record", "-N", "--max-size", "16K", *options, spin, FOR_LONG)
    assert result.returncode == 0 and result.stderr.count("--max-size") == 1
    assert ("spin", "inner") in leaves(perch)


def test_overwrite_keeps_the_end_with_its_names(perch, spin):
    assert record(perch, "--overwrite", "-m", "4K", spin, 300) < 1000
    assert ("spin", "inner") in leaves(perch)


def test_lost_samples_are_counted(perch, spin, tmp_path):
    script = f"kill -STOP $PPID; {spin} 100; kill -CONT $PPID"
    messages = perch.run("record", "-N", "-m", "4K", "-g", "sh", "-c", script).stderr
    assert "lost because a buffer was full" in messages


def test_each_switched_file_stands_alone(perch, spin, tmp_path):
    options = ["--switch-output=signal,8K", "--switch-max-files", 3]
    with recording(
        perch, *options, "sh", "-c", f"{spin} {FOR_LONG}; :", start_new_session=True
    ) as run:
        dumps = 0
        while dumps < 4:
            dumps += "Dump" in run.stderr.readline()
        os.killpg(run.pid, signal.SIGINT)
        run.wait(60)
    parts = sorted(tmp_path.glob("perf.data*"))
    assert len(parts) == 3 and all(re.fullmatch(r"perf\.data\.\d{16}", p.name) for p in parts)
    assert ("spin", "inner") in leaves(perch, "-i", parts[0])


def test_switching_on_a_signal(perch, tmp_path):
    script = "kill -USR2 $PPID; until ls perf.data.*[0-9]; do sleep 0.01; done"
    record(perch, "--switch-output", "sh", "-c", script)
    assert len(list(tmp_path.glob("perf.data.*"))) == 2


@pytest.mark.first_build_only
def test_switching_after_a_time(perch, tmp_path):
    record(perch, "--switch-output=1s", "sh", "-c", "until ls perf.data.*[0-9]; do sleep 0.1; done")
    assert len(list(tmp_path.glob("perf.data.*"))) >= 2


@pytest.mark.parametrize(
    "options, has_command, has_symbol",
    [
        (["--tail-synthesize", "--overwrite"], True, True),
        (["--synth=task"], True, False),
        (["--synth=no"], False, False),
    ],
)
def test_what_is_said_of_a_running_process(perch, spin, options, has_command, has_symbol):
    with spinning(spin) as process:
        wait_until(lambda: record(perch, *options, "-p", process.pid, "sleep", 0.05) > 20)
    commands, symbols = zip(*leaves(perch))
    assert ("spin" in commands, "inner" in symbols) == (has_command, has_symbol)


def test_control_by_descriptors(perch, spin):
    (commands, tell), (hear, replies) = os.pipe(), os.pipe()
    script = f"echo enable >&{tell}; read -r reply <&{hear}; exec {spin}"
    ends = commands, tell, hear, replies
    options = ["-D", -1, "--control", f"fd:{commands},{replies}"]
    record(perch, *options, require_tool("bash"), "-c", script, pass_fds=ends)
    for end in ends:
        os.close(end)
    assert ("spin", "inner") in leaves(perch)


@as_root
def test_realtime_priority_is_not_the_workloads(perch):
    result = perch.run("record", "-N", "-r", 1, "sh", "-c", "cat /proc/$PPID/stat /proc/$$/stat")
    if "not permitted" in result.stderr:
        pytest.skip("this container may not use real-time priorities")
    assert [line.split()[40] for line in result.stdout.splitlines()] == ["1", "0"]


def test_the_workload_reads_the_terminal(perch):
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"typed\n")
    shown = perch("record", "-N", "sh", "-c", "test -t 0 && head -n 1", stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert shown == "typed\n"


def test_a_pipe_is_the_workloads_unless_asked_for(perch):
    shown = perch("record", "-N", "echo", "hello")
    assert shown == "hello\n"
    assert "-o -" in perch.refuses("report", input=shown)


def test_a_sample_without_a_stack_copy_keeps_its_place(perch, tmp_path):
    """The kernel copies nothing from a page that was never touched. perf then shows no frame."""
    program = compile_program("untouched_stack.c", tmp_path / "untouched", "-O2")
    count = record(perch, "--all-user", "--call-graph", "dwarf", program)
    found = stacks(perch)
    assert len(found) == count and all(found)
    assert any(stack[0] == "main" for stack in found)


def test_control_switches_sampling(perch, spin, tmp_path):
    for name in "ctl", "ack":
        os.mkfifo(tmp_path / name)
    for name in "before", "during", "after":
        shutil.copy(spin, tmp_path / name)
    script = "tell() { echo $1 >ctl; read -r reply <ack; }; ./before; tell enable; ./during; "
    script += "tell disable; ./after; echo stop >ctl; exec sleep 60"
    record(perch, "-D", -1, "--control", "fifo:ctl,ack", "sh", "-c", script)
    assert {command for command, symbol in leaves(perch) if symbol == "inner"} == {"during"}


def test_delay(perch, spin):
    assert record(perch, "-D", 50_000, spin) == 0
    assert record(perch, "-D", "1-50000", spin, 200) > 0
    assert ("spin", "inner") in leaves(perch)


@pytest.mark.parametrize(
    "options, complaint",
    [
        ("-F 99 -c 5", "exclude each other"),
        ("-F fast", "'fast'"),
        ("--call-graph dwarf,70000", "65528"),
        ("--call-graph sframe", "'sframe'"),
        ("-m 3x", "'3x'"),
        ("-D 20-10", "'20-10'"),
        ("-z=23", "level"),
        ("-k sundial", "sundial"),
        ("--user-regs=nose", "choose from"),
        ("--switch-output=often", "'often'"),
        ("--switch-output -o -", "need a file"),
        ("--control fifo:absent", "mkfifo"),
        ("-p 99999999", "no process"),
        ("-C 60000", "not online"),
        ("-G any", "add -a"),
        ("-e duration_time", "perch stat"),
        ("--unwind -g", "dwarf"),
        ("--threads", "--threads"),
    ],
)
def test_bad_options(perch, options, complaint):
    assert complaint in perch.refuses("record", *options.split(), "true")


@as_root
@pytest.mark.first_build_only
@pytest.mark.parametrize(
    "options",
    [
        "-a -g -F 997",
        "-F 997 --call-graph dwarf,64000 -g -z=3 -o perf.data",
        "-a -F 999 -g -p PID",
        "-F 49 -a -g --",
        "-k mono",
        "-o F --call-graph dwarf --switch-events --sample-cpu --aio -z --mmap-pages 64",
        "-BN --no-bpf-event -C 0 --namespaces --buildid-mmap",
    ],
)
def test_command_lines_of_other_tools(perch, options):
    record(perch, *options.replace("PID", str(os.getpid())).split(), "true")


def test_seccomp_is_named(perch, tmp_path):
    wrapper = Program(compile_program("without_perf_events.c", tmp_path / "confine"), tmp_path)
    assert "seccomp" in wrapper.refuses(perch.path, "record", "true")


def test_file_limit_is_raised_or_named(perch):
    def limit(soft, hard):
        return lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))

    events = ["-e", ",".join(["page-faults:u"] * 24)]
    hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    record(perch, *events, "true", preexec_fn=limit(20, hard))
    assert "ulimit -n" in perch.refuses("record", *events, "true", preexec_fn=limit(20, 20))


@pytest.fixture
def as_ordinary_user(perch, spin):
    """perch, a workload, and the options that run them without privileges."""
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text() != "2\n":
        pytest.skip("kernel.perf_event_paranoid is not the usual 2")
    with tempfile.TemporaryDirectory() as home:
        os.chmod(home, 0o777)
        program = Program(Path(shutil.copy(perch.path, home)), Path(home))
        who = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
        yield program, shutil.copy(spin, home), who


def test_ordinary_user(as_ordinary_user):
    perch, spin, who = as_ordinary_user
    result = perch.run("record", "--unwind", spin, **who)
    assert result.returncode == 0 and "user space only" in result.stderr
    assert ("spin", "inner") in leaves(perch, **who)
    assert perch("evlist", **who).strip().endswith(":u")
    record(perch, "-g", "-e", "task-clock:u", "true", **who)
    assert ",faults:u," in perch.run("stat", "-x,", "-e", "faults", "true", **who).stderr
    assert "perf_event_paranoid=0" in perch.refuses("record", "-a", "true", **who)
    assert "perf_event_paranoid=1" in perch.refuses("record", "-e", "cpu-clock:k", "true", **who)
    assert "perf_event_mlock_kb" in perch.refuses("record", "-m", "1G", "true", **who)
    if os.stat("/proc/1").st_uid != who.get("user", os.geteuid()):
        assert "another user" in perch.refuses("record", "-p", 1, "true", **who)


@pytest.mark.first_build_only
@pytest.mark.parametrize("name", ["record+zstd_comp_decomp", "record_sideband"])
def test_perf_shell_tests(perch, tmp_path, name):
    script = require(PEERS / f"root/usr/lib/perf-core/tests/shell/{name}.sh")
    (tmp_path / "perf").symlink_to(perch.path)
    path = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    result = Program(Path(require_tool("bash")), tmp_path).run(script, env=path)
    if result.returncode == 2 and os.geteuid() != 0:
        pytest.skip(result.stdout)
    assert result.returncode == 0, result.stdout + result.stderr
