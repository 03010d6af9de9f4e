"""perch mounts tracefs where it is absent. Tests keep that from the machine."""

import shlex
import subprocess

import pytest

from harness.programs import Program, require_tool


def with_private_mounts(program):
    """The program, in a mount namespace of its own. Skips the test where that is not allowed."""
    if subprocess.run([require_tool("unshare"), "--mount", "true"], capture_output=True).returncode:
        pytest.skip("cannot make a mount namespace")
    wrapper = program.home / "with-private-mounts"
    wrapper.write_text(f'#!/bin/sh\nexec unshare --mount {shlex.quote(str(program.path))} "$@"\n')
    wrapper.chmod(0o755)
    return Program(wrapper, program.home)
