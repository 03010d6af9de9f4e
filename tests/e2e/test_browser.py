"""The terminal browser, driven in a private tmux."""

import os
import re
import shlex
import signal
import subprocess
import time

import pytest

from harness.binaries import PID, Binary, assemble, branch, branch_event
from harness.perfdata import CALLCHAIN, IDENTIFIER, USUAL_FIELDS, Event
from harness.programs import PROGRAMS, require_tool

USER_FRAMES = 2**64 - 512
PATIENCE_SECONDS = 30


class Terminal:
    def __init__(self, perch, directory):
        self.perch, self.directory = perch, directory

    def tmux(self, *arguments):
        command = [require_tool("tmux"), "-u", "-f", "/dev/null", "-S", "socket", *arguments]
        environment = self.perch.environment(LC_ALL="C.UTF-8", SHELL="/bin/sh", NO_COLOR="")
        return subprocess.run(
            command, cwd=self.directory, env=environment, capture_output=True, encoding="utf-8"
        ).stdout

    def start(self, arguments, before=""):
        """Afterwards the shell says how perch ended, and whether the terminal is as it was."""
        perch = f"sh -c 'echo $$ >pid; exec \"$@\"' - {shlex.quote(str(self.perch.path))}"
        script = (
            f"trap : INT; modes=$(stty -g); {before} {perch} {arguments}; status=$?;"
            '[ "$modes" = "$(stty -g)" ] && echo "restored, status $status"; read line'
        )
        self.tmux("new-session", "-d", "-x", "110", "-y", "32", script)

    def shows(self, pattern, without=r"(?!)"):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            screen = self.tmux("capture-pane", "-p")
            if re.search(pattern, screen, re.M) and not re.search(without, screen, re.M):
                return screen
            assert time.monotonic() < deadline, f"no {pattern!r} in:\n{screen}"
            time.sleep(0.02)

    def press(self, keys, pattern, **more):
        self.tmux("send-keys", *keys.split())
        return self.shows(pattern, **more)

    def leave(self):
        self.press("Q", "restored, status 0")


@pytest.fixture
def terminal(perch, tmp_path):
    """With a recording in which _start calls leaf in one thread, and runs alone in another."""
    source = PROGRAMS / "annotate" / "x86.S"
    binary = assemble(source, tmp_path / "program", "x86_64-linux-gnu", "-static")
    start, leaf = binary["_start"], binary["leaf"]
    made = binary.recording([Event(fields=USUAL_FIELDS | CALLCHAIN)])
    made.fork(PID, PID, 0, tid=8)
    made.comm(PID, "工人", tid=8)
    for _ in range(3):
        made.sample(PID, leaf, chain=[USER_FRAMES, leaf, start + 12])
    made.sample(PID, start + 5, tid=8, chain=[USER_FRAMES, start + 5])
    made.write(tmp_path / "perf.data")
    opened = Terminal(perch, tmp_path)
    yield opened
    opened.tmux("kill-session")


def test_trees_zooms_filters_and_orders(terminal):
    terminal.start("report")
    terminal.shows(r"25.00% +25.00%  工人     program")
    terminal.press("Down +", r"- 75.00% _start\n +leaf")
    terminal.press("C / leaf Enter", "symbols: leaf", without="_start")
    terminal.press("v +", r"callers[\s\S]*75.00% leaf\n +_start")
    terminal.press("C Escape", "工人", without="symbols:")
    terminal.press("End t", r"thread: 工人 \(8\)", without="leaf")
    terminal.press("F", "100.00% +100.00%")
    terminal.press("F t o Down Down Enter", r"100.00% +25.00%  \[.\] _start", without="Command")
    terminal.press("o End Up Up Enter cpu Enter", "start again")
    terminal.press("Enter ?", "Switch between callers and callees")
    terminal.leave()


def test_listing_follows_jumps_and_calls(terminal):
    terminal.start("annotate --no-source _start")
    terminal.shows(r"┌─→ +0: +mov.*\n.*└── +↑ jne")
    terminal.press("Down Enter", r"^leaf  program")
    terminal.press("Escape", r"^_start  program")
    terminal.press("s", r"x86.S:\d+ +call leaf")
    terminal.leave()


def test_flame_graph_follows_the_window(terminal):
    terminal.start("report -i -", before="cat perf.data |")
    terminal.shows("4 samples")
    terminal.press("g Down Down", r"75.00% \(3 samples\)  self 75.00%  leaf")
    terminal.press("v", r"│leaf {77,78}│_start")
    terminal.tmux("resize-window", "-x", "60", "-y", "12")
    terminal.shows(r"│leaf {40}│_start")
    terminal.press("Down a", r"^leaf  program")
    terminal.leave()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_the_terminal_back(terminal, tmp_path, number):
    terminal.start("report")
    terminal.shows("4 samples")
    os.kill(int((tmp_path / "pid").read_text()), number)
    terminal.shows(f"restored, status {128 + number}", without="4 samples")


@pytest.mark.parametrize("setting", ["NO_COLOR=", "NO_COLOR=1"])
@pytest.mark.parametrize(
    "command, shown",
    [("report", "leaf"), ("report --stdio --stdio-color=auto -g none", "restored, status 0")],
)
def test_colours_can_be_turned_off(terminal, setting, command, shown):
    terminal.start(command, before=setting)
    terminal.shows(shown)
    has_color = re.search(r"\x1b\[3[1-7]m", terminal.tmux("capture-pane", "-p", "-e"))
    assert bool(has_color) == (setting == "NO_COLOR=")


@pytest.mark.parametrize("before, more", [("", "--stdio"), ("", "| cat"), ("TERM=dumb", "--tui")])
def test_text_is_kept(terminal, before, more):
    terminal.start(f"report -g none {more}", before)
    terminal.shows(r"# Samples: 4 [\s\S]*restored, status 0")


def test_top_can_be_frozen_and_left(terminal, can_record):
    terminal.start(f"top -g -d 0.2 -p {os.getpid()}")
    terminal.shows(r"samples/s.*\n\d+ samples of")
    terminal.press("+ f", r"\[frozen\]")
    terminal.press("f g", "Flame graph")
    terminal.leave()


def test_events_are_switched(terminal, tmp_path):
    fields = USUAL_FIELDS | IDENTIFIER
    binary = Binary(tmp_path / "program")
    made = binary.recording([Event(fields=fields), Event("faults", config=2, fields=fields)])
    made.sample(PID, binary["_start"])
    made.sample(PID, binary["leaf"], event=1)
    made.write(tmp_path / "perf.data")
    terminal.start("report")
    terminal.shows("_start", without="leaf")
    terminal.press("Tab", r"'faults' \(2 of 2[\s\S]*leaf", without="_start")
    terminal.press("a", r"^leaf  program  1 samples, 100.00% of faults")
    terminal.leave()


def test_both_ends_of_a_branch_are_annotated(terminal, tmp_path):
    binary = Binary(tmp_path / "program")
    made = binary.recording([branch_event()])
    made.sample(PID, binary["leaf"], branches=[branch(binary["_start"] + 7, binary["leaf"])])
    made.write(tmp_path / "perf.data")
    terminal.start("report -b")
    terminal.shows("Source Symbol")
    terminal.press("a", r"^_start  program")
    terminal.press("q A", r"^leaf  program")
    terminal.leave()
