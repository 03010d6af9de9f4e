"""Bringing files to a recording: archive, the build-ID cache and debuginfod."""

import ipaddress
import os
import re
import shutil
import socket
import struct
import subprocess
import tarfile
import time
import urllib.request
from pathlib import Path

import pytest

from harness.naming import (
    BASE,
    PID,
    add_samples,
    build_id,
    file_offsets,
    functions,
    list_build_id,
    local_recording,
    map_kernel,
    name_samples,
    recording_of,
    tool,
)
from harness.perfdata import KERNEL, USER
from harness.programs import compile_program, require_tool

TEXT = 0xFFFFFFFF81000000


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    directory = tmp_path_factory.mktemp("original")
    return compile_program("named_functions.c", directory / "program", "-g", "-Wl,--build-id")


@pytest.fixture
def program(original, tmp_path):
    """A copy, under a path that is too long for a tar header."""
    path = tmp_path / ("deep" * 30) / "program"
    path.parent.mkdir()
    shutil.copy(original, path)
    return path


def in_main(program):
    return recording_of(program, [functions(program)["main"][0]])


@pytest.fixture
def archived(perch, program, tmp_path):
    """An archive of a stripped binary, one without a recorded ID and a kernel, all gone since."""
    recording = in_main(program)
    plain = shutil.copy(program, program.with_name("plain"))
    recording.mmap(PID, BASE + (1 << 30), 1 << 28, plain)
    offset = file_offsets(program, [functions(program)["give_up"][0]])[0]
    add_samples(recording, [BASE + (1 << 30) + offset])
    map_kernel(recording, TEXT)
    list_build_id(recording, "[kernel.kallsyms]", bytes(range(20)), KERNEL)
    add_samples(recording, [TEXT + 0x11], mode=KERNEL).write(tmp_path / "perf.data")
    (tmp_path / "list").write_text(f"{TEXT:x} T _text\n{TEXT + 16:x} T schedule\n")
    tool("objcopy", "--only-keep-debug", program, f"{program}.debug")
    tool("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program)
    perch("archive", "--kallsyms", "list")
    shutil.rmtree(program.parent)
    return tmp_path / "perf.data.tar"


def test_an_archive_is_read_in_place(perch, archived):
    assert name_samples(perch, "perf.data").symbols == ["[unknown]"] * 3
    assert name_samples(perch, archived).symbols == ["main", "give_up", "schedule"]
    assert "named_functions.c:" in perch("report", "--stdio", "-s", "srcline", "-i", archived)
    assert archived.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("layout", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_an_archive_can_be_unpacked_and_packed_again(perch, archived, tmp_path, layout):
    (tmp_path / "out").mkdir()
    tool("tar", "-xf", archived, "-C", tmp_path / "out")
    with tarfile.open(tmp_path / "again.tar", "w", format=layout) as again:
        again.add(tmp_path / "out", ".")
    assert name_samples(perch, "again.tar").symbols == ["main", "give_up", "schedule"]


def test_an_unpacked_archive_serves_perf(perf, archived, tmp_path):
    tool("tar", "-xf", archived, "-C", tmp_path)
    kallsyms = f".debug/[kernel.kallsyms]/{bytes(range(20)).hex()}/kallsyms"
    named = name_samples(perf, "perf.data", "--kallsyms", kallsyms)
    assert (named.symbols[0], named.symbols[2]) == ("main", "schedule")


def test_what_dwz_moved_out_is_archived(perch, program, tmp_path):
    shared = program.with_name("shared.debug")
    tool(require_tool("dwz"), "-m", shared, program, shutil.copy(program, f"{program}2"))
    in_main(program).write(tmp_path / "perf.data")
    identity = build_id(shared).hex()
    perch("archive")
    shutil.rmtree(program.parent)
    result = perch.run("script", "-v", "-F", "ip,sym,srcline", "-i", "perf.data.tar")
    assert "named_functions.c:" in result.stdout
    assert f"{identity[2:]}/debug" in result.stderr


def test_a_directory_recording_is_archived(perch, program, tmp_path):
    recording = in_main(program)
    (tmp_path / "threads").mkdir()
    (tmp_path / "threads/data.0").write_bytes(recording.records.pop())
    recording.write(tmp_path / "threads/data")
    perch("archive", "threads/")
    program.unlink()
    assert name_samples(perch, "threads.tar").symbols == ["main"]


def test_archive_refusals(perch, archived, tmp_path):
    assert "is the input" in perch.refuses("archive", "-o", "perf.data")
    assert "already" in perch.refuses("archive", archived)
    (tmp_path / "cut.tar").write_bytes(archived.read_bytes()[:3000])
    assert "cut short" in perch.refuses("report", "-i", "cut.tar")
    tool("tar", "-cf", "other.tar", "list", cwd=tmp_path)
    assert "without a perf.data" in perch.refuses("report", "-i", "other.tar")


def test_recorded_paths_stay_inside_the_archive(perch, program, tmp_path):
    recording = local_recording()
    recording.mmap(PID, BASE, 1 << 28, f"/../..{program}")
    add_samples(recording, [BASE]).write(tmp_path / "perf.data")
    perch("archive")
    with tarfile.open(tmp_path / "perf.data.tar") as archive:
        names = archive.getnames()
    assert len(names) == 2 and not any(".." in name.split("/") for name in names)


def test_buildid_list(perch, program, tmp_path):
    recording = in_main(program)
    recording.mmap(PID, BASE + (1 << 30), 0x1000, "/unused", build_id=b"\xab" * 20)
    line = f"{build_id(program).hex()} {program}\n"
    assert perch("buildid-list", "-i", recording.write(tmp_path / "perf.data")) == line
    list_build_id(recording, "/unused", b"\xab" * 20, USER)
    list_build_id(recording, program, build_id(program), USER)
    recording.write(tmp_path / "perf.data")
    assert sorted(perch("buildid-list").splitlines(True)) == sorted(
        [line, f"{'ab' * 20} /unused\n"]
    )
    assert perch("buildid-list", "--with-hits") == line
    assert perch("buildid-list", "-i", "-", input=recording.as_pipe(), text=False) == line.encode()
    assert perch("buildid-list", "-i", program) == f"{build_id(program).hex()}\n"


@pytest.mark.first_build_only
def test_buildid_list_agrees_with_perf(perch, perf, cross):
    for options in (["-k"], ["-i", cross / "arm64/fp.data"], ["-i", cross / "s390x/fp.data"]):
        assert perch("buildid-list", *options) == perf("buildid-list", *options)


def test_buildid_cache(perch, program, tmp_path):
    path, line = (
        in_main(program).write(tmp_path / "x.data"),
        f"{build_id(program).hex()} {program}\n",
    )
    assert perch("buildid-cache", "--missing", path) == line
    for removal in (["--remove", program], ["--purge", program], ["--purge-all"]):
        perch("buildid-cache", "--add", program)
        assert perch("buildid-cache", "--list") == line
        perch("buildid-cache", *removal)
        assert perch("buildid-cache", "--list") == ""
    perch("--buildid-dir", "other", "buildid-cache", "--update", program)
    assert perch("--buildid-dir", "other", "buildid-cache", "--missing", path) == ""
    program.unlink()
    assert name_samples(perch, path, "--buildid-dir", "other").symbols == ["main"]
    assert "not an ELF file" in perch.refuses("buildid-cache", "--add", path)


def test_perf_shares_the_cache(perch, perf, program):
    recording = in_main(program)
    perch("buildid-cache", "--add", program)
    assert perf("buildid-cache", "--list") == perch("buildid-cache", "--list")
    program.unlink()
    assert name_samples(perf, recording).symbols == ["main"]


def is_ready(url):
    try:
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return opener.open(url, timeout=5).status == 200
    except OSError:
        return False


def listening_addresses(port):
    found = set()
    for table in Path("/proc/net").glob("tcp*"):
        for words in re.findall(rf"(?m)^ *\d+: (\w+):{port:04X} \S+ 0A", table.read_text()):
            packed = b"".join(struct.pack("I", int(word, 16)) for word in re.findall(".{8}", words))
            address = ipaddress.ip_address(packed)
            found.add(str(getattr(address, "ipv4_mapped", None) or address))
    return found


@pytest.fixture(scope="module")
def server(original, tmp_path_factory):
    """The URL of a debuginfod server that has the program."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    database = tmp_path_factory.mktemp("debuginfod") / "index"
    shim = compile_program("loopback_only.c", database.with_name("shim.so"), "-shared", "-fPIC")
    settings = {**os.environ, "DEBUGINFOD_URLS": "", "LD_PRELOAD": str(shim)}
    command = [require_tool("debuginfod"), "-p", str(port), "-d", database, "-F", original.parent]
    url = f"http://127.0.0.1:{port}"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=settings, **quiet) as process:
        try:
            deadline = time.monotonic() + 60
            while not is_ready(f"{url}/buildid/{build_id(original).hex()}/debuginfo"):
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            assert listening_addresses(port) == {"127.0.0.1"}
            yield url
        finally:
            process.kill()


def client_settings(url, home):
    return {"DEBUGINFOD_URLS": url, "DEBUGINFOD_CACHE_PATH": str(home / "got"), "no_proxy": "*"}


def test_debuginfod_is_used_only_when_asked(perch, program, server, tmp_path):
    recording, env = in_main(program), client_settings(server, tmp_path)
    tool("strip", program)
    assert name_samples(perch, recording, env=env).symbols == ["[unknown]"]
    assert not (tmp_path / "got").exists()
    assert name_samples(perch, recording, "--debuginfod", env=env).symbols == ["main"]
    program.unlink()
    env = client_settings("", tmp_path)
    assert name_samples(perch, recording, f"--debuginfod={server}", env=env).symbols == ["main"]
    assert "no server" in perch.refuses("script", "-i", "named.data", "--debuginfod", env=env)


@pytest.mark.first_build_only
def test_a_silent_server_costs_its_time_limit_once(perch, program, tmp_path):
    recording = in_main(program)
    program.unlink()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = client_settings(f"http://127.0.0.1:{silent.getsockname()[1]}", tmp_path)
        named = name_samples(
            perch, recording, "--debuginfod", env={**env, "DEBUGINFOD_TIMEOUT": "1"}
        )
    assert named.symbols == ["[unknown]"]
    assert named.messages.count("asking for nothing more") == 1
