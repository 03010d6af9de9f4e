"""Running perch, its peers and compilers."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
# Others' recordings and the reference tools are optional; see docs/development.md.
SHARED = Path(os.environ.get("PERCH_SHARED", ROOT.parent / "shared"))
PEERS = Path(os.environ.get("PERCH_PEERS", Path.home() / ".cache" / "perch-peers"))

SANITIZER_STATUS = 97
SANITIZER_SETTINGS = {
    f"{name}_OPTIONS": f"exitcode={SANITIZER_STATUS}:halt_on_error=1:print_stacktrace=1"
    for name in ("ASAN", "UBSAN", "TSAN")
}


@dataclass
class Program:
    """A command that runs with a home of its own, so that no test sees the user's caches."""

    path: Path
    home: Path

    def environment(self, **more):
        return {**os.environ, **SANITIZER_SETTINGS, "HOME": str(self.home), **more}

    def run(self, *arguments, env=None, **options):
        """Returns the finished process, whatever its status. Crashes fail the test."""
        defaults = {"timeout": 120, "cwd": self.home, "text": True}
        if "input" not in options:
            defaults["stdin"] = subprocess.DEVNULL
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            capture_output=True,
            env=self.environment(**(env or {})),
            **{**defaults, **options},
        )
        if result.returncode in (SANITIZER_STATUS, -6, -7, -8, -11):
            pytest.fail(f"crashed: {result.stderr}")
        return result

    def __call__(self, *arguments, **options):
        """Returns the standard output of a run that must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def refuses(self, *arguments, **options):
        """Returns the standard error of a run that must fail."""
        result = self.run(*arguments, **options)
        assert result.returncode != 0, result.stdout
        return result.stderr


def require(path):
    """The path, or a skipped test if it is absent."""
    if not path.exists():
        pytest.skip(f"{path} is not installed")
    return path


def require_tool(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def compile_program(source, output, *flags, compiler="gcc"):
    """Builds a file of tests/programs."""
    command = [require_tool(compiler), PROGRAMS / source, "-o", output, *flags]
    subprocess.run(command, check=True)
    return output
