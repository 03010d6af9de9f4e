"""inject, mostly on recordings that the tests build."""

import os
from pathlib import Path

import pytest

from harness import perfdata, recorded
from harness.generated_trace import generated_trace
from harness.perfdata import Event, Recording
from harness.programs import Program, compile_program, require_tool
from harness.recorded import Recorded

SHOW_ALL = ["script", "--show-task-events", "--show-mmap-events", "--ns"]


def busy_recording(order="<", path="/bin/work"):
    """Two CPUs whose records are out of order within each round."""
    fields = perfdata.USUAL_FIELDS | perfdata.CALLCHAIN
    events = [Event(fields=fields), Event("faults", config=2, fields=fields)]
    recording = Recording(events, order=order, arch="s390x" if order == ">" else "x86_64")
    recording.comm(5, "work")
    recording.mmap(5, 0x1000, 0x1000, path)
    for start in range(1000, 31000, 1000):
        for cpu in 0, 1:
            for time in range(start + cpu, start + 1000, 4):
                chain = [perfdata.CONTEXT_USER, 0x1000 + time % 256, 0x1800]
                recording.sample(5, chain[1], time, cpu=cpu, event=cpu, chain=chain)
        recording.round()
    return recording


@pytest.mark.parametrize("order", "<>")
def test_copies_read_as_the_original(perch, tmp_path, order):
    recording = busy_recording(order)
    original = recording.write(tmp_path / "in.data")
    expected = perch(*SHOW_ALL, "-i", original)
    piped = perch("inject", "-i", original, text=False)
    assert perch(*SHOW_ALL, "-i", "-", input=piped, text=False).decode() == expected
    for jobs in 1, 3:
        perch("inject", "-o", "out.data", "--jobs", jobs, input=piped, text=False)
        assert b"".join(recording.records) in (tmp_path / "out.data").read_bytes()
        assert perch(*SHOW_ALL, "-i", "out.data") == expected
    assert perch("evlist", "-v", "-i", "out.data") == perch("evlist", "-v", "-i", original)
    assert (tmp_path / "out.data").stat().st_mode & 0o777 == 0o600


@pytest.mark.first_build_only
@pytest.mark.parametrize("order", "<>")
def test_perf_reads_copies(perch, perf, tmp_path, order):
    original = busy_recording(order).write(tmp_path / "in.data")
    perch("inject", "-i", original, "-o", "out.data")
    assert perf("script", "-i", "out.data") == perf("script", "-i", original) != ""


def test_input_is_never_overwritten(perch, tmp_path):
    original = busy_recording().write(tmp_path / "in.data")
    before = original.read_bytes()
    os.link(original, tmp_path / "hard")
    os.symlink(original, tmp_path / "soft")
    for name in "in.data", "./in.data", "hard", "soft":
        assert "is the input" in perch.refuses("inject", "-i", original, "-o", name)
    with original.open("rb") as stdin:
        assert "is the input" in perch.refuses("inject", "-o", original, stdin=stdin)
    assert "is the input" in perch.refuses("inject", "-i", ".", "-o", "in.data")
    assert original.read_bytes() == before


def test_failure_keeps_the_earlier_output(perch, tmp_path):
    original = busy_recording().write(tmp_path / "in.data")
    (tmp_path / "out.data").write_text("earlier")
    files = ["inject", "-i", original, "-o", "out.data"]
    assert "--call-graph dwarf" in perch.refuses(*files, "--convert-callchain")
    assert "needs --itrace" in perch.refuses(*files, "--strip")
    assert "trace" in perch.refuses(*files, "--strip", "--itrace=i100i")
    assert "build ID" in perch.refuses(*files, "--known-build-ids", "xyz /bin/work")
    assert [path.read_text() for path in tmp_path.glob("out.data*")] == ["earlier"]


def test_cut_recording_is_made_whole(perch, tmp_path):
    whole = busy_recording().as_file()
    (tmp_path / "cut.data").write_bytes(whole[: len(whole) // 2])
    assert "cut short" in perch.run("inject", "-i", "cut.data", "-o", "out.data").stderr
    shown = perch.run("script", "-F", "time", "-i", "out.data")
    assert shown.stderr == "" and shown.stdout == perch("script", "-F", "time", "-i", "cut.data")


def test_build_ids(perch, tmp_path):
    build_id = bytes(range(1, 21))
    flag = f"-Wl,--build-id=0x{build_id.hex()}"
    program = compile_program("nested_spin.c", tmp_path / "spin", flag)
    recording = busy_recording(path=program)
    host = os.uname()
    recording.hostname, recording.os_release, recording.arch = host[1], host[2], host[4]
    files = ["inject", "-i", recording.write(tmp_path / "in.data"), "-o", "out.data"]
    perch(*files, "-b")
    assert build_id in Recorded(tmp_path / "out.data").features[2]
    perch(*files, "-B")
    (mapping,) = Recorded(tmp_path / "out.data").of_type(recorded.MMAP2)
    assert mapping.misc & 1 << 14 and mapping.body[32:56] == b"\x14\0\0\0" + build_id
    piped = perch(*files[:3], "-b", text=False)
    assert piped.index(build_id) < piped.index(recording.records[2])
    perch(*files, "-b", "--known-build-ids", f"C0FFEE {program}")
    assert Recorded(tmp_path / "out.data").features[2][12:16] == b"\xc0\xff\xee\0"


def frames(tool, *arguments):
    return tool("script", "--no-inline", "-F", "tid,time,ip,sym", *arguments)


@pytest.mark.parametrize("more", [[], ["-R", "-W", "-d", "-I", "-e", "{task-clock,faults}:S"]])
def test_converted_call_chains(perch, tmp_path, can_record, more):
    program = compile_program("nested_spin.c", tmp_path / "spin", "-O1", "-fomit-frame-pointer")
    perch("record", "-N", "--call-graph", "dwarf", *more, program)
    perch("inject", "-i", "perf.data", "-o", "out.data", "--convert-callchain")
    assert frames(perch, "-i", "out.data") == frames(perch)
    assert frames(perch).count(" main\n") > 20
    assert (tmp_path / "out.data").stat().st_size * 4 < (tmp_path / "perf.data").stat().st_size
    if more:
        fields = ["script", "-G", "-F", "period,addr,weight,data_src,iregs"]
        assert perch(*fields, "-i", "out.data") == perch(*fields)


def test_converted_chains_need_no_frame_pointers(perch, tmp_path, can_record):
    program = compile_program("nested_spin.c", tmp_path / "spin", "-O1", "-fomit-frame-pointer")
    perch("record", "-N", "--call-graph", "dwarf,8", program)  # every stack is cut short
    perch("inject", "-i", "perf.data", "-o", "out.data", "--convert-callchain")
    assert "no frame pointers" not in perch.run("report", "-i", "out.data").stderr


@pytest.mark.first_build_only
@pytest.mark.parametrize("machine", ["arm64", "s390x"])
def test_another_machines_call_chains(perch, perf, cross, machine):
    cache, original = ["--buildid-dir", cross / machine / "buildid"], cross / machine / "dwarf.data"
    symfs = ["--symfs", cross / machine / "symfs"]
    perch("inject", *cache, *symfs, "-i", original, "-o", "out.data", "--convert-callchain")
    expected = frames(perch, *cache, *symfs, "-i", original)
    assert frames(perch, *cache, *symfs, "-i", "out.data") == expected
    shown = perf(*cache, "script", *symfs, "--no-inline", "-F", "ip,sym", "-i", "out.data")
    assert shown.count(" main\n") == expected.count(" main\n") > 0


def traced(tool, trace, *arguments):
    symbols = ["--symfs", trace / "symfs"]
    return sorted(
        tool("script", "-F", "tid,period,ip,dso", "-G", *symbols, *arguments).splitlines()
    )


def inject_trace(perch, trace, *options):
    files = ["-i", trace / "perf.data", "-o", "out.data"]
    perch("--buildid-dir", trace / "buildid", "inject", *files, *options)
    return perch.home / "out.data"


@pytest.mark.parametrize(
    "scenario, itrace", [("a64", "i500il8g"), ("smp", "i500il"), ("smp", "Zb")]
)
def test_trace_becomes_samples(perch, tmp_path_factory, scenario, itrace):
    trace = generated_trace(tmp_path_factory, scenario)
    outputs = [
        inject_trace(perch, trace, f"--itrace={itrace}", "--jobs", jobs).read_bytes()
        for jobs in (1, 3)
    ]
    assert outputs[0] == outputs[1]
    assert not Recorded(perch.home / "out.data").of_type(recorded.AUXTRACE)
    expected = traced(perch, trace, "-i", trace / "perf.data", f"--itrace={itrace}")
    assert traced(perch, trace, "-i", "out.data") == expected and len(expected) > 100


def test_chains_from_a_trace_need_no_frame_pointers(perch, tmp_path_factory):
    trace = generated_trace(tmp_path_factory, "smp")
    output = inject_trace(perch, trace, "--itrace=i500ig")
    result = perch.run("report", "-i", output, "--symfs", trace / "symfs")
    assert "Children" in result.stdout and "frame pointers" not in result.stderr


@pytest.mark.first_build_only
@pytest.mark.parametrize(
    "scenario, itrace", [("a64", "i500il"), ("smp", "i500il"), ("smp", "Zi500i")]
)
def test_perf_reads_the_samples(perch, perf, tmp_path_factory, scenario, itrace):
    trace = generated_trace(tmp_path_factory, scenario)
    output = inject_trace(perch, trace, f"--itrace={itrace}", "--strip")
    assert traced(perf, trace, "-i", output) == traced(perch, trace, "-i", output)


@pytest.mark.first_build_only
def test_perf_decodes_a_copied_trace(perch, perf, tmp_path_factory):
    trace = generated_trace(tmp_path_factory, "smp")
    copy, original = inject_trace(perch, trace), trace / "perf.data"
    assert Recorded(copy).records == Recorded(original).records
    expected = traced(perf, trace, "--itrace=i500i", "-i", original)
    assert traced(perf, trace, "--itrace=i500i", "-i", copy) == expected != []


@pytest.mark.first_build_only
def test_autofdo_reads_stripped_samples(perch, tmp_path, tmp_path_factory):
    merger = Program(Path(require_tool("sample_merger")), tmp_path)
    trace = generated_trace(tmp_path_factory, "a64")
    output = inject_trace(perch, trace, "--itrace=i1000il", "--strip")
    binary = trace / "symfs/bin/work64"
    result = merger.run("--binary", binary, "--profile", output, "--output_file", "counts")
    assert result.stderr == "" and int((tmp_path / "counts").read_text().split()[0]) > 100
