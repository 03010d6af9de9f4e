"""script, evlist, --stats and the header, byte for byte against perf 7.3."""

import random

import pytest

from harness.binaries import branch_event
from harness.perfdata import ADDR, RAW, USUAL_FIELDS, Event, Recording
from harness.programs import SHARED, compile_program, require

WEIGHT_STRUCT, DATA_SRC, PHYS_ADDR, PAGE_SIZES = 1 << 24, 1 << 15, 1 << 19, 3 << 22
RECORDS = [f"--show-{kind}-events" for kind in ("mmap", "switch", "lost", "bpf", "namespace")]


@pytest.fixture(scope="module")
def cpp_program(tmp_path_factory):
    output = tmp_path_factory.mktemp("cpp") / "shop"
    return compile_program("cpp_names.cc", output, "-O0", compiler="g++")


@pytest.fixture
def assert_same(perch, perf):
    def check(*arguments):
        expected = perf(*arguments)
        assert expected
        assert perch(*arguments).splitlines() == expected.splitlines()

    return check


@pytest.mark.parametrize(
    "name",
    [
        "linux-perf-data/sleep.compressed.data",
        "lnt/fib2-aarch64.perf_data",
        "quipper/perf.data.branch_stack_spec",
        "quipper/perf.data.ctx_switch_namespaces-4.14",
        "quipper/perf.data.lost_samples-4.4",
    ],
)
def test_public_recordings(assert_same, name):
    """Without symbols: perf takes this host's kernel for the recording's."""
    data = require(SHARED / "recordings" / name)
    assert_same("script", "-i", data, "-F-sym,-symoff,+misc", "--show-task-events", *RECORDS)
    assert_same("script", "-i", data, "--header-only", "-I")
    assert_same("report", "-i", data, "--stats")


@pytest.mark.parametrize(
    "name, fields",
    [
        ("linuxtracepoints/perf.data", "tid,cpu,time,event,trace"),
        ("quipper/perf.data.weight_struct", "-sym,-symoff"),
        ("quipper/perf.data.raw_callgraph_branch-3.4", "pid,ip,brstack"),
    ],
)
def test_special_fields(assert_same, name, fields):
    assert_same("script", "-i", require(SHARED / "recordings" / name), "-F", fields)


def test_memory_fields(assert_same, perch, perf, tmp_path):
    chance = random.Random(1)
    fields = USUAL_FIELDS | ADDR | WEIGHT_STRUCT | DATA_SRC | PHYS_ADDR | PAGE_SIZES
    recording = Recording([Event("loads", 4, 0x1CD, fields)])
    for time in range(1, 2000):
        source = chance.getrandbits(43) & chance.getrandbits(43) | chance.randrange(5) << 43
        sizes = chance.choices([0, 4096, 1 << 21, 1 << 30], k=2)
        tail = recording.words([chance.getrandbits(64), source, chance.getrandbits(40), *sizes])
        recording.sample(1, 1, time, addr=chance.getrandbits(48), tail=tail)
    data = recording.write(tmp_path / "perf.data")
    assert_same("script", "-i", data, "-F-data_src")
    ours, theirs = (tool("script", "-i", data, "-Fdata_src").splitlines() for tool in (perch, perf))
    assert len(ours) == len(theirs) > 0
    for our_line, their_line in zip(ours, theirs):
        # perf cuts a long description short, and lacks one name.
        assert our_line.replace("L0", "Unknown level 7").startswith(their_line.rstrip())


def test_branch_flags(assert_same, tmp_path):
    chance = random.Random(2)
    recording = Recording([branch_event()])
    for time in range(1, 200):
        widths = (chance.randint(1, 64), chance.randint(1, 64), 29)
        entries = [[chance.getrandbits(bits) for bits in widths] for _ in range(8)]
        entries[0][2] |= 1 << 33
        recording.sample(1, 1, time, branches=entries)
    assert_same("script", "-i", recording.write(tmp_path / "perf.data"), "-F", "brstack")


def test_bpf_output(assert_same, tmp_path):
    recording = Recording([Event("bpf-output", 1, 10, USUAL_FIELDS | RAW)])
    for data in (b"some text\0\0\0", bytes(range(20))):
        recording.sample(1, 1, tail=recording.pack("I", len(data)) + data)
    assert_same("script", "-i", recording.write(tmp_path / "perf.data"))


def test_rare_records(assert_same, tmp_path):
    recording = Recording()
    poke = recording.pack("QHH", 0x1234, 2, 18) + bytes(range(20))
    recording.add_with_origin(20, poke, 0, 1, 1, 1000)
    recording.add_with_origin(2, recording.words([100, 42]), 0, 1, 1, 2000)
    data = recording.write(tmp_path / "perf.data")
    assert_same("script", "-i", data, "--show-text-poke-events", "--show-lost-events")


def samples_by_time(program, *options):
    text = program("script", "--no-inline", "--ns", "-F", "tid,time,ip,sym,symoff,dso", *options)
    return {sample.split(":")[0]: sample for sample in text.split("\n\n")}


@pytest.mark.first_build_only
@pytest.mark.parametrize(
    "options",
    [
        ["-g", "-z", "-m", "8"],
        ["-g", "--threads"],
        ["-g", "--threads", "-z"],
        ["--call-graph", "fp,defer"],
    ],
    ids=" ".join,
)
def test_cpp_names_in_many_processes(perch, perf, cpp_program, can_record, options):
    script = f"for i in 1 2 3 4 5 6; do {cpp_program} & done; wait"
    made = perf.run(
        "record",
        "-N",
        "-o",
        "perf.data",
        "-e",
        "cpu-clock",
        "-c",
        "300000",
        *options,
        "sh",
        "-c",
        script,
    )
    if made.returncode and "fp,defer" in options:
        pytest.skip("this kernel does not defer call chains")
    ours, theirs = samples_by_time(perch), samples_by_time(perf)
    assert ours.keys() == theirs.keys()
    # Elsewhere chains go astray, and the two differ on purpose.
    whole = [
        key
        for key, sample in theirs.items()
        if "shop::work" in sample and "[unknown] ([unknown])" not in sample
    ]
    assert len(whole) > 20
    assert [ours[key] for key in whole] == [theirs[key] for key in whole]


@pytest.mark.first_build_only
def test_local_recording(assert_same, perf, tmp_path, can_record):
    program = compile_program("nested_spin.c", tmp_path / "spin", "-O1", "-static")
    details = ["-c1", "-d", "--user-regs", "-k", "mono", "--sample-cpu", "--code-page-size"]
    perf("record", "-o", "perf.data", "-e", "page-faults:u", *details, "--", program, "1")
    assert_same("script", "-F", "+pid,+tod,+uregs,+data_src,+code_page_size", *RECORDS)
    assert_same("evlist", "-v")
