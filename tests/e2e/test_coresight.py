"""CoreSight trace in perf.data: the demo's emulated recording, and hand-written ones."""

import hashlib
import json
import random
import re
from collections import Counter

import pytest

from harness import coresight
from harness.coresight import (
    DEMO,
    DEMO_TRACE,
    SYNC,
    TAKEN,
    TracedRecording,
    frames,
    rows,
    start,
    timestamp,
)
from harness.perfdata import Recording
from harness.programs import SHARED, Program, require, require_tool

TRUTH = json.loads((DEMO / "truth.json").read_text())
NOP, JUMP_TO_SELF = 0xD503201F, 0x14000000
CODE = 0x400100


def test_every_instruction_is_what_the_emulator_ran(perch):
    lines = rows(perch("script", *DEMO_TRACE, "--itrace=i1i", "-F", "cpu,ip"))
    for cpu, stream in enumerate(TRUTH["streams"]):
        path = "".join(ip + "\n" for where, ip in lines if where == f"[{cpu:03}]")
        assert hashlib.sha256(path.encode()).hexdigest() == stream["instructions_sha256"]


def test_every_branch_has_its_true_kind(perch):
    text = perch("script", *DEMO_TRACE, "--itrace=b", "-F", "flags")
    names = {"conditional_jump": "jcc", "jump": "jmp", "indirect_jump": "jmp", "irq": "hw int"}
    names |= {"indirect_call": "call", "trace_begin": "tr strt", "trace_end": "tr end"}
    expected = Counter()
    for kind, count in TRUTH["events"].items():
        if kind.startswith("eret"):
            kind = "sysret" if kind.startswith("eret_from_syscall") else "iret"
        expected[names.get(kind, kind)] += count
    assert Counter(line.strip() for line in text.splitlines()) == expected


def test_samples_of_all_cpus_come_in_order_of_time_with_their_threads(perch):
    lines = rows(perch("script", *DEMO_TRACE, "--itrace=i50i", "--ns", "-F", "comm,tid,cpu,time"))
    times = [line[3] for line in lines]
    assert times == sorted(times) and times[0] < times[-1]
    expected = {
        ("sort64", "1000", "[000]"),
        ("sort32", "1001", "[000]"),
        ("sort64", "1002", "[001]"),
    }
    assert {tuple(line[:3]) for line in lines} == expected


def test_times_advance_by_the_emulators_nanosecond_for_each_instruction(perch):
    times = perch("script", *DEMO_TRACE, "--cpu", "1", "--itrace=i1i", "--ns", "-F", "time").split()
    nanoseconds = [int(time.strip(":").replace(".", "")) for time in times]
    stamped = {time: index for index, time in reversed(list(enumerate(nanoseconds)))}
    assert len(stamped) > 100 and len({time - index for time, index in stamped.items()}) == 1


@pytest.mark.parametrize("filters", [[], ["--cpu", "1"], ["--time", "1000.00001,1000.00005"]])
def test_report_counts_every_instruction(perch, filters):
    sampled = rows(perch("script", *DEMO_TRACE, *filters, "--itrace=i1i", "-F", "ip,sym"))
    table = rows(perch("report", "--stdio", *DEMO_TRACE, *filters, "-F", "period,sym"))
    counted = sum((Counter({row[2]: int(row[0])}) for row in table), Counter())
    assert counted == Counter(line[1] for line in sampled)


def test_call_chains_reach_the_entry_point_through_the_kernel(perch):
    text = perch("script", *DEMO_TRACE, "--itrace=i101ig64", "-F", "ip,sym")
    chains = [[line[1] for line in rows(block)] for block in text.strip().split("\n\n")]
    assert len(chains) > 2000
    # A thread begins in the kernel, with no caller.
    assert {chain[-1] for chain in chains if chain != ["ret_to_user"]} == {"start"}
    assert any(chain[-4:] == ["call_kernel", "interpret", "work", "start"] for chain in chains)


@pytest.mark.parametrize("itrace", ["i13ibg8l8e", "i2uscr"])
def test_output_is_the_same_at_any_number_of_jobs(perch, itrace):
    command = ["script", *DEMO_TRACE, f"--itrace={itrace}", "--show-switch-events"]
    assert perch(*command, "--jobs", "1") == perch(*command, "--jobs", "5")


@pytest.mark.first_build_only
@pytest.mark.parametrize("option", ["--no-tail-frame", "--user-only", "--sync-trace-on"])
def test_a_generated_per_thread_recording_is_exact(perch, tmp_path, option):
    tools = require(SHARED / "tools" / "etm")
    require_tool("qemu-arm"), require_tool("arm-linux-gnueabihf-gcc")
    # The checker wants the target of every branch, and a gap can hide one.
    without_gaps = ["--scale", "1", "--gap-period", "0", "--aux-period", "9999999"]
    Program(tools / "make-etm-recording", tmp_path)("a32", "made", option, *without_gaps)
    assert Program(tools / "check-etm-decode", tmp_path)(perch.path, "made").startswith("exact")


def test_perf_reads_injected_branch_stacks(perch, perf):
    perch("inject", *DEMO_TRACE, "--itrace=i1000il16", "--strip", "-o", "branches.data")
    reading = ["script", "-i", "branches.data", "--symfs", DEMO / "symfs", "-F", "ip,sym,brstack"]
    lines = rows(perf(*reading))
    assert len(lines) == sum(s["totals"]["instructions"] // 1000 for s in TRUTH["streams"])
    assert all("[unknown]" not in line for line in lines)
    for line in lines:
        stack = [[int(end, 16) for end in word.split("/")[:2]] for word in line if "/" in word]
        assert all(0 <= newer[0] - older[1] < 400 for newer, older in zip(stack, stack[1:]))


@pytest.mark.first_build_only
@pytest.mark.parametrize("itrace", ["i997ig", "i500icr"])
def test_perf_reads_injected_samples_as_perch_made_them(perch, perf, itrace):
    perch("inject", *DEMO_TRACE, f"--itrace={itrace}", "-o", "samples.data")
    fields = ["--ns", "-F", "comm,tid,cpu,time,event,ip,sym"]
    injected = perf("script", "-i", "samples.data", *DEMO_TRACE[2:], *fields)
    assert rows(injected) == rows(perch("script", *DEMO_TRACE, f"--itrace={itrace}", *fields))


def test_missing_binaries_are_named_and_lose_only_their_own_code(perch, tmp_path):
    for name in ("vmlinux", "bin/sort64"):
        (tmp_path / "symfs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "symfs" / name).write_bytes((DEMO / "symfs" / name).read_bytes())
    result = perch.run("script", *DEMO_TRACE[:2], "--symfs", "symfs", "--itrace=i1ie", "-F", "ip")
    errors = result.stdout.count("no code for sort32")
    counts = TRUTH["instructions"]
    assert errors and len(result.stdout.splitlines()) - errors == counts["A64"] + counts["kernel"]
    assert f"code is missing: {errors} times" in result.stderr and "/bin/sort32" in result.stderr


def test_call_trace_indents_by_depth(perch):
    lines = perch("script", *DEMO_TRACE, "--call-trace", "--cpu", "1").splitlines()
    calls = [line.split("\t")[1].rstrip() for line in lines if "/bin/sort64" in line]
    assert calls[:3] == ["    work", "        next_random", "        next_random"]


def test_dump_shows_packets(perch):
    text = perch("script", *DEMO_TRACE, "-D")
    assert "CoreSight ETMv4 trace of CPU 1, trace ID 0x12" in text
    assert re.search(r"ADDRESS 0xffff8000\w+ EL1 AArch64 non-secure context=1000", text)


def test_itrace_can_be_turned_off_or_refused(perch):
    assert perch("script", *DEMO_TRACE, "--no-itrace") == ""
    assert "'x' is not" in perch.refuses("script", *DEMO_TRACE, "--itrace=bx")


@pytest.fixture
def decode(perch, tmp_path):
    """Process 1 has one instruction before its loop, and process 2, at the same address, two."""

    def run(recording, fields="cpu,tid,ip", itrace="i1i"):
        for pid in (1, 2):
            coresight.write_elf(tmp_path / f"program{pid}", [NOP] * pid + [JUMP_TO_SELF])
            recording.mmap(pid, 0x400000, 0x1000, f"/program{pid}", time=1)
        path = recording.write(tmp_path / "traced.data")
        options = [f"--itrace={itrace}", "--ns", "-F", fields, "--symfs", tmp_path]
        run.result = perch.run("script", "-i", path, *options)
        return [" ".join(line) for line in rows(run.result.stdout)]

    return run


LOOP_ONCE = SYNC + start(CODE) + TAKEN
FIRST_PROGRAM = ["1 [000] 400100", "1 [000] 400104"]


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    "version, magic", [(0, coresight.ETM4), (1, coresight.ETM4), (2, coresight.ETE)]
)
def test_every_version_of_the_metadata(decode, version, magic, order):
    recording = TracedRecording(version=version, magic=magic, order=order)
    recording.fragment(frames(0x10, LOOP_ONCE), time=10)
    assert decode(recording) == FIRST_PROGRAM


def test_unknown_metadata_is_refused(decode):
    decode(TracedRecording(version=3))
    assert decode.result.returncode and "--no-itrace" in decode.result.stderr


def test_raw_trace_belongs_to_the_cpu_of_its_buffer(decode):
    recording = TracedRecording(version=2, magic=coresight.ETE)
    recording.fragment(b"\x70" * 5 + LOOP_ONCE, time=10, cpu=1, flags=coresight.RAW)
    assert decode(recording) == ["1 [001] 400100", "1 [001] 400104"]
    assert "lost" not in decode.result.stderr


def test_trace_ids_are_per_sink(decode):
    recording = TracedRecording(version=2)
    for cpu in (0, 1):
        recording.trace_id(cpu, 1, sink=7 + cpu)
        recording.fragment(frames(1, LOOP_ONCE) + frames(0x10, LOOP_ONCE), time=10 + cpu, cpu=cpu)
    assert decode(recording) == FIRST_PROGRAM + ["1 [001] 400100", "1 [001] 400104"]
    assert "does not describe is left out (ID 0x10)" in decode.result.stderr


def test_each_aux_record_starts_afresh_and_names_its_thread(decode):
    recording, data = TracedRecording(), frames(0x10, LOOP_ONCE)
    recording.aux(0, len(data), time=10, flags=coresight.TRUNCATED)
    recording.aux(len(data), len(data), time=20, pid=2)
    recording.aux(2 * len(data), 4096, time=30)
    recording.buffer(2 * data)
    second = ["2 [000] 400100", "2 [000] 400104", "2 [000] 400108"]
    assert decode(recording) == FIRST_PROGRAM + second
    assert "buffer was full: 1 time" in decode.result.stderr
    assert "4096 bytes of trace were captured but" in decode.result.stderr


def test_snapshot_mode_decodes_overlapping_copies_once(decode):
    recording, data = TracedRecording(), frames(0x10, LOOP_ONCE)
    for copies in (1, 2):
        recording.aux(1024 + copies * len(data), len(data), 10 * copies, flags=coresight.OVERWRITE)
        recording.buffer(copies * data, offset=1024)
    assert decode(recording) == 2 * FIRST_PROGRAM


def test_code_is_that_of_its_time(decode):
    recording = TracedRecording(coresight.CONTEXT_IDS | coresight.TIMESTAMPS, 2, virtual_time=True)
    recording.clock(shift=1, multiplier=20, zero=1000)
    recording.mmap(1, 0x400000, 0x1000, "/program2", time=1500)
    data = SYNC + b"".join(start(CODE, 1) + TAKEN + timestamp(ticks) for ticks in (10, 90))
    recording.fragment(frames(0x10, data), time=2000)
    early = [f"0.000001100: {ip}" for ip in ("400100", "400104")]
    late = [f"0.000001900: {ip}" for ip in ("400100", "400104", "400108")]
    assert decode(recording, "time,ip") == early + late


def test_timestamps_of_another_clock_are_shown_only_when_asked(decode):
    def recording():
        traced = TracedRecording(coresight.TIMESTAMPS)
        traced.fragment(frames(0x10, LOOP_ONCE + timestamp(7 * 10**9)), time=2000)
        return traced

    assert decode(recording(), "time") == ["0.000002000:"] * 2
    assert decode(recording(), "time", "i1iT") == ["7.000000000:"] * 2


def test_switch_records_stand_in_for_context_ids(decode):
    recording = TracedRecording(coresight.TIMESTAMPS)
    recording.switch_in(2, time=100)
    recording.switch_in(1, time=300)
    data = SYNC + b"".join(start(CODE) + timestamp(time) + TAKEN for time in (200, 400))
    recording.fragment(frames(0x10, data), time=500)
    assert decode(recording, "tid") == ["2", "2", "2", "1", "1"]


def test_a_thread_that_ran_elsewhere_gets_no_target_from_its_old_call(perch, tmp_path):
    call, ret, irq, eret = 0x94000002, 0xD65F03C0, b"\x06\x1d", 0xD69F03E0
    coresight.write_elf(tmp_path / "program", [call, NOP, NOP, ret, eret])

    def switch(tid, time):
        return timestamp(time) + start(CODE + 16, tid)[1:] + TAKEN + coresight.go_to(CODE + 12)

    interrupt = irq + coresight.go_to(CODE + 12)
    home = SYNC + start(CODE, 1) + timestamp(100) + TAKEN + interrupt
    home += switch(2, 200) + interrupt + switch(1, 400) + TAKEN
    away = SYNC + start(CODE, 1) + timestamp(300) + TAKEN
    for other_cpu, target in (SYNC, CODE + 4), (away, 0):
        recording = TracedRecording(coresight.CONTEXT_IDS | coresight.TIMESTAMPS)
        for pid in (1, 2):
            recording.mmap(pid, 0x400000, 0x1000, "/program", time=1)
        recording.fragment(frames(0x10, home) + frames(0x12, other_cpu), time=500)
        recording.write(tmp_path / "perf.data")
        lines = rows(perch("script", "--symfs", tmp_path, "--itrace=r", "-F", "flags,addr"))
        assert [int(line[-1], 16) for line in lines if line[0] == "return"] == [target]


def test_a_pipe_gives_the_same_samples(perch, tmp_path):
    coresight.write_elf(tmp_path / "program", [NOP, JUMP_TO_SELF])
    recording = TracedRecording()
    recording.mmap(1, 0x400000, 0x1000, "/program", time=1)
    for index in range(3):
        data = frames(0x10, LOOP_ONCE + TAKEN * 50000)
        recording.fragment(data, time=10 + index, offset=index * len(data))
        recording.round()
    options = ["--symfs", tmp_path, "--itrace=i1000i", "-F", "tid,cpu,time,ip"]
    piped = perch("script", "-i", "-", *options, input=recording.as_pipe(), text=False).decode()
    assert piped == perch("script", "-i", recording.write(tmp_path / "file.data"), *options)
    assert len(rows(piped)) == 150


def test_other_traces_are_named_and_ordinary_samples_kept(perch, tmp_path):
    recording = Recording()
    recording.add(70, recording.pack("II", 4, 0))
    recording.sample(1, 0x1234)
    result = perch.run("script", "-i", recording.write(tmp_path / "spe.data"), "--itrace=bl")
    assert result.returncode == 0 and "1234" in result.stdout
    assert "Arm SPE trace is left out" in result.stderr


def test_damaged_recordings_do_not_crash(perch, tmp_path):
    chance, whole = random.Random(1), (DEMO / "emulated.data").read_bytes()
    for span in (1000, 3000, len(whole)) * 3:
        data = bytearray(whole)
        for _ in range(span // 200):
            data[chance.randrange(400, span)] = chance.randrange(256)
        (tmp_path / "damaged.data").write_bytes(data)
        options = ["--itrace=i997igle", "--symfs", DEMO / "symfs"]
        assert perch.run("script", "-i", "damaged.data", *options).returncode in (0, 1)


@pytest.mark.parametrize(
    "name, message",
    [
        ("perf_etm", "etm_test_loop"),
        ("perf_with_unformatted_trace", "code is missing"),
        ("perf_with_missing_aux_data", "captured but are not in the recording"),
    ],
)
def test_simpleperf_recordings(perch, name, message):
    path = require(SHARED / "recordings" / "simpleperf" / f"{name}.data")
    result = perch.run("script", "-i", path, "--itrace=be")
    assert result.returncode == 0 and message in result.stderr and "damaged" not in result.stderr
