"""Perfetto timelines, from samples and from an emulated CoreSight trace."""

import json
from collections import Counter, defaultdict, namedtuple

from harness.coresight import DEMO, DEMO_TRACE
from harness.perfdata import SWITCH, SWITCH_OUT
from harness.profiles import Profile
from harness.protobuf import fields


Slice = namedtuple("Slice", "track stack start end")


def slices(perch, *arguments):
    """Fails unless slices balance, never go back in time, and use only what was announced."""
    names, tracks, times, opened, closed = {}, {}, Counter(), defaultdict(list), []
    data = perch("export", "--format=perfetto", *arguments, text=False)
    for packet in map(fields, fields(data)[1]):
        assert packet[10] == [1]
        for interned in map(fields, packet[12]):
            names.update((name[1][0], name[2][0].decode()) for name in map(fields, interned[2]))
        for track in map(fields, packet[60]):
            label = track[2] or [text for task in track[4] for text in fields(task)[5]]
            tracks[track[1][0]] = label[0].decode() if label else None
        for event in map(fields, packet[11]):
            [track], [time] = event[11], packet[8]
            assert time >= times[track]
            times[track] = time
            if event[9] == [1]:
                opened[track].append((names[event[10][0]], time))
            else:
                stack = ";".join(name for name, _ in opened[track])
                closed.append(Slice(tracks[track], stack, opened[track].pop()[1], time))
    assert not any(opened.values())
    return closed


def test_a_slice_lasts_while_samples_share_its_frame(perch, tmp_path):
    profile = Profile(tmp_path)
    for stack in ["main;parse", "main;parse;lex", "main;eval"]:
        profile.add(stack, 1000)
    profile.recording.add_with_origin(SWITCH, b"", SWITCH_OUT, 10, 10, 4000)
    profile.recording.add_with_origin(SWITCH, b"", 0, 10, 10, 9500)
    profile.time = 9000
    profile.add("main", 1000)
    assert sorted(slices(perch, *profile.arguments())) == [
        ("first", "main", 0, 3000),
        ("first", "main", 9000, 10000),
        ("first", "main;eval", 2000, 3000),
        ("first", "main;parse", 0, 2000),
        ("first", "main;parse;lex", 1000, 2000),
        ("off CPU", "Waiting", 3000, 8500),
    ]
    threads = json.loads(perch("export", "--format=firefox", *profile.arguments()))["threads"]
    assert [threads[0]["markers"][key] for key in ("startTime", "endTime")] == [[0.003], [0.0085]]


def test_a_trace_gives_every_call_system_call_and_interrupt(perch):
    truth = json.loads((DEMO / "truth.json").read_text())["events"]
    found = Counter(piece.stack.rsplit(";", 1)[-1] for piece in slices(perch, *DEMO_TRACE))
    assert (found["[system call]"], found["[interrupt]"]) == (truth["syscall"], truth["irq"])

    branches = perch("script", *DEMO_TRACE, "--itrace=c", "-F", "flags,addr,sym").splitlines()
    calls = Counter(line.split()[-1] for line in branches if line.split()[0] == "call")
    assert calls.total() == truth["call"] + truth["indirect_call"]
    assert all(found[name] >= count for name, count in calls.items())
    # The rest are functions that were jumped into: handlers, tail calls and entry points.
    assert sum(found[name] for name in calls) < 1.02 * calls.total()


def test_a_sampled_trace_has_stacks_and_all_its_instructions(perch):
    lines = perch("export", "--format=folded", *DEMO_TRACE, "--itrace=i1ig").splitlines()
    instructions = json.loads((DEMO / "truth.json").read_text())["instructions"]
    assert sum(int(line.split()[-1]) for line in lines) == sum(instructions.values())
    assert max(line.count(";") for line in lines) > 3
    assert slices(perch, *DEMO_TRACE, "--itrace=i100ig")
