"""record on hardware that the test machine lacks, through the fake kernel."""

import errno
import os
import struct
import subprocess

import pytest

from harness import recorded
from harness.fake_kernel import BRANCH_TYPES, CONFIG, ETM_TYPE, FLAGS, READ_FORMAT, FakeMachine
from harness.generated_trace import generated_trace
from harness.programs import compile_program, require_tool
from harness.recorded import Recorded

FILTERS = (
    "u k hv any any_call any_ret ind_call abort_tx in_tx no_tx cond stack ind_jmp call no_flags "
    "no_cycles save_type hw_index priv counter"
).split()
BRANCH = {name: 1 << bit for bit, name in enumerate(FILTERS)}
PRECISE_HIGH_BIT, BUILD_ID_FLAG, LOST_COUNTS = 1 << 16, 1 << 34, 1 << 4


@pytest.fixture
def machine(build, tmp_path):
    return FakeMachine(build, tmp_path, cpus=4)


@pytest.fixture
def written(tmp_path):
    return lambda: Recorded(tmp_path / "perf.data")


def test_every_branch_filter_reaches_the_kernel(machine, written):
    events = [f"cycles/branch_type={name},name=e_{name}/" for name in FILTERS]
    machine.record("-e", ",".join(events))
    for name, attr in zip(FILTERS, written().attrs, strict=True):
        assert attr["branch_types"] & ~BRANCH["any"] == BRANCH[name] & ~BRANCH["any"]
    machine.record("-b", "-e", "cycles,instructions/branch_type=no/")
    assert [attr["branch_types"] for attr in written().attrs] == [BRANCH["any"], 0]


def test_attr_is_shown_even_if_it_is_refused(machine):
    machine.refuse(errno.EOPNOTSUPP, BRANCH_TYPES, 2**64 - 1)
    messages = machine.refusal("-vv", "-j", "ind_jmp,u", "-e", "cycles")
    assert ["branch_sample_type", "USER|IND_JUMP"] in map(str.split, messages.splitlines())
    assert "LBR" in messages and "BRBE" in messages


@pytest.mark.parametrize("saves_types", [True, False])
def test_refused_type_filter_records_all_branches(machine, written, saves_types):
    machine.refuse(errno.EOPNOTSUPP, BRANCH_TYPES, BRANCH["ind_jmp"])
    machine.refuse(errno.EINVAL, BRANCH_TYPES, 0 if saves_types else BRANCH["save_type"])
    assert "all are recorded" in machine.record("--buildid", "-j", "ind_jmp,u")
    attr = written().attrs[0]
    assert attr["branch_types"] == BRANCH["any"] | BRANCH["u"] | saves_types * BRANCH["save_type"]
    assert attr["read_format"] & LOST_COUNTS and attr["flags"] & BUILD_ID_FLAG


def test_analysis_applies_the_refused_filter(machine, perch):
    conditional, indirect = 1 << 20, 3 << 20
    branches = [0x10, 0x20, conditional, 0x30, 0x40, indirect]
    sample = struct.pack("<QiiQQQ6Q", 0x40, 7, 7, 1000, 1, 2, *branches)
    machine.refuse(errno.EOPNOTSUPP, BRANCH_TYPES, BRANCH["ind_jmp"])
    machine.replay(1, recorded.Record(recorded.SAMPLE, 2, sample, b"").encode())
    machine.record("-j", "ind_jmp")
    shown = perch("script", "-F", "brstack").split()
    assert [entry.split("/")[:2] for entry in shown] == [["0x30", "0x40"]]


def test_mappings_are_written_before_the_samples_of_other_cpus(machine, written):
    """Otherwise a full disk or a kill leaves samples that lie outside every mapping."""
    mapping = struct.pack("<ii3Q24xII8siiQ", 7, 7, 0x1000, 0x1000, 0, 5, 2, b"/moved", 7, 7, 1)
    records = [
        recorded.Record(recorded.MMAP2, 2, mapping, b""),
        recorded.Record(recorded.SAMPLE, 2, struct.pack("<QiiQQ", 0x1000, 7, 7, 2, 1), b""),
    ]
    for cpu, record in zip([3, 0], records):
        machine.replay(cpu, record.encode())
    machine.record()
    assert [record for record in written().records if record in records] == records


def test_lbr_call_stacks(machine, written):
    machine.refuse(errno.EINVAL, BRANCH_TYPES, BRANCH["hw_index"])
    machine.record("--call-graph", "lbr")
    wanted = BRANCH["u"] | BRANCH["stack"] | BRANCH["no_cycles"] | BRANCH["no_flags"]
    assert written().attrs[0]["branch_types"] == wanted
    assert "choose one" in machine.refusal("--call-graph", "lbr", "-b")


@pytest.mark.parametrize(
    "name, mask",
    [("x86_64", 0xFF0FFF), ("aarch64", 2**33 - 1), ("armv7l", 0xFFFF), ("riscv64", 2**32 - 1)],
)
def test_dwarf_registers_follow_the_architecture(machine, written, name, mask):
    machine.put("machine", name)
    machine.record("--call-graph", "dwarf,1001", "-g")
    assert (written().attrs[0]["user_registers"], written().attrs[0]["stack_size"]) == (mask, 1008)


def test_only_what_an_old_kernel_refuses_is_given_up(machine, written):
    machine.refuse(errno.EINVAL, FLAGS, BUILD_ID_FLAG)
    machine.refuse(errno.EINVAL, READ_FORMAT, LOST_COUNTS)
    machine.refuse(errno.EOPNOTSUPP, FLAGS, PRECISE_HIGH_BIT)
    machine.record("--buildid")
    attr = written().attrs[0]
    assert (attr["type"], attr["flags"] >> 15 & 3, attr["read_format"]) == (0, 1, 4)
    assert attr["flags"] >> 29 & 3 == 3  # ksymbol and bpf_event


def test_buffers_shrink_to_the_locked_memory_limit(machine):
    machine.put("lock_limit", 4 * 516 * 1024)
    assert "4 buffers of 512 KB" in machine.record("-v", "--call-graph", "dwarf")
    assert "perf_event_mlock_kb (516" in machine.refusal("-m", "1M")


@pytest.mark.parametrize(
    "code, level, options, cure",
    [
        (errno.EACCES, 3, [], "perf_event_paranoid=2"),
        (errno.EACCES, 2, ["-a"], "perf_event_paranoid=0"),
        (errno.EACCES, 2, ["-e", "cycles:k"], "perf_event_paranoid=1"),
        (errno.ENOSYS, 2, [], "CONFIG_PERF_EVENTS"),
        (errno.EBUSY, 2, [], "other profiler"),
        (errno.ENOENT, 2, ["-e", "instructions"], "perch list"),
    ],
)
def test_refusals_name_their_cure(machine, tmp_path, code, level, options, cure):
    machine.put("proc/sys/kernel/perf_event_paranoid", level)
    machine.refuse(code, FLAGS, 2**64 - 1)
    assert cure in machine.refusal(*options)
    assert not list(tmp_path.glob("perf.data*"))


def test_frequency_is_capped(machine, written):
    machine.put("proc/sys/kernel/perf_event_max_sample_rate", 1500)
    assert "1500 Hz" in machine.record("-F", "9000")
    assert written().attrs[0]["period"] == 1500
    assert "max_sample_rate" in machine.refusal("-F", "9000", "--strict-freq")


def test_kernel_and_modules_are_described_and_copied(machine, written, tmp_path):
    text, module = 0xFFFF800008000000, 0xFFFF800001000000
    symbols = {"_text": text, "_stext": text + 16, "work": text + 32, "_etext": text + 64}
    machine.put("proc/kallsyms", "\n".join(f"{at:x} T {name}" for name, at in symbols.items()))
    machine.put("proc/modules", f"fake_net 32 0 - Live {module:#x}")
    memory = bytes(range(256))
    header = b"\x7fELF\2\1\1".ljust(16, b"\0") + struct.pack(
        "<HHI3QI6H", 4, 183, 1, 0, 64, 0, 0, 64, 56, 2, 0, 0, 0
    )
    segments = [struct.pack("<II6Q", 1, 7, 176, at - 8, 0, 256, 256, 8) for at in (text, module)]
    (machine.root / "proc/kcore").write_bytes(header + b"".join(segments) + memory)
    for _ in range(3):
        machine.record("--kcore")
    mappings = Recorded(tmp_path / "perf.data/data").of_type(recorded.MMAP2)
    assert [m.words()[1:4] for m in mappings] == [[text, 64, text], [module, 32, 0]]
    assert b"[kernel.kallsyms]_text\0" in mappings[0].body and b"[fake_net]" in mappings[1].body
    copy = tmp_path / "perf.data/kcore_dir/kcore"
    assert copy.read_bytes()[176:] == memory[8:72] + memory[8:40]
    assert sorted(p.name for p in tmp_path.glob("perf.data*")) == ["perf.data", "perf.data.old"]


def trace_metadata(file):
    """The header's words, and the parameters of each CPU by (magic, CPU)."""
    words = file.of_type(recorded.AUXTRACE_INFO)[0].words()
    header, rest, units = words[:4], words[4:], {}
    while rest:
        units[rest[0] & 0xFF, rest[1]], rest = rest[3:][: rest[2]], rest[3 + rest[2] :]
    return header, units


@pytest.mark.parametrize("field, bit", [("config:28", 28), ("config:4-7", 4)])
def test_coresight_options(machine, written, field, bit):
    machine.add_coresight(timestamp=field)
    machine.record("-e", "cs_etm/autofdo,preset=2,cycacc,retstack,@tmc_etr0/u")
    trace, tracker = written().attrs
    assert trace["config"] == 2 | 1 << 12 | 1 << 14 | 1 << 29 | 1 << bit
    assert trace["config2"] == 0x5A0B7C1DA0F3E1C2
    assert tracker["config"] == 9 and tracker["flags"] >> 26 & 1  # dummy, with context switches
    header, units = trace_metadata(written())
    assert header == [3, 1, ETM_TYPE << 32 | 4, 0]
    assert units[0x40, 3] == [0x1850, 0x16, 0x28000EA1, 0x4100F403, 0x488, 0, 0xCC]
    machine.record("-e", "cs_etm//u", "--per-thread")
    assert written().attrs[0]["config"] == 0


def test_ete_and_sparse_units(machine, written):
    machine.add_coresight(cpus=[1, 3], trcdevarch=0x47705A13, ts_source=-1)
    machine.record("-e", "cs_etm/timestamp=0/")
    header, units = trace_metadata(written())
    assert header[1] == 2 and list(units) == [(0x50, 1), (0x50, 3)]
    assert units[0x50, 1][0] == 0x40 and units[0x50, 1][-2:] == [0x47705A13, 2**64 - 1]
    assert sum(line.startswith(f"open type={ETM_TYPE} ") for line in machine.log()) == 2


def test_coresight_refusals(machine):
    machine.add_coresight(trcidr2=0)
    assert "has tmc_etr0" in machine.refusal("-e", "cs_etm/@tmc_etf9/")
    assert "contextid=0" in machine.refusal("-e", "cs_etm//")
    assert "cs_etm" in machine.refusal("--snapshot")
    machine.refuse(errno.EINVAL, CONFIG, 1 << 12)
    assert "perf_event_open" in machine.refusal("-e", "cs_etm/cycacc/", "--per-thread")


def test_address_filters_are_resolved(machine, tmp_path):
    program = compile_program("nested_spin.c", tmp_path / "spin", "-O1", "-pie", "-fpie")
    listing = subprocess.check_output([require_tool("nm"), "-S", program], text=True)
    start, size = next(line for line in listing.splitlines() if line.endswith(" inner")).split()[:2]
    machine.add_coresight()
    machine.put("proc/kallsyms", "ffff1000 T schedule\nffff1000 T alias\nffff1080 t next")
    trace = ["-e", "cs_etm//", "--per-thread", "--filter"]
    machine.record(*trace, "filter inner @ spin, tracestop schedule start 0x10@spin")
    assert (
        f"filter filter {int(start, 16):#x}/{int(size, 16):#x}@{program},"
        f"stop 0xffff1000/0x80,start 0x10@{program}"
    ) in machine.log()
    assert "no symbol absent" in machine.refusal(*trace, "filter absent @ spin")
    assert "needs a size" in machine.refusal(*trace, "filter 0x1000")


def test_trace_and_records_survive_small_rings(machine, written):
    machine.add_coresight()
    chunks = [bytes([n]) * (16 * (n % 97 + 1)) for n in range(200)]
    notes = []
    for chunk in chunks:
        body = struct.pack("<3Qii3Q", 0, len(chunk), 0, 7, 7, 1, 2, machine.event_id(ETM_TYPE, 2))
        notes.append(recorded.Record(recorded.AUX, 0, body, b""))
        machine.replay(2, chunk, is_aux=True)
        machine.replay(2, notes[-1].encode())
    machine.record("-e", "cs_etm//", "-a", "-m", "1,1")
    file, offset = written(), 0
    assert file.of_type(recorded.AUX) == notes
    buffers = file.of_type(recorded.AUXTRACE)
    assert b"".join(buffer.payload for buffer in buffers) == b"".join(chunks)
    for buffer in buffers:
        assert struct.unpack("<8xQ8xIii4x", buffer.body) == (offset, 2, -1, 2)
        offset += len(buffer.payload)
    assert struct.unpack_from("<Q", file.features[18])[0] == len(buffers)


def test_snapshot_keeps_the_newest_trace(machine, written):
    machine.add_coresight()
    stream = bytes(n % 251 for n in range(300_000))
    machine.replay(0, stream, is_aux=True)
    assert "no snapshot" in machine.record("-e", "cs_etm//", "--per-thread", "-m,64K", "-S")
    machine.record("-e", "cs_etm//", "--per-thread", "-m,64K", "-Se32K")
    (buffer,) = written().of_type(recorded.AUXTRACE)
    assert buffer.payload == stream[-32768:] and buffer.words()[1] == len(stream) - 32768
    assert trace_metadata(written())[0][3] == 1


@pytest.mark.parametrize("request_", ["kill -USR2 $PPID", "echo snapshot >ctl"])
def test_snapshot_on_request(machine, written, tmp_path, request_):
    machine.add_coresight()
    os.mkfifo(tmp_path / "ctl")
    stream = bytes(n % 251 for n in range(100_000))
    machine.replay(0, stream, is_aux=True)
    machine.afterwards = request_
    machine.record("-e", "cs_etm//", "--per-thread", "-m,64K", "-S", "--control", "fifo:ctl")
    (buffer,) = written().of_type(recorded.AUXTRACE)
    assert buffer.payload == stream[-65536:]
    switches = [line.split()[0] for line in machine.log() if line.endswith(f"able type={ETM_TYPE}")]
    assert switches == ["disable", "enable", "disable"]


def test_a_truncated_trace_is_started_again(machine):
    machine.add_coresight()
    truncated = struct.pack("<3QiiQ", 0, 16, 1, 7, 7, machine.event_id(ETM_TYPE, 0))
    machine.replay(0, bytes(16), is_aux=True)
    machine.replay(0, recorded.Record(recorded.AUX, 0, truncated, b"").encode())
    machine.afterwards = f"until grep -q '^enable type={ETM_TYPE}' machine/log; do sleep 0.01; done"
    assert "trace was lost 1 times" in machine.record("-e", "cs_etm//", "--per-thread")


def test_ptm_units(machine, written):
    machine.add_coresight(etmccer=0x34C01AC2, etmidr=0x411CF312)
    for path in machine.root.glob("sys/bus/event_source/devices/cs_etm/cpu*/trcidr/*"):
        path.unlink()
    machine.record("-e", "cs_etm/cycacc/")
    control = 1 << 28 | 3 << 14 | 1 << 12
    assert trace_metadata(written())[1][0x30, 1] == [control, 0x12, 0x34C01AC2, 0x411CF312]


def test_a_kernel_at_el2_traces_its_own_context_register(machine, written):
    machine.add_coresight(trcidr2=1 << 30 | 4 << 10 | 0x88)
    machine.put("sys/bus/event_source/devices/cs_etm/format/contextid", "config:15")
    machine.record("-e", "cs_etm/timestamp=0/")
    assert written().attrs[0]["config"] == 1 << 15
    assert trace_metadata(written())[1][0x40, 0][0] == 1 << 15 | 1 << 7


def test_both_core_types_are_recorded(machine, written):
    for name, pmu_type, cpus in ("cpu_core", 4, "0-1"), ("cpu_atom", 10, "2-3"):
        machine.put(f"sys/bus/event_source/devices/{name}/type", pmu_type)
        machine.put(f"sys/bus/event_source/devices/{name}/cpus", cpus)
    machine.record("-e", "{cycles,instructions}")
    counting = [attr["config"] for attr in written().attrs if attr["type"] == 0]
    assert sorted(counting) == [4 << 32, 4 << 32 | 1, 10 << 32, 10 << 32 | 1]
    opened = [line.split()[2:] for line in machine.log() if line.startswith("open type=0 ")]
    assert sorted(opened) == [[f"cpu={n}", f"in_group={g}"] for n in range(4) for g in (0, 1)]
    # Tasks must be tracked on every CPU, which neither core type's event can do.
    assert sum(line.startswith("open type=1 ") for line in machine.log()) == 4


def replay_recording(machine, file, is_per_cpu):
    """Gives the fake kernel what a real one must have put in its rings."""
    for record in file.records:
        if record.type == recorded.AUXTRACE:
            machine.replay(record.words()[3] & 0xFFFF, record.payload, is_aux=True)
        elif record.type < 64:
            cpu = record.words()[-2] if is_per_cpu else 0
            kind = ETM_TYPE if record.type in (recorded.AUX, recorded.ITRACE_START) else 1
            record.body = record.body[:-8] + struct.pack("<Q", machine.event_id(kind, cpu))
            machine.replay(cpu, record.encode())


@pytest.mark.first_build_only
@pytest.mark.parametrize("scenario", ["a64", "smp"])
def test_replayed_trace_decodes_as_the_original(machine, perch, perf, tmp_path_factory, scenario):
    original = generated_trace(tmp_path_factory, scenario)
    file = Recorded(original / "perf.data")
    machine.add_coresight()
    replay_recording(machine, file, scenario == "smp")
    if scenario == "smp":
        machine.record("-e", "cs_etm//", "-a")
    else:
        (tid,) = struct.unpack_from("<i", file.of_type(recorded.COMM)[0].body)
        machine.add_thread(tid, "work")
        machine.record("-e", "cs_etm//", "--per-thread", "-t", tid)
    decode = ["script", "--itrace=i100i", "-F", "tid,ip,sym", "--symfs", original / "symfs"]
    decode += ["-k", original / "symfs/vmlinux"]
    for tool in (perf, perch):
        expected = tool(*decode, "-i", original / "perf.data")
        assert expected.count("\n") > 1000
        assert tool(*decode).splitlines() == expected.splitlines()
