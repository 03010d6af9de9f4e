"""Help, manual pages and completions agree with what the commands accept."""

import os
import re
import subprocess

import pytest

from harness.perfdata import Recording
from harness.programs import require_tool


def command_names(perch):
    listing = perch("--help").split("Commands:\n")[1].split("\n\n")[0]
    return [line.split()[0] for line in listing.splitlines()]


def test_every_command_has_help_and_refuses_an_unknown_option(perch):
    names = command_names(perch)
    assert {"record", "report", "script", "evlist", "buildid-list", "version"} <= set(names)
    for name in names:
        assert perch(name, "--help").startswith(f"Usage: perch {name}")
        assert "does not support the option --nonesuch" in perch.refuses(name, "--nonesuch")
    assert "no command 'kmem'" in perch.refuses("kmem")


@pytest.mark.first_build_only
def test_manual_pages_list_every_option(perch):
    for name in command_names(perch):
        render = [require_tool("groff"), "-man", "-Tascii", "-P-cbou", "-ww", "-rLL=400n"]
        page = perch("help", "--roff", name)
        result = subprocess.run(render, input=page, capture_output=True, text=True)
        assert result.stderr == ""
        for option in re.findall(r"--[a-z-]+", perch("help", name)):
            assert option in result.stdout


@pytest.mark.parametrize(
    "shell, script",
    [
        (
            "bash",
            "source ./script; COMP_WORDS=(perch report --sym); COMP_CWORD=2; _perch;"
            " echo ${COMPREPLY[@]}",
        ),
        ("fish", "source ./script; complete -C 'perch report --sym'"),
        (
            "zsh",
            "_arguments() { print -l -- $@ }; words=(perch report --sym); CURRENT=3; . ./script",
        ),
    ],
)
def test_completions(perch, shell, script):
    (perch.home / "script").write_text(perch("completion", shell))
    offered = subprocess.check_output(
        [require_tool(shell), "-c", script], cwd=perch.home, env=perch.environment(), text=True
    )
    assert "--symfs" in offered and "--symbols" in offered


def start_long_script(perch):
    recording = Recording()
    for time in range(1, 100_000):
        recording.sample(5, 0x1000, time)
    path = recording.write(perch.home / "perf.data")
    process = subprocess.Popen(
        [perch.path, "script", "-i", path],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=perch.environment(),
    )
    process.stdout.read(1)
    return process, path


def test_a_closed_pipe_ends_a_command_quietly(perch):
    process, _ = start_long_script(perch)
    process.stdout.close()
    assert process.stderr.read() == b""
    process.wait()


def test_a_file_that_shrinks_while_it_is_read_gives_an_error(perch):
    process, path = start_long_script(perch)
    os.truncate(path, 0)
    message = process.communicate()[1].decode()
    assert process.returncode == 1
    assert message.startswith(f"perch: {path}: ")
