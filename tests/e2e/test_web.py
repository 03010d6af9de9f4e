"""report --html and profile, and their page in a browser."""

import base64
import json
import re
import zlib
from collections import Counter

import pytest

from harness import coresight
from harness.binaries import PID, branch, branch_event, dispatch_program
from harness.browser import Browser
from harness.coresight import DEMO, DEMO_TRACE, TracedRecording
from harness.perfdata import (
    CALLCHAIN,
    CONTEXT_USER,
    PREEMPTED,
    SWITCH,
    SWITCH_OUT,
    USUAL_FIELDS,
    Event,
)
from harness.profiles import Profile
from harness.programs import ROOT, compile_program

ENTER, ESCAPE, END, RIGHT, DOWN = "\ue007", "\ue00c", "\ue010", "\ue014", "\ue015"
MARKUP = "</script><img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    browser = Browser()
    yield browser
    browser.driver.quit()


@pytest.fixture
def show(perch, browser):
    """Opens the page of a report. The test fails if the page logs an error."""
    yield lambda *arguments: browser.open(write_page(perch, *arguments))
    assert browser.errors() == []


def write_page(perch, *arguments):
    perch("report", "--html", "page.html", *arguments)
    return perch.home / "page.html"


def summary_of(path):
    block = re.search(r'id="summary">([^<]*)<', path.read_text())[1]
    return json.loads(zlib.decompress(base64.b64decode(block)))


def table_of(page):
    """The self and total percentages of each function."""
    columns = (page.texts(f"#functions .row > :nth-child({n})") for n in (5, 1, 3))
    return {name: [float(p.rstrip("%") or 0) for p in shares] for name, *shares in zip(*columns)}


def assert_table(page, samples):
    own, total = Counter(), Counter()
    for _, frames, period in samples:
        own[frames[-1]] += period
        total.update(dict.fromkeys(frames, period))
    scale = 100 / sum(own.values())
    assert table_of(page) == {
        name: pytest.approx([own[name] * scale, total[name] * scale], abs=0.006) for name in total
    }


def select_thread(page, word):
    """By its name or its id."""
    row = next(i for i, text in enumerate(page.texts("#threads .row")) if word in text.split())
    page.find(f"#threads-{row} .thread").click()


def branch_counts(page):
    """The count and address of each site and each target."""
    columns = (page.texts(f"#branches .row > :nth-child({n})") for n in (1, 4))
    return [(int(n.replace(",", "")), int(at.split()[0], 16)) for n, at in zip(*columns)]


@pytest.fixture
def small(tmp_path):
    profile = Profile(tmp_path)
    profile.add("main;parse;lex", 40)
    profile.add("main;eval;eval;alloc", 30)
    profile.add("main;eval", 20)
    profile.add("emit;alloc", 10, pid=20)
    return profile


@pytest.mark.first_build_only
def test_the_table_follows_the_selected_threads_and_time(show, tmp_path):
    profile = Profile(tmp_path)
    early = profile.add_random(1, 200)
    profile.time += 400_000
    late = profile.add_random(2, 200)
    page = show(*profile.arguments())
    page.press("2")
    assert_table(page, early + late)
    page.drag("#axis", 0.5, 1.005)
    assert_table(page, late)
    select_thread(page, "second")
    assert_table(page, [sample for sample in late if sample[0] == 20])
    page.find("#clear").click()
    assert_table(page, early + late)


@pytest.fixture
def switching(tmp_path):
    """A jump that goes to case_a early on, and to case_b later and in a second thread."""
    code = dispatch_program(tmp_path)
    made = code.recording([branch_event()])
    made.comm(PID, "other", tid=PID + 1)
    paths = {
        "a": [("loop_back", "top"), ("dispatch", "case_a"), ("loop_back", "top")],
        "b": [("loop_back", "top"), ("dispatch", "case_b"), ("direct_call", "helper")],
        "a, then b": [("dispatch", "case_a"), ("direct_call", "helper")],
    }
    times = {"a": range(0, 30), "b": range(90, 100), "a, then b": range(95, 100)}
    for name, path in paths.items():
        stack = [branch(code[source], code[target]) for source, target in reversed(path)]
        for time in times[name]:
            tid = PID + (name == "a, then b")
            made.sample(PID, code["top"], 10**9 + time * 10**6, tid=tid, branches=stack)
    made.write(tmp_path / "perf.data")
    return code


@pytest.mark.first_build_only
def test_branch_targets_follow_the_selection(show, switching):
    site, case_a, case_b = (switching[name] for name in ("dispatch", "case_a", "case_b"))
    page = show()
    page.press("4")
    assert branch_counts(page) == [(45, site), (35, case_a), (10, case_b)]
    page.press(END)
    page.drag("#axis", 0.5, 1.005)
    assert branch_counts(page) == [(15, site), (10, case_b), (5, case_a)]
    assert re.fullmatch(r"Counts are from 4\d\.\d+ ms to 99 ms", page.texts("#branches-note")[0])
    select_thread(page, "other")
    assert branch_counts(page) == [(5, site), (5, case_a)]
    page.drag("#axis", 0.1, 0.4)
    assert branch_counts(page) == [] and page.find("#branches-empty").is_displayed()
    page.find("#branches-box").send_keys(ENTER)


@pytest.mark.first_build_only
def test_execution_counts_follow_the_selection(show, switching):
    def listed():
        page.find("#code-box .row")
        counts, texts = (page.texts(f"#code-box .row > :nth-child({n})") for n in (2, 4))
        shares = [re.findall(r"[\d.]+%", text) for text in texts]
        return [" ".join([count or "0", *share]) for count, share in zip(counts, shares)][:9]

    page = show()
    page.press("3")
    # dec, jmp and its two targets, inc, inc, jne, nop, call
    assert listed() == "40|40|35 77.78%|10 22.22%|35|35|35 85.71%|15|15".split("|")
    page.drag("#axis", 0.5, 1.005)
    assert listed() == "10|10|5 33.33%|10 66.67%|5|5|5 0.00%|15|15".split("|")
    select_thread(page, "other")
    assert listed() == "0|0|5 100.00%|0 0.00%|5|5|5 0.00%|5|5".split("|")


@pytest.mark.first_build_only
def test_very_many_counts_share_longer_slices(show, perch, tmp_path):
    code, slices, targets = dispatch_program(tmp_path), 100, range(1 << 30, (1 << 30) + 10_100)
    made = code.recording([branch_event()])
    stack = [branch(code["dispatch"], target) for target in targets]
    for time in range(1, slices + 1):
        for start in range(0, len(stack), 2000):
            made.sample(PID, code["top"], time << 20, branches=stack[start : start + 2000])
    page = show("-i", made.write(tmp_path / "perf.data"))
    assert summary_of(perch.home / "page.html")["cells"]["sliceLength"] == 2 << 20
    page.press("4")
    assert branch_counts(page)[:2] == [(slices * len(targets), code["dispatch"]), (slices, 1 << 30)]


@pytest.mark.first_build_only
def test_a_traces_branches_follow_the_selection(show, tmp_path):
    jump_to_x0, first, second = 0xD61F0000, 0x400100, 0x400104
    coresight.write_elf(tmp_path / "program", [jump_to_x0] * 2)
    made = TracedRecording(coresight.CONTEXT_IDS | coresight.TIMESTAMPS)
    data = coresight.SYNC
    for tid, address, time, count in (1, first, 100, 7), (1, second, 800, 3), (2, first, 900, 2):
        made.comm(tid, f"thread{tid}", time=1)
        made.mmap(tid, 0x400000, 0x1000, "/program", time=1)
        data += coresight.start(address, tid) + coresight.timestamp(time)
        data += (coresight.TAKEN + coresight.go_to(address)) * count
    made.fragment(coresight.frames(0x10, data), time=1000)
    page = show("-i", made.write(tmp_path / "perf.data"), "--symfs", tmp_path)
    page.press("3")
    assert branch_counts(page) == [(9, 0x100), (9, 0x100), (3, 0x104), (3, 0x104)]
    page.drag("#axis", 0.5, 1.005)
    assert branch_counts(page) == [(3, 0x104), (3, 0x104), (2, 0x100), (2, 0x100)]
    select_thread(page, "thread2")
    assert branch_counts(page) == [(2, 0x100), (2, 0x100)]


@pytest.mark.first_build_only
def test_quality_follows_the_selection(show, tmp_path):
    def findings():
        return [text.partition(":")[0].split(" ", 1)[1] for text in page.texts(".finding")]

    profile = Profile(tmp_path)
    profile.recording.mmap(20, 0x1000, 0x1000, "/none/gone.so")
    profile.add("main;lex")
    profile.add("main;eval;alloc", pid=20)
    for depth in 2, 2, 127:
        profile.recording.sample(20, 0x1010, 9000, chain=[CONTEXT_USER, *[0x1010] * depth])
    page = show(*profile.arguments())
    page.find("#quality-tab").click()
    sound, unnamed = "as recorded, with no fault seen", "131 unnamed in /none/gone.so"
    assert findings() == ["5 recorded", f"4 {sound}", "1 cut short", "5 named", unnamed]
    select_thread(page, "second")
    assert findings() == ["4 recorded", f"3 {sound}", "1 cut short", "3 named", unnamed]
    page.drag("#axis", 0.5, 1.005)
    assert findings() == ["3 recorded", f"2 {sound}", "1 cut short", unnamed]
    page.find("#clear").click()
    select_thread(page, "first")
    assert findings() == ["1 recorded", f"1 {sound}", "2 named"]


@pytest.mark.first_build_only
def test_a_selections_quality_blames_no_namesake(show, tmp_path):
    profile = Profile(tmp_path)
    for pid, path in (10, "/one/gone.so"), (20, "/two/gone.so"):
        profile.recording.mmap(pid, 0x1000, 0x1000, path)
        profile.recording.sample(pid, 0x1010)
    page = show(*profile.arguments())
    page.find("#quality-tab").click()
    select_thread(page, "second")
    assert "1 unnamed in gone.so: several files" in page.texts(".finding")[-1]


@pytest.mark.first_build_only
def test_a_lone_branch_stack_keeps_its_time(show, tmp_path):
    code = dispatch_program(tmp_path)
    made = code.recording([branch_event()])
    for second in range(1, 12):
        stack = [branch(code["dispatch"], code["case_a"])] * (second == 9)
        made.sample(PID, code["top"], second * 10**9, branches=stack)
    page = show("-i", made.write(tmp_path / "perf.data"))
    page.find("#branches-tab").click()
    page.drag("#axis", 0.7, 0.9)
    assert branch_counts(page) == [(1, code["dispatch"]), (1, code["case_a"])]


@pytest.mark.first_build_only
def test_the_flame_graph_by_keyboard(show, small):
    page = show(*small.arguments())
    page.press(DOWN, DOWN)
    assert page.texts("#flame-status > *")[:3] == ["50.00%", "50 ns", "eval"]
    assert page.texts("#details section") == [
        "Callers 100.00% main 60.00% eval",
        "Callees 60.00% eval 60.00% alloc",
    ]
    page.press(RIGHT, ENTER)
    assert page.texts("#flame-status .name") == ["parse"]
    assert page.find("#unzoom").is_displayed()
    page.press(ESCAPE, "i", DOWN, DOWN, RIGHT)
    assert page.texts("#flame-status > *")[:3] == ["10.00%", "10 ns", "emit"]
    page.press("/", "^(eval|lex)$")
    assert page.texts("#matched") == ["90.00% matched"]


@pytest.mark.first_build_only
def test_markup_in_names_stays_text(show, small):
    small.recording.comm(30, MARKUP)
    small.add("copy", 1000, pid=30)
    arguments = small.arguments()
    arguments[-1].write_text(arguments[-1].read_text().replace("copy", MARKUP.replace(" ", "/")))
    page = show(*arguments)
    page.press(DOWN, "2")
    assert page.texts("#details h2") == [MARKUP.replace(" ", "/")]
    assert any(text.startswith("</script><img") for text in page.texts("#threads .row"))
    assert page.texts("img") == []


@pytest.mark.first_build_only
def test_wall_time_adds_waits_to_running_time(show, tmp_path):
    fields = USUAL_FIELDS | CALLCHAIN
    profile = Profile(tmp_path, [Event(fields=fields), Event("cs", config=3, fields=fields)])

    def switch(time, misc=0):
        profile.recording.add_with_origin(SWITCH, b"", misc, 10, 10, time)
        profile.time = time

    switch(10_000)
    profile.add("main;parse")
    switch(12_000, SWITCH_OUT)
    switch(16_000)
    profile.add("main;eval")
    profile.add("main;copy", event=1)
    switch(19_000, SWITCH_OUT)
    switch(27_000)
    switch(28_000, SWITCH_OUT | PREEMPTED)
    switch(30_000)
    page = show(*profile.arguments())
    page.find("#metric option:last-child").click()
    page.find("#functions-tab").click()
    assert page.texts("#selection") == ["20 µs of wall time"]
    assert table_of(page) == {
        "[blocked]": [40, 40],
        "[blocked, stack estimated]": [20, 20],
        "[preempted]": [10, 10],
        "parse": [15, 15],
        "eval": [15, 15],
        "copy": [0, 40],
        "main": [0, 90],
    }


@pytest.mark.first_build_only
def test_following_an_indirect_call_in_a_trace(show):
    truth = json.loads((DEMO / "truth.json").read_text())
    page = show(*DEMO_TRACE)
    assert page.texts("#selection") == [f"{sum(truth['instructions'].values()):,} instructions"]
    page.press("3")
    page.find("#code-box .link[title=is_less]").click()
    page.find("#back:not([hidden])")
    assert "is_less" in page.texts("#listings :checked")[0]
    page.press(ESCAPE)
    page.find("#back[hidden]")
    assert "blr" in page.texts("#code-box [aria-selected=true]")[0]


@pytest.fixture
def profiled(perch, can_record, tmp_path):
    """What profile prints for a program without frame pointers."""
    flags = ["-O1", "-g", "-fno-inline", "-fomit-frame-pointer"]
    return perch("profile", "--", compile_program(ROOT / "demo/primes.c", tmp_path / "a", *flags))


@pytest.mark.first_build_only
def test_profile_gives_whole_stacks_and_source(profiled, browser, tmp_path):
    assert "[.] is_prime" in profiled
    page = browser.open(tmp_path / "profile.html")
    page.press("2")
    assert table_of(page)["main"][1] > 80
    page.press(DOWN, ENTER)
    assert "number" in page.find("#source [aria-selected=true]").text
    assert browser.errors() == []


def test_profile_gives_a_stripped_binary_one_row(perch, can_record, tmp_path):
    program = compile_program(ROOT / "demo/primes.c", tmp_path / "bare", "-O1", "-s")
    rows = [line.split()[1:] for line in perch("profile", "--", program).splitlines()]
    assert [row for row in rows if row[:1] == ["bare"]] == [["bare", "[.]", "[unknown]"]]


def test_profile_passes_on_the_status(perch, can_record):
    script = "i=0; while [ $i -lt 50000 ]; do i=$((i+1)); done; exit 3"
    assert perch.run("profile", "--html", "a.html", "--", "sh", "-c", script).returncode == 3
    assert summary_of(perch.home / "a.html")["title"] == "sh"


def test_a_trace_lists_its_indirect_branches(perch):
    events = json.loads((DEMO / "truth.json").read_text())["events"]
    counts = Counter()
    for site in summary_of(write_page(perch, *DEMO_TRACE))["branches"]:
        counts[site["type"]] += sum(target["count"] for target in site["targets"])
    assert counts == {"ind_call": events["indirect_call"], "ind_jmp": events["indirect_jump"]}


def test_a_trace_through_a_named_pipe_is_read_once(perch):
    piped = {"input": (DEMO / "emulated.data").read_bytes(), "text": False}
    perch("report", "--html", "page.html", "--symfs", DEMO / "symfs", "-i", "/dev/stdin", **piped)
    assert summary_of(perch.home / "page.html")["nodeCount"] > 1


def test_the_page_is_the_same_at_any_number_of_jobs(perch, small):
    small.add_random(3, 5000)
    stacks = [*DEMO_TRACE, "--itrace=i20il8"]
    for arguments in (small.arguments(), DEMO_TRACE, [*DEMO_TRACE, "--tid", 1002], stacks):
        assert len({write_page(perch, *arguments, "--jobs", n).read_bytes() for n in (1, 3)}) == 1


def test_refusals(perch, small):
    report = ["report", "--html", "page.html", *small.arguments()]
    assert "has no samples" in perch.refuses(*report, "--comms", "nobody")
    assert "an output of its own" in perch.refuses(*report, "--json")
    assert "arrange the table" in perch.refuses(*report, "--sort", "dso")
    assert not (perch.home / "page.html").exists()
    assert "name a command" in perch.refuses("profile")
