"""Every form of perf.data gives the same samples, and damage is told apart from an early end."""

import csv
import random
import re
import subprocess

import pytest

from harness import perfdata
from harness.perfdata import CALLCHAIN, READ, USUAL_FIELDS, Event, Recording
from harness.programs import SHARED, require, require_tool

FIELDS = ["-F", "comm,tid,time,ip,dso", "--ns"]


def rows(text):
    return [line.split() for line in text.splitlines()]


def busy_recording(sample_count=600, **settings):
    """Two CPUs' buffers, drained in rounds, while the mapping under the samples changes."""
    recording, expected = Recording(**settings), []
    recording.comm(5, "busy")
    for start in range(0, sample_count, 200):
        for cpu in (1, 0):
            if cpu == 0:
                recording.mmap(5, 0x1000, 0x1000, f"/none/{start}", time=10 * start + 5)
            for number in range(start + cpu, start + 200, 2):
                recording.sample(5, 0x1000 + number % 64, time=10 * number + 10, cpu=cpu)
        recording.round()
    for number in range(sample_count):
        time, ip = f"0.{10 * number + 10:09}:", f"{0x1000 + number % 64:x}"
        expected.append(["busy", "5", time, ip, f"(/none/{number // 200 * 200})"])
    return recording, expected


def compress(recording, kind, piece_size=777):
    """One stream, cut without regard to the records in it, as perf does."""
    command = [require_tool("zstd"), "-c"]
    stream = subprocess.check_output(command, input=b"".join(recording.records))
    recording.records = []
    for at in range(0, len(stream), piece_size):
        piece = stream[at : at + piece_size]
        if kind == 83:
            piece = recording.pack("Q", len(piece)) + piece + bytes(-len(piece) % 8)
        recording.add(kind, piece)


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("compression", [None, 81, 83])
def test_file_and_pipe_read_alike(perch, order, compression):
    recording, expected = busy_recording(order=order)
    if compression:
        compress(recording, compression)
    path = recording.write(perch.home / "perf.data")
    assert rows(perch("script", "-i", path, *FIELDS)) == expected
    for data in (recording.as_pipe(), recording.as_file()):
        assert (
            rows(perch("script", "-i", "-", *FIELDS, input=data, text=False).decode()) == expected
        )


@pytest.mark.parametrize("attr_size", [64, 80, 136, 176, 400])
def test_any_attr_size(perch, attr_size):
    recording, expected = busy_recording(200, events=[Event(attr_size=attr_size)])
    for data in (recording.as_pipe(), recording.as_file()):
        (perch.home / "perf.data").write_bytes(data)
        assert rows(perch("script", *FIELDS)) == expected


def test_features_of_a_32_bit_big_endian_writer(perch):
    recording = Recording(events=[Event(name="my-event")], order=">", arch="ppc")
    recording.round()
    (perch.home / "perf.data").write_bytes(recording.as_file(word_bits=32))
    assert perch("evlist") == "my-event\n"


def test_a_directory_of_threads_is_merged(perch):
    recording, expected = busy_recording()
    records = [record for record in recording.records if record[0] != 68]
    recording.records = records[:1]
    recording.write(perch.home / "data")
    for number in (0, 1):
        (perch.home / f"data.{number}").write_bytes(b"".join(records[1 + number :: 2]))
    assert rows(perch("script", "-i", perch.home, *FIELDS)) == expected


def test_a_long_stream_is_the_same_at_any_job_count(perch):
    recording, expected = busy_recording(200_000)
    data = recording.as_pipe()
    texts = {perch("script", "--jobs", jobs, *FIELDS, input=data, text=False) for jobs in (1, 2, 7)}
    assert len(texts) == 1
    assert rows(texts.pop().decode()) == expected


def test_unknown_records_and_features_are_skipped(perch):
    recording, expected = busy_recording(200)
    recording.features[77] = b"from the future!"
    for kind in (50, 99, 5000):
        recording.add(kind, bytes(40))
        recording.records.insert(20, recording.records.pop())
    assert rows(perch("script", "-i", recording.write(perch.home / "a.data"), *FIELDS)) == expected


def test_read_counters_become_periods_of_their_events(perch):
    read_format = perfdata.READ_ID | perfdata.READ_GROUP
    events = [Event(name, fields=USUAL_FIELDS | READ, read_format=read_format) for name in "ab"]
    recording = Recording(events)
    for time, counters in [(1, (10, 5)), (3, (45, 9)), (2, (30, 5))]:
        recording.sample(5, 0x1000, time, counters=counters)
    text = perch("script", "-i", recording.write(perch.home / "a.data"), "-F", "period,event")
    assert rows(text) == [["10", "a:"], ["5", "b:"], ["20", "a:"], ["15", "a:"], ["4", "b:"]]


def chains(perch, recording):
    text = perch("script", "-F", "tid,ip", input=recording.as_pipe(), text=False).decode()
    return [sample.split()[1:] for sample in text.strip().split("\n\n")]


def test_a_deferred_chain_serves_its_samples_however_late(perch):
    flags = (perfdata.SAMPLE_ID_ALL, perfdata.DEFER_CALLCHAIN)
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN, flags=flags)])
    for time, pid in enumerate([5, 5, 6], 1):
        chain = [perfdata.CONTEXT_KERNEL, 0xF0 + time, perfdata.CONTEXT_DEFERRED, 77]
        recording.sample(pid, 0xF0 + time, time, mode=perfdata.KERNEL, chain=chain)
    for time in range(10, 200):
        recording.add_with_origin(50, bytes(60_000), 0, 5, 5, time)
        recording.round()
    recording.deferred_chain(5, 77, [0xA, 0xB], time=500)
    assert chains(perch, recording) == [["f1", "a", "b"], ["f2", "a", "b"], ["f3", "4d"]]


def test_a_chain_deferred_across_an_exec_is_the_new_programs(perch):
    flags = (perfdata.SAMPLE_ID_ALL, perfdata.DEFER_CALLCHAIN)
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN, flags=flags)])
    recording.comm(5, "old")
    recording.mmap(5, 0x1000, 0x1000, "/none/old")
    recording.sample(5, 0xF0, 10, mode=perfdata.KERNEL, chain=[perfdata.CONTEXT_DEFERRED, 77])
    recording.comm(5, "new", time=20, is_exec=True)
    recording.mmap(5, 0x1000, 0x1000, "/none/new", time=30)
    recording.deferred_chain(5, 77, [0x1010], time=40)
    text = perch("script", "-F", "comm,ip,dso", "-i", recording.write(perch.home / "a.data"))
    assert text.split() == ["old", "1010", "(/none/new)"]


def test_a_word_like_a_marker_ends_a_chain_without_losing_it(perch):
    recording = Recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    recording.sample(5, 0xA, chain=[perfdata.CONTEXT_USER, 0xA, 0xB, 2**64 - 1, 0xC])
    assert chains(perch, recording) == [["a", "b"]]


def cut_short(recording):
    data = recording.as_file()
    return data[: data.index(recording.records[-2]) + 20]


def never_finished(recording):
    data = cut_short(recording)
    return data[:48] + bytes(8) + data[56:]


def with_stray_text(recording):
    recording.records[-2:] = [b"[ perf record: Woken up 1 times to write data ]\n"]
    return recording.as_pipe()


@pytest.mark.parametrize("spoil", [cut_short, never_finished, with_stray_text])
def test_an_early_end_keeps_every_whole_sample(perch, spoil):
    recording, expected = busy_recording(200)
    (perch.home / "perf.data").write_bytes(spoil(recording))
    result = perch.run("script", *FIELDS)
    assert result.returncode == 0
    assert rows(result.stdout) == expected[:198] + expected[199:]
    assert result.stderr.count("perch: perf.data: ") == 1


def with_bad_record():
    recording, _ = busy_recording(200)
    recording.records[50] = bytes(len(recording.records[50]))
    return recording.as_file()


def with_short_sample():
    recording = Recording()
    recording.add(9, bytes(16))
    return recording.as_file()


@pytest.mark.parametrize(
    "contents, cause",
    [
        (None, "no such file"),
        (b"", "is empty"),
        (b"\x7fELF" + bytes(200), "is not a perf.data file"),
        (Recording().as_file()[:60], "header"),
        (Recording().as_pipe()[:16], "before it describes any event"),
        (with_bad_record(), "is damaged"),
        (with_short_sample(), "is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("command", ["report", "script"])
def test_an_unreadable_file_gets_one_message(perch, command, contents, cause):
    if contents is not None:
        (perch.home / "bad.data").write_bytes(contents)
    assert re.fullmatch(f"perch: bad.data: .*{cause}.*\n", perch.refuses(command, "-i", "bad.data"))


def test_random_damage_never_crashes(perch):
    rng = random.Random(1)
    recording, _ = busy_recording(200)
    for attempt in range(30):
        data = bytearray(recording.as_pipe() if attempt % 2 else recording.as_file())
        for _ in range(4):
            data[rng.randrange(rng.choice([500, len(data)]))] = rng.choice([0, 1, 8, 64, 255])
        (perch.home / "perf.data").write_bytes(data)
        assert perch.run(["report", "script"][attempt // 2 % 2]).returncode in (0, 1)


def test_public_recordings_give_their_listed_sample_counts(perch):
    index = require(SHARED / "recordings" / "INDEX.tsv")
    for entry in csv.DictReader(index.read_text().splitlines(), delimiter="\t"):
        path = index.parent / entry["file"]
        counted = re.search(r" SAMPLE events: +(\d+)", perch("report", "--stats", "-i", path))
        assert (counted[1] if counted else "0") == entry["sample_records"], path
        perch("report", "--stdio", "-i", path)
        perch("script", "-i", path)


def test_data_that_looks_like_samples_does_not_mislead_the_parallel_scan(perch):
    decoy = Recording()
    decoy.sample(6, 0xBAD, time=1)
    recording = Recording()
    for time in range(1, 300):
        recording.add_with_origin(50, decoy.records[0] * 1000, 0, 5, 5, time)
        recording.sample(5, 0x1000, time)
    recording.write(perch.home / "perf.data")
    assert perch("script", "--jobs", 3, "-F", "ip").split() == ["1000"] * 299
