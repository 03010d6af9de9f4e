"""ELF files as binutils sees them, and synthetic recordings of places in them."""

import os
import re
import subprocess
from dataclasses import dataclass

from harness.perfdata import KERNEL, Recording, padded

BASE = 0x7F0000000000
PID = 4100000  # too high for a real process to be likely


def tool(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def build_id(path):
    return bytes.fromhex(re.search(r"Build ID: (\w+)", tool("readelf", "-n", path))[1])


def functions(path):
    """Each function's address and size, by name. A Thumb function's address is odd."""
    rows = (line.split() for line in tool("readelf", "-sW", path).splitlines())
    return {
        row[7]: (int(row[1], 16), int(row[2], 0))
        for row in rows
        if len(row) == 8 and row[3] == "FUNC" and row[6] != "UND"
    }


def file_offsets(path, addresses):
    rows = (line.split() for line in tool("readelf", "-lW", path).splitlines())
    loads = [[int(word, 16) for word in row[1:5]] for row in rows if row[:1] == ["LOAD"]]
    return [
        next(address - start + at for at, start, _, size in loads if 0 <= address - start < size)
        for address in addresses
    ]


def local_recording(**settings):
    """A recording that claims to be from this machine."""
    host = os.uname()
    usual = {"arch": host.machine, "hostname": host.nodename, "os_release": host.release}
    return Recording(**{**usual, **settings})


def list_build_id(recording, path, identity, mode):
    body = recording.pack("i", -1) + identity.ljust(24, b"\0") + padded(path, 4)
    entry = recording.pack("IHH", 0, mode, 8 + len(body)) + body
    recording.features[2] = recording.features.get(2, b"") + entry


def map_inode(recording, path):
    """Maps a file as the kernel does without build IDs: by device and inode."""
    status = path.stat()
    body = recording.pack("iiQQQ", PID, PID, BASE, 1 << 28, 0)
    body += recording.pack("II", os.major(status.st_dev), os.minor(status.st_dev))
    body += recording.pack("QQII", status.st_ino, 0, 5, 2) + padded(path)
    recording.add_with_origin(10, body, 2, PID, PID, 0)


def map_kernel(recording, start, identity=None, size=0x10000):
    recording.mmap(-1, start, size, "[kernel.kallsyms]_text", start, 0, identity, KERNEL)


def add_samples(recording, addresses, **more):
    for address in addresses:
        recording.sample(PID, address, time=len(recording.records) + 1, **more)
    return recording


def recording_of(binary, addresses, path=None, recording=None):
    """One sample at each of the binary's own addresses, recorded with its build ID."""
    recording = recording or local_recording()
    recording.mmap(PID, BASE, 1 << 28, path or binary, build_id=build_id(binary))
    return add_samples(recording, [BASE + offset for offset in file_offsets(binary, addresses)])


@dataclass
class Named:
    symbols: list
    objects: list
    messages: str


def name_samples(program, source, *options, **settings):
    """What `script` calls each sample of a recording, which may be a file already."""
    path = source.write(program.home / "named.data") if isinstance(source, Recording) else source
    arguments = ["script", "--no-inline", "-G", "-F", "ip,sym,dso", "-i", path, *options]
    result = program.run(*arguments, **settings)
    assert result.returncode == 0, result.stderr
    rows = [re.fullmatch(r" *\w+ (.*) \((.*)\)", line) for line in result.stdout.splitlines()]
    return Named([row[1] for row in rows], [row[2] for row in rows], result.stderr)
