"""Replays each fuzz target's corpus: its seeds, and an input for every fault that was found."""

from pathlib import Path

import pytest

from harness.programs import Program

FUZZ = Path(__file__).parent / "fuzz"
TARGETS = sorted(path.stem.removesuffix("_fuzz") for path in FUZZ.glob("*_fuzz.c"))


@pytest.mark.parametrize("target", TARGETS)
def test_corpus(build, target, tmp_path):
    inputs = sorted((FUZZ / "corpus" / target).iterdir())
    assert inputs
    Program(build / f"{target}_fuzz", tmp_path)(*inputs, env={"TMPDIR": str(tmp_path)})
