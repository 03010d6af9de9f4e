"""What perch says about how far a profile can be trusted."""

import json

import pytest

from harness.perfdata import CONTEXT_USER
from harness.profiles import Profile

LOST, LOST_SAMPLES = 2, 13
USUAL_DEPTH_LIMIT = 127


@pytest.fixture
def flawed(tmp_path):
    profile = Profile(tmp_path)
    profile.recording.mmap(10, 0x1000, 0x1000, "/none/gone.so")
    for _ in range(3):
        profile.add("main;lex")
    for ip in (0x1010, 0x1020):
        profile.recording.sample(10, ip, 5, chain=[CONTEXT_USER, ip])
    body = profile.recording.pack("Q", 15)
    profile.recording.add_with_origin(LOST_SAMPLES, body, 0, 10, 10, time=7)
    return profile


def test_a_sound_profile_needs_no_words(perch, tmp_path):
    profile = Profile(tmp_path)
    profile.add("main;lex")
    assert perch.run("report", *profile.arguments()).stderr == ""


@pytest.mark.parametrize("command", ["report", "script"])
def test_each_problem_is_told_once_with_its_share(perch, flawed, command):
    lost, unnamed = perch.run(command, *flawed.arguments()).stderr.splitlines()
    assert "75.0% of samples were lost" in lost
    assert "25.0% of frames have no name" in unnamed and "/none/gone.so" in unnamed


def test_a_larger_buffer_is_advised_only_where_one_was_full(perch, flawed):
    assert "(-m)" not in perch.run("report", *flawed.arguments()).stderr
    flawed.recording.add_with_origin(LOST, flawed.recording.words([100, 15]), 0, 10, 10, time=6)
    lost = perch.run("report", *flawed.arguments()).stderr.splitlines()[0]
    assert "75.0% of samples were lost" in lost and "(-m)" in lost


def test_quiet_silences_the_summary(perch, flawed):
    assert perch.run("report", "-q", *flawed.arguments()).stderr == ""


def test_the_table_and_json_agree(perch, flawed):
    quality = json.loads(flawed.report(perch, "--quality", "--json"))
    assert (quality["samples"]["recorded"], quality["samples"]["lost"]) == (5, 15)
    binaries = quality["frames"]["binaries"]
    assert [(b["dso"], b["total"], b["unnamed"], b["reason"]) for b in binaries] == [
        ("/none/gone.so", 2, 2, "not_found"),
        ("[kernel.kallsyms]", 6, 0, None),
    ]
    assert json.loads(flawed.report(perch, "--json"))["quality"] == quality
    assert f"2 25.00% /none/gone.so: {binaries[0]['advice']}" in flawed.lines(perch, "--quality")


def test_cut_stacks_are_counted_by_cause(perch, tmp_path):
    profile = Profile(tmp_path)
    profile.add("main;lex")
    profile.recording.mmap(10, 0x1000, 0x1000, "/none/program")
    profile.recording.sample(10, 0x1010, 5, chain=[CONTEXT_USER, *[0x1010] * USUAL_DEPTH_LIMIT])
    profile.recording.sample(10, 0x1010, 6, chain=[CONTEXT_USER, *[0x1010] * 1000])
    profile.add("main;lex")
    [cut] = json.loads(profile.report(perch, "--quality", "--json"))["stacks"]["cut"]
    assert (cut["reason"], cut["percent"]) == ("too_deep", 25)
    assert "perf_event_max_stack" in perch.run("report", *profile.arguments()).stderr
