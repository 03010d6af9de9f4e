"""Emulated CoreSight recordings with their ground truth, each made once in a test run."""

import subprocess

from harness.programs import SHARED, require, require_tool


def generated_trace(tmp_path_factory, scenario):
    """The directory with perf.data, symfs/ and buildid/. Treat it as read-only."""
    generator = require(SHARED / "tools" / "etm" / "make-etm-recording")
    for tool in "qemu-aarch64", "aarch64-linux-gnu-gcc", "arm-linux-gnueabihf-gcc":
        require_tool(tool)
    directory = tmp_path_factory.getbasetemp() / f"generated-{scenario}"
    if not (directory / "truth.json").exists():
        subprocess.run([generator, scenario, directory, "--scale", "1"], check=True)
    return directory
