"""Cut recordings keep their samples, and no command spoils a file that was good."""

import os
import re
import resource
import signal
import struct
import subprocess

import pytest

from harness import coresight
from harness.coresight import DEMO
from harness.naming import (
    BASE,
    PID,
    file_offsets,
    functions,
    list_build_id,
    map_inode,
    map_kernel,
    name_samples,
)
from harness.perfdata import KERNEL, USER, Recording
from harness.programs import require_tool
from harness.stacks import stacks_of

SAMPLES = 12
TRACED = ["-i", DEMO / "emulated.data", "--symfs", DEMO / "symfs"]
WRITERS = [["inject"], ["archive"], ["export", "--format", "autofdo"]]


def numbered_samples(compressed):
    """Returns a recording whose records are its samples, each of them compressed or not."""
    made = Recording()
    for number in range(SAMPLES):
        made.sample(5, 0x1000 + number, time=number + 1)
    if compressed:
        # One unending zstd frame, with a stored block for each record.
        plain, made.records = made.records, []
        for number, record in enumerate(plain):
            frame_header = b"" if number else b"\x28\xb5\x2f\xfd\x00\x00"
            made.add(81, frame_header + (len(record) << 3).to_bytes(3, "little") + record)
    return made


@pytest.mark.parametrize("compressed", [False, True], ids=["plain", "compressed"])
@pytest.mark.parametrize("form", ["file", "unfinished", "pipe"])
def test_a_cut_anywhere_keeps_the_whole_samples(perch, form, compressed):
    made = numbered_samples(compressed)
    data = made.as_pipe() if form == "pipe" else made.as_file()
    if form == "unfinished":
        data = data[:48] + bytes(8) + data[56:]
    for whole, rest in (1, 3), (7, 8), (SAMPLES - 1, 30):
        cut = data[: data.index(made.records[whole]) + rest]
        (perch.home / "cut.data").write_bytes(cut)
        for source in "cut.data", "-":
            result = perch.run("script", "-F", "ip", "-i", source, input=cut, text=False)
            assert result.returncode == 0
            assert [int(ip, 16) - 0x1000 for ip in result.stdout.split()] == list(range(whole))
            assert len(re.findall(rb"(?:cut short|never finished)", result.stderr)) == 1


@pytest.mark.parametrize("compressed", [False, True], ids=["plain", "compressed"])
@pytest.mark.parametrize("text", [b"\n", b"done\n", b"[ perf record: Captured and wrote 1 MB ]\n"])
def test_stray_text_after_a_pipe(perch, compressed, text):
    piped = numbered_samples(compressed).as_pipe() + text
    result = perch.run("script", "-F", "ip", "-i", "-", input=piped, text=False)
    assert (result.returncode, len(result.stdout.split())) == (0, SAMPLES)
    assert result.stderr.count(b"standard input: ") == 1


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("form", ["file", "pipe"])
def test_a_cut_trace_is_decoded_up_to_the_cut(perch, form, order):
    jump_to_self, jumps_in_frame = 0x14000000, 14
    coresight.write_elf(perch.home / "program", [jump_to_self])
    made = coresight.TracedRecording(order=order)
    made.mmap(1, 0x400000, 0x1000, "/program", time=1)
    trace = coresight.SYNC + coresight.start(0x400100)
    opening = coresight.frames(0x10, trace)
    made.fragment(opening + coresight.frames(0x10, coresight.TAKEN * jumps_in_frame * 9), time=9)
    data = made.as_pipe() if form == "pipe" else made.as_file()
    cut = data[: data.index(opening) + len(opening) + 5 * 16 + 11]
    (perch.home / "cut.data").write_bytes(cut)
    perch("inject", "-i", "cut.data", "-o", "mended.data")
    for source in "cut.data", "-", "mended.data":
        script = ["script", "--itrace=i1i", "-F", "ip", "--symfs=.", "-i", source]
        result = perch.run(*script, input=cut, text=False)
        assert result.stdout.split() == [b"400100"] * jumps_in_frame * 5
        assert result.stderr.count(b"cut short") == (source != "mended.data")


def test_a_crash_that_left_zeros_at_the_end(perch):
    made = numbered_samples(False)
    data = made.as_file()
    end = data.index(made.records[-1])
    (perch.home / "perf.data").write_bytes(data[:48] + bytes(8) + data[56:end] + bytes(4096))
    assert len(perch("script", "-F", "ip").split()) == SAMPLES - 1


@pytest.mark.parametrize(
    "command",
    [["evlist"], ["buildid-list"], ["report", "--header-only"], ["script", "--header-only"]],
    ids=" ".join,
)
def test_commands_that_read_only_the_header_tell_of_a_cut(perch, command):
    made = numbered_samples(False)
    list_build_id(made, "/program", b"\1" * 20, USER)
    for missing in 1, 700:
        (perch.home / "perf.data").write_bytes(made.as_file()[:-missing])
        result = perch.run(*command)
        assert (result.returncode, result.stderr.count("is cut short")) == (0, 1)


def without_features(perch, data):
    """The recording's file as a killed perf would have left it."""
    start, size = struct.unpack_from("<QQ" if data.startswith(b"PERF") else ">QQ", data, 40)
    (path := perch.home / "cut.data").write_bytes(data[:48] + bytes(8) + data[56 : start + size])
    return path


def test_a_cut_recording_takes_names_only_from_its_own_kernel(perch):
    with open("/proc/kallsyms") as symbols:
        bounds = [int(line.split()[0], 16) for line in symbols if re.search(" _e?text$", line)]
    if len(bounds) != 2 or not bounds[0]:
        pytest.skip("the kernel hides its addresses")
    start, end = bounds
    for shift, growth, is_named in (0, 0, True), (2**21, 0, False), (0, 16, False):
        made = Recording()
        map_kernel(made, start + shift, size=end - start + growth)
        made.sample(PID, start + shift + 2**20, mode=KERNEL)
        named = name_samples(perch, without_features(perch, made.as_file()))
        assert (named.symbols != ["[unknown]"]) == is_named


def test_a_cut_recording_takes_names_only_from_its_own_files(perch):
    binary = perch.home / "program"
    binary.write_bytes((DEMO / "symfs" / "bin" / "sort64").read_bytes())
    function, (address, _) = min(functions(binary).items())
    (offset,) = file_offsets(binary, [address])
    own, other = Recording(), Recording()
    map_inode(own, binary)
    other.mmap(PID, BASE, 1 << 28, binary)
    for made, name in (own, function), (other, "[unknown]"):
        made.sample(PID, BASE + offset)
        cut = without_features(perch, made.as_file())
        assert name_samples(perch, cut).symbols == [name]
    assert name_samples(perch, cut, "--symfs=/").symbols == [function]


@pytest.mark.parametrize("arch", ["arm64", "armhf", "riscv64", "s390x"])
def test_a_cut_recording_is_unwound(perch, cross, arch):
    whole, symfs = cross / arch / "dwarf.data", f"--symfs={cross / arch / 'symfs'}"
    cut = without_features(perch, whole.read_bytes())
    pairs = zip(stacks_of(perch, cut, symfs), stacks_of(perch, whole, symfs), strict=True)
    # Stacks that pass through the vdso lose it with its build ID.
    ends = [
        (ours[-4:], full[-4:])
        for ours, full in pairs
        if "main" in full and not re.search("clock|signal", str(full))
    ]
    assert len(ends) > 100 and [pair for pair in ends if pair[0] != pair[1]] == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_killed_command_leaves_no_file(perch, number):
    earlier = perch.home / "file"
    earlier.write_text("earlier")
    try:
        os.close(os.open(perch.home, os.O_TMPFILE | os.O_RDWR))
    except OSError:
        pytest.skip("this file system has no files without a name")
    made = numbered_samples(False)
    made.records *= 5000
    command = [perch.path, "inject", "-o", earlier]
    with subprocess.Popen(command, stdin=-1, env=perch.environment()) as process:
        # This is more than the pipe holds, so the output is open when the write returns.
        process.stdin.write(made.as_pipe())
        process.send_signal(number)
        assert process.wait() == -number
    assert (os.listdir(perch.home), earlier.read_text()) == (["file"], "earlier")


def test_a_private_output_stays_private(perch):
    earlier = perch.home / "file"
    earlier.touch(0o600)
    perch("list", "sw", "-o", earlier, umask=0o022)
    assert earlier.stat().st_mode & 0o777 == 0o600 and earlier.stat().st_size


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


@pytest.mark.parametrize("command", [*WRITERS, ["list"]], ids=lambda words: words[0])
def test_a_full_disk_keeps_the_earlier_output(perch, command):
    (perch.home / "out").mkdir()
    earlier = perch.home / "out" / "file"
    earlier.write_text("earlier")
    arguments = [*command, "-o", earlier, *(TRACED if command in WRITERS else [])]
    assert "cannot write" in perch.refuses(*arguments, preexec_fn=limit_file_size)
    assert earlier.read_text() == "earlier"
    assert os.listdir(earlier.parent) == ["file"]


def test_a_failed_stat_keeps_the_earlier_output(perch, can_record):
    earlier = perch.home / "counts"
    earlier.write_text("earlier")
    perch.refuses("stat", "-o", earlier, "-e", "cs", "/no/such/program")
    perch.refuses("stat", "-o", earlier, "-e", "cs", "true", preexec_fn=limit_file_size)
    assert earlier.read_text() == "earlier"


@pytest.mark.parametrize("command", ["script", "report", "branches", "annotate"])
def test_a_full_standard_output_is_an_error(perch, command):
    with open("/dev/full", "w") as full:
        result = subprocess.run(
            [perch.path, command, *TRACED], stdout=full, stderr=-1, env=perch.environment()
        )
    assert result.returncode == 1 and b"No space left" in result.stderr


@pytest.mark.parametrize(
    "command",
    [[*words, "-o"] for words in [*WRITERS, ["stat", "report"]]] + [["report", "--html"]],
    ids=lambda words: words[0],
)
def test_no_command_overwrites_its_input(perch, command):
    (perch.home / "threads").mkdir()
    for source, output in ("perf.data", "perf.data"), ("threads", "threads/data"):
        before = numbered_samples(False).write(perch.home / output).read_bytes()
        assert "is the input" in perch.refuses(*command, output, "-i", source)
        assert (perch.home / output).read_bytes() == before


def test_diff_overwrites_neither_input(perch):
    inputs = [numbered_samples(False).write(perch.home / name) for name in "ab"]
    for output in inputs:
        assert "is the input" in perch.refuses("diff", "--html", output, *inputs)


def test_a_named_binary_is_not_overwritten(perch):
    binary = perch.home / "program"
    binary.write_bytes((DEMO / "symfs" / "bin" / "sort64").read_bytes())
    assert "is the input" in perch.refuses(*WRITERS[2], *TRACED, "--binary", binary, "-o", binary)


def append_output(perch, path, *arguments):
    with path.open("ab") as output:
        command = [perch.path, *arguments]
        return subprocess.run(command, stdout=output, stderr=-1, env=perch.environment())


def test_text_is_not_appended_to_the_input(perch):
    path = numbered_samples(False).write(perch.home / "perf.data")
    assert b"is the input" in append_output(perch, path, "script", "-i", path).stderr


def test_dev_stdout_is_written_and_not_replaced(perch):
    log = perch.home / "log"
    log.write_text("earlier\n")
    assert append_output(perch, log, "list", "sw", "-o", "/dev/stdout").returncode == 0
    assert log.read_text() == "earlier\n" + perch("list", "sw")


@pytest.mark.parametrize("restore_signals", [True, False], ids=["signal", "error"])
@pytest.mark.parametrize(
    "command", [["script"], ["report"], ["annotate"], *([*words, "-o-"] for words in WRITERS)]
)
def test_a_closed_pipe_is_quiet(perch, command, restore_signals):
    reading, writing = os.pipe()
    os.close(reading)
    result = subprocess.run(
        [perch.path, *command, "-q", *TRACED],
        stdout=writing,
        stderr=subprocess.PIPE,
        env=perch.environment(),
        restore_signals=restore_signals,
    )
    os.close(writing)
    assert result.stderr == b""


@pytest.mark.parametrize("size", [0, 100])
def test_a_binary_that_shrinks_while_it_is_read(perch, size):
    binary = perch.home / "program"
    binary.write_bytes(open(require_tool("bash"), "rb").read())
    made = Recording()
    made.mmap(5, 0, 1 << 20, "/program")
    # The first samples fill the pipe, so that the rest of the binary is read after it has shrunk.
    for number in range(30000):
        made.sample(5, 0x40000 + 16 * number, time=number + 1)
    command = [perch.path, "script", "--jobs=1", "--symfs", perch.home, "-i"]
    command.append(made.write(perch.home / "perf.data"))
    with subprocess.Popen(command, stdout=-1, stderr=-1, env=perch.environment()) as process:
        process.stdout.read(1)
        os.truncate(binary, size)
        message = process.communicate()[1].decode()
    assert process.returncode == 0 or message.startswith(f"perch: {binary}: shrank")
