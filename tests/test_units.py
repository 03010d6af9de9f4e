"""Runs the cmocka programs that Meson builds from tests/unit."""

from pathlib import Path

import pytest

from harness.programs import Program

UNIT = Path(__file__).parent / "unit"
NAMES = sorted("-".join(p.relative_to(UNIT).with_suffix("").parts) for p in UNIT.rglob("*_test.c"))


@pytest.mark.parametrize("name", NAMES)
def test_unit(build, name, tmp_path):
    result = Program(build / name, tmp_path).run()
    assert result.returncode == 0, result.stdout + result.stderr
