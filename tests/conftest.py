"""Fixtures for all tests. Each test runs once for every build that --builds names."""

import subprocess
from pathlib import Path

import pytest

from harness.programs import PEERS, ROOT, SHARED, Program, require, compile_program


def pytest_addoption(parser):
    parser.addoption("--builds", default="build/plain", help="build directories, with commas")


def pytest_generate_tests(metafunc):
    if "build" in metafunc.fixturenames:
        builds = metafunc.config.getoption("builds").split(",")
        if metafunc.definition.get_closest_marker("first_build_only"):
            builds = builds[:1]
        metafunc.parametrize("build", [ROOT / b for b in builds], ids=lambda b: Path(b).name)


def pytest_collection_modifyitems(items):
    """What the kernel samples is a matter of chance, so such tests get a second try.

    A crash or a sanitizer's report is no assertion, and fails at once."""
    for item in items:
        if "can_record" in item.fixturenames:
            item.add_marker(pytest.mark.flaky(reruns=1))


def pytest_configure(config):
    config.addinivalue_line("markers", "first_build_only: too slow to repeat under sanitizers")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(key, ())) for key in ("passed", "failed", "error", "skipped")
        )
        print(f"{passed} passed, {failed + errors} failed, {skipped} skipped")


@pytest.fixture
def perch(build, tmp_path):
    return Program(build / "perch", tmp_path)


@pytest.fixture
def perf(tmp_path):
    """perf 7.3, the reference for behaviour."""
    return Program(require(PEERS / "bin" / "perf"), tmp_path)


@pytest.fixture(scope="session")
def can_record():
    """Skips the test where the kernel does not let this user sample."""
    probe = [ROOT / "build" / "plain" / "perch", "record", "-N", "-o", "/dev/null", "true"]
    result = subprocess.run(probe, capture_output=True, text=True)
    if result.returncode != 0 and "perf_event_open" in result.stderr:
        pytest.skip(f"cannot record here: {result.stderr.strip()}")


@pytest.fixture(scope="session")
def cross(tmp_path_factory):
    """The unpacked recordings from other architectures."""
    archive = require(SHARED / "cross" / "recordings.tar.xz")
    directory = tmp_path_factory.mktemp("cross")
    subprocess.run(["tar", "-xf", archive, "-C", directory], check=True)
    return directory


@pytest.fixture(scope="session")
def spin(tmp_path_factory):
    path = tmp_path_factory.mktemp("programs") / "spin"
    return compile_program("nested_spin.c", path, "-O0", "-g", "-fno-omit-frame-pointer")
