"""top, watching a real process."""

import os
import pty
import re
import signal
import subprocess
import termios
from contextlib import contextmanager

import pytest


pytestmark = pytest.mark.usefixtures("can_record")


@contextmanager
def running(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


def top(perch, target, *options, **streams):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "text": True, **streams}
    command = [perch.path, "top", "--stdio", "-d", 0.1, "-F", 500, "-p", target.pid, *options]
    return running(*command, env=perch.environment(), **streams)


def wait_for(lines, pattern):
    assert any(re.search(pattern, line) for line in lines)


def test_frames_come_while_the_target_runs(perch, spin):
    with running(spin, 60000, stdout=subprocess.PIPE) as target:
        target.stdout.readline()
        with top(perch, target, "--call-graph", "fp,flat,1", "--no-children", "-z") as view:
            wait_for(view.stdout, rf"PerfTop: +[1-9].*\[500Hz .*target_pid: {target.pid}")
            wait_for(view.stdout, r"\d\d\.\d\d%  spin +\[\.\] inner")
            wait_for(view.stdout, r"\bouter")
            target.send_signal(signal.SIGSTOP)
            wait_for(view.stdout, "PerfTop: +0 irqs/sec")
            target.kill()
            view.stdout.read()
            assert view.wait() == 0


def test_q_ends_it_and_restores_the_terminal(perch):
    master, terminal = pty.openpty()
    before = termios.tcgetattr(terminal)

    def take_terminal():
        os.close(os.open(os.ttyname(terminal), os.O_RDWR))

    session = {"start_new_session": True, "preexec_fn": take_terminal}
    with running("sleep", 60) as target, top(perch, target, stdin=terminal, **session) as view:
        wait_for(view.stdout, "PerfTop")
        os.write(master, b"q")
        view.stdout.read()
        assert view.wait() == 0 and target.poll() is None
    assert termios.tcgetattr(terminal) == before
    os.close(master)
    os.close(terminal)
