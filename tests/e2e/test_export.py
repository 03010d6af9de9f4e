"""The exports for viewers, each read back and compared with the stacks that went in."""

import gzip
import json
import re
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest

from harness.perfdata import CALLCHAIN, CONTEXT_USER, USUAL_FIELDS, Event, Recording
from harness.profiles import COMMS, Profile
from harness.programs import PEERS, ROOT, compile_program, require, require_tool
from harness.protobuf import fields, packed

FORMATS = ["folded", "svg", "pprof", "firefox", "speedscope", "perfetto"]
STACKED = USUAL_FIELDS | CALLCHAIN
SVG = "{http://www.w3.org/2000/svg}"


def export(perch, name, *arguments):
    return perch("export", "--format", name, *arguments, text=False)


def read_folded(data):
    stacks = Counter()
    for line in data.decode().splitlines():
        stack, period = line.rsplit(" ", 1)
        stacks[stack] += int(period)
    return stacks


def read_pprof(data, value=1):
    profile = fields(gzip.decompress(data))
    strings = [text.decode() for text in profile[6]]
    functions = {f[1][0]: strings[f[2][0]] for f in map(fields, profile[5])}
    places = {
        place[1][0]: [functions[fields(line)[1][0]] for line in place[4]]
        for place in map(fields, profile[4])
    }
    stacks = Counter()
    for sample in map(fields, profile[2]):
        labels = {strings[label[1][0]]: label for label in map(fields, sample[3])}
        names = [name for place in packed(sample[1][0]) for name in places[place]]
        stack = ";".join([strings[labels["comm"][2][0]], *reversed(names)])
        stacks[stack] += packed(sample[2][0])[value]
    return +stacks


def firefox_stacks(thread):
    """Of each sample in turn, as its frames from the outermost."""
    table, stacks = thread["stackTable"], []
    for index, (prefix, frame) in enumerate(zip(table["prefix"], table["frame"])):
        assert prefix is None or prefix < index
        stacks.append([*([] if prefix is None else stacks[prefix]), frame])
    return [stacks[stack] for stack in thread["samples"]["stack"]]


def firefox_name(thread, frame):
    return thread["stringArray"][thread["funcTable"]["name"][thread["frameTable"]["func"][frame]]]


@pytest.fixture
def profile(tmp_path):
    profile = Profile(tmp_path)
    profile.samples = profile.add_random(seed=8, count=400)
    profile.periods = Counter()
    for pid, frames, period in profile.samples:
        profile.periods[";".join([COMMS[pid], *frames])] += period
    return profile


def test_folded_and_pprof_hold_every_stack_and_period(perch, profile):
    folded = export(perch, "folded", *profile.arguments())
    assert read_folded(folded) == profile.periods
    assert len(folded.splitlines()) == len(profile.periods)
    assert read_pprof(export(perch, "pprof", *profile.arguments())) == profile.periods


def test_inputs_merge_and_filters_apply(perch, profile):
    arguments = [*profile.arguments(), "-i", "perf.data", "--comms", "second"]
    expected = {stack: 2 * n for stack, n in profile.periods.items() if stack.startswith("second")}
    assert read_folded(export(perch, "folded", *arguments)) == expected
    assert read_pprof(export(perch, "pprof", *arguments)) == expected
    threads = json.loads(export(perch, "firefox", *arguments))["threads"]
    assert [(thread["pid"], thread["tid"]) for thread in threads] == [("20",) * 2, ("20.1",) * 2]


def test_firefox_keeps_each_threads_samples_in_order(perch, profile):
    threads = json.loads(export(perch, "firefox", *profile.arguments()))["threads"]
    assert [thread["name"] for thread in threads] == list(COMMS.values())
    for pid, thread in zip(COMMS, threads):
        own = [(i, sample[1]) for i, sample in enumerate(profile.samples) if sample[0] == pid]
        names = [[firefox_name(thread, f) for f in stack] for stack in firefox_stacks(thread)]
        assert names == [frames for _, frames in own]
        assert thread["samples"]["time"] == [i / 1000 for i, _ in own]
        for table in (t for t in thread.values() if isinstance(t, dict)):
            assert {len(c) for c in table.values() if isinstance(c, list)} == {table["length"]}


def test_speedscope_holds_every_stack_and_period(perch, profile):
    file, stacks = json.loads(export(perch, "speedscope", *profile.arguments())), Counter()
    for thread in file["profiles"]:
        assert thread["endValue"] == sum(thread["weights"]) and thread["unit"] == "nanoseconds"
        for stack, weight in zip(thread["samples"], thread["weights"], strict=True):
            names = [file["shared"]["frames"][frame]["name"] for frame in stack]
            stacks[";".join([thread["name"].split()[0], *names])] += weight
    assert stacks == profile.periods


def test_speedscope_follows_its_schema(perch, profile):
    schema = require(ROOT / "web/node_modules/speedscope/dist/release/file-format-schema.json")
    pytest.importorskip("jsonschema").validate(
        json.loads(export(perch, "speedscope", *profile.arguments())),
        json.loads(schema.read_text()),
    )


def test_svg_boxes_are_as_wide_as_their_share(perch, tmp_path):
    profile = Profile(tmp_path)
    for stack, period in [("main;parse", 50), ("main;eval", 30), ("main", 20)]:
        profile.add(stack, period)
    image = ElementTree.fromstring(export(perch, "svg", *profile.arguments()))
    boxes = {
        box.findtext(f"{SVG}text"): tuple(float(box.get(key).strip("%")) for key in ("x", "width"))
        for box in image.findall(f"{SVG}g/{SVG}svg")
    }
    whole = {name: (0, 100) for name in ("all", "first", "main")}
    assert boxes == {**whole, "eval": (20, 30), "parse": (50, 50)}


@pytest.mark.first_build_only
def test_svg_zooms_and_searches_in_a_browser(perch, profile, tmp_path):
    image = export(perch, "svg", *profile.arguments()).decode()
    actions = "zoom(boxes.find(box => box.name == 'second')); search('second');\n]]>"
    (tmp_path / "graph.svg").write_text(image.replace("]]>", actions))
    browser = [require_tool("chromium"), "--headless", "--no-sandbox", "--dump-dom"]
    browser += ["--disable-background-networking", f"--user-data-dir={tmp_path / 'browser'}"]
    page = subprocess.run([*browser, tmp_path / "graph.svg"], capture_output=True, timeout=120)
    share = sum(s[2] for s in profile.samples if s[0] == 20) / profile.periods.total()
    assert f"second is in {share:.2%}" in page.stdout.decode()
    [width] = re.findall(r'width="([\d.]+)%"[^>]*><title>second ', page.stdout.decode())
    assert float(width) == pytest.approx(100)


def test_names_stay_text(perch, tmp_path):
    name = "</title>a;b<img src='x'>&\""
    recording = Recording([Event(fields=STACKED)])
    recording.comm(1, name)
    recording.sample(1, 0x1000, chain=[CONTEXT_USER, 0x1000])
    recording.write(tmp_path / "perf.data")
    assert read_folded(export(perch, "folded")) == {name.replace(";", ":") + ";[unknown]": 1}
    assert name in ElementTree.fromstring(export(perch, "svg")).itertext()
    assert json.loads(export(perch, "firefox"))["threads"][0]["name"] == name


def test_events_are_chosen_by_name(perch, tmp_path):
    profile = Profile(tmp_path, [Event(fields=STACKED), Event("faults:u", 1, 2, STACKED)])
    profile.add("main;eval", 7)
    profile.add("main;alloc", 3, event=1)
    arguments = profile.arguments()
    assert read_folded(export(perch, "folded", *arguments)) == {"first;main;eval": 7}
    assert read_folded(export(perch, "folded", "-e", "faults", *arguments)) == {
        "first;main;alloc": 3
    }
    assert read_pprof(export(perch, "pprof", *arguments), value=3) == {"first;main;alloc": 3}
    assert "cpu-clock, faults:u" in perch.refuses("export", "--format=svg", "-e", "x", *arguments)


@pytest.mark.parametrize("name", FORMATS)
def test_nothing_to_export_leaves_the_old_file(perch, tmp_path, name):
    (tmp_path / "out").write_text("old")
    arguments = Profile(tmp_path).arguments()
    assert "has no samples" in perch.refuses("export", "--format", name, "-o", "out", *arguments)
    assert (tmp_path / "out").read_text() == "old"


def test_output_is_the_same_at_any_jobs(perch, tmp_path):
    profile = Profile(tmp_path)
    profile.add_random(seed=3, count=20000)
    arguments = profile.arguments()
    for name in FORMATS:
        assert len({export(perch, name, *arguments, "--jobs", jobs) for jobs in (1, 4)}) == 1


@pytest.fixture
def recorded(perch, tmp_path, can_record):
    flags = ["-O2", "-g", "-fno-omit-frame-pointer"]
    program = compile_program(ROOT / "demo" / "primes.c", tmp_path / "primes", *flags)
    perch("record", "-g", "-e", "cpu-clock", "-F", "500", "-o", "perf.data", program)
    return program


@pytest.mark.first_build_only
def test_go_reads_pprof_with_lines_inlines_and_build_ids(perch, recorded, tmp_path):
    go = require_tool("go")
    perch("export", "--format=pprof", "-o", "cpu.pb.gz")
    command = [go, "tool", "pprof", "-symbolize=none", "-traces", tmp_path / "cpu.pb.gz"]
    traces = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    notes = subprocess.run(["readelf", "-n", recorded], capture_output=True, text=True).stdout
    assert re.search(r"Build ID: \w+", notes)[0] in traces
    assert "Type: cpu" in traces and "comm:  primes" in traces and "(inline)" in traces
    command[4] = "-raw"
    raw = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert re.search(r"main \S*primes\.c:[1-9]", raw)
    total = sum(int(period) for period in re.findall(r"^ +\d+ +(\d+): ", raw, re.M))
    [table] = json.loads(perch("report", "--json"))["tables"]
    assert total == table["events"][0]["period"] == read_folded(export(perch, "folded")).total()


@pytest.mark.first_build_only
def test_firefox_agrees_with_samply(perch, recorded, tmp_path):
    command = [require(PEERS / "bin" / "samply"), "import", "--save-only", "-o", "samply.json"]
    subprocess.run([*command, "perf.data"], cwd=tmp_path, check=True, capture_output=True)
    theirs = json.loads((tmp_path / "samply.json").read_text())
    ours = json.loads(export(perch, "firefox", "--no-inline"))

    def summary(profile):
        thread = max(profile["threads"], key=lambda thread: thread["samples"]["length"])
        [index] = [i for i, lib in enumerate(profile["libs"]) if lib["name"] == "primes"]
        resource = thread["resourceTable"]["lib"].index(index)
        frames, resources = thread["frameTable"], thread["funcTable"]["resource"]
        stacks = [
            [frames["address"][f] for f in stack if resources[frames["func"][f]] == resource]
            for stack in firefox_stacks(thread)
            # Under a kernel frame, samply takes the interrupted address for a return address.
            if resources[frames["func"][stack[-1]]] == resource
        ]
        columns = {key: set(table) for key, table in thread.items() if isinstance(table, dict)}
        version = profile["meta"]["preprocessedProfileVersion"]
        return version, profile["libs"][index], columns, stacks

    assert summary(ours) == summary(theirs)
