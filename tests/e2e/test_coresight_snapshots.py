"""Debug-and-trace snapshot directories, and agreement with OpenCSD on captures of its own."""

import re
import struct
import subprocess
from collections import Counter

import pytest

from harness.coresight import SYNC, TAKEN, frames, start
from harness.programs import PEERS, require

FILES = {
    "snapshot.ini": "[device_list]\na=core.ini\nb=source.ini\n[trace]\nmetadata=trace.ini",
    "core.ini": "[device]\nname=main\nclass=core\n[dump1]\nfile=code.bin\naddress=0X1000\noffset=4",
    "source.ini": "[device]\nname=etm\nclass=trace_source\ntype={type}\n[regs]\n{registers}",
    "trace.ini": "[trace_buffers]\nbuffers=b\n[b]\nname=etb\nfile={file}\nformat={format}\n"
    "[source_buffers]\netm=etb\n[core_trace_sources]\nmain=etm",
}
ETM4 = {"type": "ETM4.2", "registers": "TRCTRACEIDR(id:0x10)=0x1A", "file": "trace.bin"}
A64_LOOP = [0, 0xD503201F, 0x17FFFFFF]
TWICE = SYNC + start(0x1000) + 2 * TAKEN
FULL_SYNC = b"\xff\xff\xff\x7f"


def write_snapshot(directory, trace, code=A64_LOOP, **settings):
    for name, text in FILES.items():
        text = "\ufeff" + text.format(**{**ETM4, **settings})
        (directory / name).write_bytes(text.replace("\n", "\r\n\r\n").encode())
    (directory / "code.bin").write_bytes(struct.pack(f"<{len(code)}I", *code))
    (directory / "trace.bin").write_bytes(trace)
    return directory


def instructions(perch, directory):
    return perch("script", "-i", directory, "--itrace=i1i", "-F", "ip").split()


def through_dstream(data):
    port = FULL_SYNC * 122 + data[:6] + b"\xff\x7f" + data[6:]
    return port[:504] + b"trailer!" + port[504:]


@pytest.mark.parametrize(
    "format, trace",
    [
        ("source_data", TWICE),
        ("coresight", frames(0x1A, TWICE) + FULL_SYNC * 4 + frames(0x1A, TAKEN)),
        ("dstream_coresight", through_dstream(frames(0x1A, TWICE))),
    ],
    ids=["raw", "frames", "dstream"],
)
def test_buffer_formats(perch, tmp_path, format, trace):
    write_snapshot(tmp_path, trace, format=format)
    assert instructions(perch, tmp_path) == ["1000", "1004"] * 2


def test_ptm(perch, tmp_path):
    align, at_0x1000, two_taken = bytes(5) + b"\x80", b"\x08\x00\x10\x00\x00\x21", b"\x88"
    settings = {"type": "PFT1.1", "registers": "ETMIDR=0x411CF312", "format": "source_data"}
    write_snapshot(tmp_path, align + at_0x1000 + two_taken, [0, 0xE320F000, 0xEAFFFFFD], **settings)
    assert instructions(perch, tmp_path) == ["1000", "1004"] * 2


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"file": "../trace.bin"}, "outside the snapshot"),
        ({"type": "STM"}, "no ETM, ETE or PTM source"),
        ({"registers": "TRCIDR0=many"}, "source.ini: TRCIDR0 is 'many'"),
        ({"registers": "TRCCONFIGR=0x10000"}, "includes data"),
        ({"format": "tarmac"}, "format 'tarmac'"),
    ],
)
def test_refusals(perch, tmp_path, settings, message):
    write_snapshot(tmp_path, TWICE, **{"format": "source_data", **settings})
    assert message in perch.refuses("script", "-i", tmp_path)


# The lister goes on from a stale address where these traces give none; see docs/coresight.md.
INVENTED_BY_LISTER = {"ete_ip": (0x1AA948, 0x1B37F4, 9131), "ete_spec_2": (0x2709C, 0x270A0, 1)}


def listed_ranges(capture, scratch):
    trace = (capture / "trace.ini").read_text()
    lister = [require(PEERS / "bin" / "trc_pkt_lister"), "-decode_only", "-logstdout"]
    lister += ["-ss_dir", capture] + ["-dstream_format"] * ("dstream" in trace)
    ranges = Counter()
    for buffer in re.findall(r"^name=(\S+)", trace, re.M):
        text = subprocess.run(
            [*lister, "-src_name", buffer], cwd=scratch, capture_output=True
        ).stdout
        found = Counter(re.findall(rb"exec range=0x(\w+):\[0x(\w+)\] num_i\((\d+)", text))
        ranges.update({(int(a, 16), int(b, 16), int(n)): k for (a, b, n), k in found.items()})
    return ranges


def captures():
    """All but the software traces, and the one that takes the lister many seconds."""
    names = sorted(path.name for path in (PEERS / "snapshots").glob("*"))
    return [name for name in names if not name.startswith(("stm", "bugfix-exact-match"))]


@pytest.mark.first_build_only
@pytest.mark.parametrize("name", captures())
def test_agreement_with_opencsd(perch, tmp_path, name):
    ranges = listed_ranges(PEERS / "snapshots" / name, tmp_path)
    ranges -= Counter([INVENTED_BY_LISTER.get(name)])
    ran = Counter(int(ip, 16) for ip in instructions(perch, PEERS / "snapshots" / name))
    assert ran.total() == sum(size * count for (_, _, size), count in ranges.items())
    # The lister gives no sizes, so of T32 code only the first of each range can be compared.
    certain = Counter()
    for (first, end, size), count in ranges.items():
        for ip in range(first, end, 4) if end - first == 4 * size else [first]:
            certain[ip] += count
    assert not certain - ran


@pytest.mark.first_build_only
def test_the_cycles_of_a_ptm_are_those_that_opencsd_lists(perch, tmp_path):
    capture = require(PEERS / "snapshots" / "TC2")
    lister = [require(PEERS / "bin" / "trc_pkt_lister"), "-decode_only", "-logstdout"]
    text = subprocess.run([*lister, "-ss_dir", capture], cwd=tmp_path, capture_output=True).stdout
    listed, cycles, covers_gap = set(), 0, False
    for line in re.findall(r"ID:13; (.*)", text.decode()):
        if found := re.search(r":\[(\w+)\].*last_sz\((\d)\) \S+ ([EN]) (\S+).*CC=(\d+)", line):
            cycles += 0 if covers_gap else int(found[5])
            if found[3] == "E" and "BR" in found[4]:
                listed.add((int(found[1], 16) - int(found[2]), cycles))
                cycles = 0
        elif "TRACE_ON" in line or "NACC" in line:
            cycles, covers_gap = 0, True
        covers_gap &= "CC=" not in line
    stacks = perch("script", "-i", capture, "--cpu", "3", "--itrace=i1il1", "-F", "brstack").split()
    entries = {(int(entry.split("/")[0], 16), int(entry.split("/")[5])) for entry in stacks}
    assert len(entries) > 500 and sorted(entries - listed) == []


def test_the_long_hardware_capture(perch):
    capture = require(PEERS / "snapshots" / "bugfix-exact-match")
    assert "Event count (approx.): 7581461" in perch("report", "--stdio", "-i", capture)


def test_one_misspelt_source_among_several_is_named(perch, tmp_path):
    write_snapshot(tmp_path, TWICE, format="source_data")
    (tmp_path / "second.ini").write_text("[device]\nname=etm2\nclass=trace_source\ntype=ETM4")
    with open(tmp_path / "snapshot.ini", "a") as index:
        index.write("\n[device_list]\nc=second.ini")
    assert instructions(perch, tmp_path)
    with open(tmp_path / "trace.ini", "a") as trace:
        trace.write("\n[source_buffers]\nemt2=etb")
    assert "'emt2', which is no device" in perch.refuses("script", "-i", tmp_path)


def test_a_snapshot_too_short_to_sample_has_a_page(perch, tmp_path):
    perch(
        "report", "--html", "page.html", "-i", write_snapshot(tmp_path, TWICE, format="source_data")
    )
    assert (perch.home / "page.html").exists()
