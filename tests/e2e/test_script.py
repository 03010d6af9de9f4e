"""script's text, on recordings whose right text is known."""

import re

import pytest

from harness.binaries import PID, branch, branch_event, dispatch_program
from harness.perfdata import (
    ADDR,
    CALLCHAIN,
    CONTEXT_DEFERRED,
    CONTEXT_USER,
    CPU,
    USUAL_FIELDS,
    Event,
    Recording,
)

SECOND = 10**9
CHAINS = Event(fields=USUAL_FIELDS | CALLCHAIN)


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return dispatch_program(tmp_path_factory.mktemp("script"), "-static")


@pytest.fixture
def script(perch, tmp_path):
    def run(recording, *options):
        return perch("script", "-i", recording.write(tmp_path / "perf.data"), *options)

    return run


def one_sample(program, *events):
    recording = program.recording(list(events))
    chain = [CONTEXT_USER, program["helper"], program["_start"] + 2]
    recording.sample(PID, program["helper"], 12 * SECOND + 345678901, period=99, cpu=3, chain=chain)
    return recording


def test_default_line(script, program):
    assert script(one_sample(program)) == (
        "        dispatch       7 [003]    12.345678:         99 cpu-clock: "
        f" {program['helper']:16x} helper+0x0 ({program.path})\n"
    )


def test_default_call_chain(script, program):
    assert script(one_sample(program, CHAINS)) == (
        "dispatch       7 [003]    12.345678:         99 cpu-clock: \n"
        f"\t{program['helper']:16x} helper+0x0 ({program.path})\n"
        f"\t{program['_start'] + 2:16x} _start+0x2 ({program.path})\n\n"
    )


@pytest.mark.parametrize(
    "options, expected",
    [
        ("-F pid,tid,misc", "      7/7       U     \n"),
        ("-F time --ns", "   12.345678901: \n"),
        ("-F comm,cpu -L", "dispatch   3 \n"),
        ("-F -ip,-comm,-time,-period,+pid", "      7/7       [003] cpu-clock: \n"),
        ("-F comm -F tid -F +period", "      7         99 \n"),
        ("-F sw:tid -F hw:comm", "      7 \n"),
        ("-F sw:", ""),
        ("-F ip,sym -G", " {helper:16x} helper\n"),
        ("-F ip,sym --max-stack 1", "\n\t{helper:16x} helper\n\n"),
        ("-F ip,sym --stop-bt other,helper", "\n\t{helper:16x} helper\n\n"),
        ("-F ip --force --no-inline --addr2line=/none -G", " {helper:16x}\n"),
    ],
)
def test_options(script, program, options, expected):
    text = script(one_sample(program, CHAINS), *options.split())
    assert text == expected.format(helper=program["helper"])


@pytest.mark.parametrize(
    "options, message",
    [
        ("-F colour", "there is no field 'colour'; the fields are comm, tid"),
        ("-F +ipc", "does not support the field 'ipc'"),
        ("-F comm,+pid", "mixes"),
        ("-F soft:comm", "'soft' is not one of the event types"),
        ("-F ip,symoff", "needs sym"),
        ("-F +tod", "record with -k"),
        ("--reltime --deltatime", "exclude each other"),
        ("--switch-on none", "there is no event 'none'"),
        ("-s hook.py", "does not run Python"),
        ("report gecko --save-only out.json", "does not run Python"),
        # perf2bolt looks for these very words.
        (
            "-F pid,event,addr,ip",
            "Samples for 'cpu-clock' event do not have ADDR attribute set. "
            "Cannot print 'addr' field.",
        ),
    ],
)
def test_refusals(perch, tmp_path, program, options, message):
    one_sample(program).write(tmp_path / "perf.data")
    assert message in perch.refuses("script", *options.split())


def test_default_fields_follow_the_samples(script):
    recording = Recording([Event(fields=USUAL_FIELDS & ~CPU)])
    recording.sample(5, 0xABC, SECOND)
    assert script(recording, "-F", "-period,-event") == (
        f"{':5':>16}       5     1.000000:  {0xABC:16x} [unknown] ([unknown])\n"
    )


def test_relative_times(script):
    recording = Recording()
    for time in (5 * SECOND, 5 * SECOND + 2000, 7 * SECOND + 3000):
        recording.sample(1, 1, time)
    relative, delta = (script(recording, "-Ftime", o).split() for o in ("--reltime", "--deltatime"))
    assert relative == ["0.000000:", "0.000002:", "2.000003:"]
    assert delta == ["0.000000:", "0.000002:", "2.000001:"]


def test_switching_on_and_off(script):
    recording = Recording([Event("work"), Event("on"), Event("off")])
    for time, event in enumerate([0, 1, 0, 2, 0, 1, 0], 1):
        recording.sample(1, time, time, event=event)
    options = ["-F", "ip", "--switch-on", "on", "--switch-off", "off"]
    assert script(recording, *options).split() == ["3", "7"]
    assert script(recording, *options, "--show-on-off-events").split() == list("23467")


@pytest.mark.parametrize("jobs", [1, 3])
def test_cached_text_follows_process_and_time(script, program, jobs):
    """Two processes have the same code at different addresses, and take turns."""
    recording = program.recording([CHAINS])
    other = program.recording([CHAINS], shift=0x7F0000000000).records[1:]
    recording.fork(8, PID, 0)
    recording.records += [
        r.replace(recording.pack("ii", 7, 7), recording.pack("ii", 8, 8)) for r in other
    ]
    expected = []
    for i in range(3000):
        pid, time, period = 7 + i % 2, SECOND + i * 1234567, 1 + i // 500
        address = program["helper"] + (pid - 7) * 0x7F0000000000
        recording.sample(pid, address, time, period=period, chain=[CONTEXT_USER, address])
        stamp = f"{time // SECOND:5}.{time % SECOND // 1000:06}"
        expected.append(f"{pid:7} {stamp}: {period:10} \n\t{address:16x} helper\n\n")
    assert script(recording, "-F", "tid,time,period,ip,sym", "--jobs", jobs) == "".join(expected)


def test_task_and_mapping_records(script):
    recording = Recording()
    recording.comm(5, "shell", 1000, is_exec=True)
    recording.mmap(5, 0x1000, 0x2000, "/bin/\x1b[2J", 0x300, 2000)
    recording.fork(6, 5, 3000)
    recording.comm(6, "child", 4000)
    recording.exit(6, 5000)
    text = script(recording, "-F", "comm,pid", "--show-task-events", "--show-mmap-events")
    assert [" ".join(line.split()) for line in text.splitlines()] == [
        "shell 5 PERF_RECORD_COMM exec: shell:5/5",
        "shell 5 PERF_RECORD_MMAP2 5/5: [0x1000(0x2000) @ 0x300 00:00 0 0]: r-xp /bin/\\x1b[2J",
        "shell 5 PERF_RECORD_FORK(6:6):(5:5)",
        "child 6 PERF_RECORD_COMM: child:6/6",
        "child 6 PERF_RECORD_EXIT(6:6):(6:6)",
    ]
    assert script(recording) == ""


def test_deferred_chains_apart(script, program):
    recording = program.recording([CHAINS])
    recording.sample(PID, 1, 1, chain=[CONTEXT_DEFERRED, 0xC0])
    recording.deferred_chain(PID, 0xC0, [program["helper"]], 2)
    frame = f"\t{program['helper']:16x} helper\n\n"
    assert script(recording, "-F", "ip,sym") == f"\n{frame}"
    assert script(recording, "-F", "ip,sym", "--no-merge-callchains") == (
        f"\n\t{0xC0:16x} (cookie)\n\nDEFERRED CALLCHAIN [cookie: c0]\n{frame}"
    )


def test_sampled_branches_show_their_target(script, program):
    recording = program.recording([Event("branches", 0, 4, USUAL_FIELDS | ADDR)])
    recording.sample(PID, program["_start"], addr=program["helper"])
    assert script(recording).endswith(f" => {program['helper']:16x} helper+0x0 ({program.path})\n")
    assert "=>" not in script(recording, "-F", "ip")


def test_branch_stacks(script, program):
    start, helper = program["_start"], program["helper"]
    recording = program.recording([branch_event()], shift=0x10000)
    entry = branch(start + 0x10001, helper + 0x10000, mispredicted=True, cycles=7, saved_type=4)
    recording.sample(PID, helper, branches=[entry])
    flags = "/M/-/-/7/CALL/- \n"
    assert script(recording, "-F", "brstack") == f" {entry[0]:#x}/{entry[1]:#x}{flags}"
    assert script(recording, "-F", "brstacksym") == f"_start+0x1/helper+0x0{flags}"
    assert script(recording, "-F", "brstackoff") == f" {start + 1:#x}/{helper:#x}{flags}"


def instructions_of(program):
    rows = re.findall(r"^ *(\w+):\t([0-9a-f ]+?) *\t(\w+)", program.tool("objdump", "-dw"), re.M)
    return [(int(address, 16), code, mnemonic) for address, code, mnemonic in rows]


def test_instructions_agree_with_objdump(perch, tmp_path, program):
    listing = instructions_of(program)[:12]
    data = program.write_samples(tmp_path / "perf.data", [address for address, _, _ in listing])
    lines = perch("script", "-i", data, "-F", "insn,insnlen,disasm").splitlines()
    assert len(lines) == len(listing)
    for line, (_, code, mnemonic) in zip(lines, listing):
        assert line.startswith(f" ilen: {len(code.split())} insn: {code}\t\t{mnemonic[:3]}")


def test_instructions_between_branches(script, program):
    listing = instructions_of(program)[:4]
    first, last = listing[0][0], listing[-1][0]
    recording = program.recording([branch_event()])
    recording.sample(PID, last, branches=[branch(last, first, cycles=2)] * 2)
    lines = script(recording, "-F", "brstackinsn").split("\n")
    steps = [line.split("\t")[1:] for line in lines if "insn:" in line]
    shown = [(int(step[0], 16), step[1].strip()) for step in steps]
    assert shown == [(address, f"insn: {code}") for address, code, _ in listing[-1:] + listing]
    assert steps[-1][2] == "# PRED 2 cycles [4] 2.00 IPC"


def test_source_lines_and_code(perch, tmp_path, program):
    data = program.write_samples(tmp_path / "perf.data", [program["helper"]] * 2)
    lines = perch("script", "-i", data, "-F", "ip,srcline,srccode").splitlines()
    path, number = program.tool("addr2line", hex(program["helper"]), "-e").strip().split(":")
    with open(path) as source:
        code = source.read().splitlines()[int(number) - 1]
    place = [f" {program['helper']:16x}", f"  dispatch.S:{number}"]
    assert lines == [*place, f"|{number:8} {code}", *place]


def test_header_comes_first(script, program):
    recording = one_sample(program)
    recording.features = {10: recording.pack("Q", 1024), 20: b"\1"}
    header = script(recording, "--header-only")
    assert header.startswith("# ========\n") and header.endswith("# ========\n#\n")
    assert "# hostname : test-host\n" in header and "# total memory : 1024 kB\n" in header
    assert "# CACHE info available, use -I to display\n" in header
    assert "# CACHE info is damaged\n" in script(recording, "--header-only", "-I")
    assert script(recording, "--header").endswith("#\n" + script(recording))


def test_dump(script, program):
    recording = one_sample(program, CHAINS)
    recording.add(73, recording.pack("Q", 2**60))
    text = script(recording, "-D")
    assert f"PERF_RECORD_SAMPLE(IP, 0x2): 7/7: {program['helper']:#x} period: 99 addr: 0\n" in text
    assert "... FP chain: nr:3\n.....  0: fffffffffffffe00 (PERF_CONTEXT_USER)\n" in text
    assert ".  0000:  49 00 00 00 00 00 10 00 00 00 00 00 00 00 00 10  I...............\n" in text
    assert "PERF_RECORD_THREAD_MAP (too short)\n" in text
    assert text.endswith("cpu-clock stats:\n              SAMPLE events:          1\n")


def test_evlist(perch, tmp_path):
    recording = Recording([Event("cycles", 0), Event("faults", 1, 2), Event("alone")])
    recording.round()
    recording.features = {
        17: recording.pack("I", 1) + recording.text("g") + recording.pack("II", 0, 2)
    }
    recording.write(tmp_path / "perf.data")
    assert perch("evlist") == "cycles\nfaults\nalone\n"
    assert perch("evlist", "-g") == "g{cycles,faults}\nalone\n"
    assert perch("evlist", "-F").startswith("cycles: sample_period=1\n")
    assert perch("evlist", "-v").splitlines()[1] == (
        "faults: type: 1 (PERF_TYPE_SOFTWARE), size: 128, config: 0x2 (PERF_COUNT_SW_PAGE_FAULTS), "
        "{ sample_period, sample_freq }: 1, sample_type: IP|TID|TIME|CPU|PERIOD|IDENTIFIER, "
        "mmap: 1, comm: 1, sample_id_all: 1"
    )
