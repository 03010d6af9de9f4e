#include <inttypes.h>

#include "event/selection.h"
#include "support/test.h"
#include "support/tree.h"

#define PMUS "bus/event_source/devices/"

struct machine_fixture {
    char *tree;
    struct event_selection selection;
};

static void add_core(const char *tree, const char *name, const char *type, const char *cpus)
{
    tree_put(tree, type, PMUS "%s/type", name);
    if (cpus)
        tree_put(tree, cpus, PMUS "%s/cpus", name);
    tree_put(tree, "config:0-7,32-35", PMUS "%s/format/event", name);
    tree_put(tree, "config:8-15", PMUS "%s/format/umask", name);
    tree_put(tree, "config:18", PMUS "%s/format/edge", name);
    tree_put(tree, "config1:0-15", PMUS "%s/format/ldlat", name);
    tree_put(tree, "event=0xcd,umask=0x1,ldlat=3", PMUS "%s/events/mem-loads", name);
}

static void add_other_sources(const char *tree)
{
    tree_put(tree, "0-3", "devices/system/cpu/online");
    tree_put(tree, "1", PMUS "software/type");
    for (int i = 0; i < 2; i++) {
        tree_put(tree, i ? "21" : "20", PMUS "uncore_imc_%d/type", i);
        tree_put(tree, "0", PMUS "uncore_imc_%d/cpumask", i);
        tree_put(tree, "config:0-7", PMUS "uncore_imc_%d/format/event", i);
        tree_put(tree, "config3:4-7", PMUS "uncore_imc_%d/format/bank", i);
        tree_put(tree, "event=4", PMUS "uncore_imc_%d/events/reads", i);
        tree_put(tree, "6.25e-2", PMUS "uncore_imc_%d/events/reads.scale", i);
        tree_put(tree, "MiB", PMUS "uncore_imc_%d/events/reads.unit", i);
        tree_put(tree, "event=5,bank=?", PMUS "uncore_imc_%d/events/banked", i);
    }
    tree_put(tree, "8", PMUS "cs_etm/type");
    tree_put(tree, "config:28", PMUS "cs_etm/format/timestamp");
    tree_put(tree, "300", "tracing/events/sched/sched_switch/id");
    tree_put(tree, "301", "tracing/events/sched/sched_wakeup/id");
    tree_put(tree, "302", "tracing/events/sched/sched_waking/id");
    tree_put(tree, "0", "tracing/events/sched/enable");
}

enum cores { ONE_TYPE, INTEL_HYBRID, BIG_LITTLE };

static struct machine_fixture machine_with(enum cores cores)
{
    struct machine_fixture machine = {tree_new()};
    add_other_sources(machine.tree);
    if (cores == ONE_TYPE) {
        add_core(machine.tree, "cpu", "4", NULL);
        tree_put(machine.tree, "event=0,umask=4", PMUS "cpu/events/slots");
        tree_put(machine.tree, "event=0,umask=0x80", PMUS "cpu/events/topdown-retiring");
    } else {
        add_core(machine.tree, cores == BIG_LITTLE ? "a53" : "cpu_atom", "10", "2-3");
        add_core(machine.tree, cores == BIG_LITTLE ? "a72" : "cpu_core",
                 cores == BIG_LITTLE ? "11" : "4", "0-1");
    }
    struct event_catalog *catalog = &machine.selection.catalog;
    catalog->sysfs_root = machine.tree;
    catalog->tracefs_root = arena_format(&catalog->arena, "%s/tracing", machine.tree);
    return machine;
}

static void machine_release(struct machine_fixture *machine)
{
    event_selection_release(&machine->selection);
    tree_free(machine->tree);
}

#define MACHINE(cores) CLEANUP(machine_release) struct machine_fixture machine = machine_with(cores)

/* "NAME=TYPE:CONFIG[@CPUS]" for each event from `first` on, with braces around groups. */
static void expect_events(const struct event_selection *selection, size_t first,
                          const char *expected)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    for (size_t i = first; i < selection->events.count; i++) {
        const struct selected_event *event = &selection->events.items[i];
        buffer_format(&text, "%s%s%s=%u:%" PRIx64 "%s", i > first ? " " : "",
                      event->group_size ? "{" : "", event->name, event->attr.type,
                      event->attr.config, event->cpus.count ? "@" : "");
        cpu_list_format(&event->cpus, &text);
        if (event->leader + selection->events.items[event->leader].group_size == i + 1)
            buffer_char(&text, '}');
    }
    assert_string_equal(buffer_string(&text), expected);
}

/* Returns the first event. */
static struct selected_event *expect(struct machine_fixture *machine, const char *text,
                                     const char *expected)
{
    struct event_selection *selection = &machine->selection;
    assert_ok(event_selection_add(selection, text));
    expect_events(selection, selection->latest, expected);
    return &selection->events.items[selection->latest];
}

static void reads_generic_and_raw_names(void **state)
{
    MACHINE(ONE_TYPE);
    expect(&machine, "cycles, branch-misses,CS", "cycles=0:0 branch-misses=0:5 CS=1:3");
    expect(&machine, "L1-dcache-load-misses,LLC-stores,d-tlb-miss-prefetch,branch-loads",
           "L1-dcache-load-misses=3:10000 LLC-stores=3:102 d-tlb-miss-prefetch=3:10203 "
           "branch-loads=3:5");
    expect(&machine, "r1a8:u,cpu/r0x1A8/,cpu/cycles/",
           "r1a8:u=4:1a8 cpu/r0x1A8/=4:1a8 cpu/cycles/=0:0");
    assert_string_equal(expect(&machine, "software/config=1/", "software/config=1/=1:1")->unit,
                        "msec");
    assert_int_equal(expect(&machine, "duration_time", "duration_time=1:9")->tool,
                     TOOL_EVENT_DURATION_TIME);
}

static void places_terms_in_their_bits(void **state)
{
    MACHINE(ONE_TYPE);
    /* The example in AMD's manual: the event number's top nibble goes to bits 32 to 35. */
    expect(&machine, "cpu/event=0x28f,umask=3,name=op_cache/", "op_cache=4:20000038f");
    expect(&machine, "cpu/edge,name='a,b/c:d'/u", "a,b/c:d=4:40000");
    assert_int_equal(expect(&machine, "mem-loads", "mem-loads=4:1cd")->attr.config1, 3);
    assert_int_equal(expect(&machine, "cpu/ldlat=30,MEM-LOADS,name=m/", "m=4:1cd")->attr.config1,
                     30);
    expect(&machine, "cpu/event=mem-loads,name=m/,cs/cpu=1,cpu=3,name=c/", "m=4:1cd c=1:3@1,3");
    assert_int_equal(
        expect(&machine, "uncore_imc_1/banked,bank=9,name=b/", "b=21:5@0")->attr.config3, 0x90);

    const struct selected_event *trace =
        expect(&machine, "cs_etm/@tmc_etr0,timestamp=0,name=t/u", "t=8:0");
    assert_string_equal(trace->terms.sink, "tmc_etr0");
    assert_int_equal(trace->given_config_bits[0], 1 << 28);

    struct event_terms terms =
        expect(&machine, "cycles/period=7,call-graph=dwarf,no-inherit,branch_type=ind_jmp,name=c/",
               "c=0:0")
            ->terms;
    assert_true(terms.period.is_set && terms.period.value == 7 && !terms.frequency.is_set);
    assert_true(terms.inherit.is_set && !terms.inherit.value);
    assert_string_equal(terms.call_graph, "dwarf");
    assert_string_equal(terms.branch_type, "ind_jmp");
}

static void expands_to_each_instance_of_a_pmu(void **state)
{
    MACHINE(ONE_TYPE);
    const struct selected_event *event =
        expect(&machine, "imc/reads/", "imc/reads/=20:4@0 imc/reads/=21:4@0");
    assert_true(event->scale == 0.0625 && event[1].origin == event[0].origin);
    assert_string_equal(event->unit, "MiB");
    expect(&machine, "*imc*/event=1/", "*imc*/event=1/=20:1@0 *imc*/event=1/=21:1@0");
    expect(&machine, "{reads,imc/event=2,name=e/}",
           "{reads=20:4@0 e=20:2@0} {reads=21:4@0 e=21:2@0}");
}

static void applies_modifiers(void **state)
{
    MACHINE(ONE_TYPE);
    struct event_attr attr = expect(&machine, "cycles:uppGI", "cycles:uppGI=0:0")->attr;
    assert_true(!attr.exclude_user && attr.exclude_kernel && attr.exclude_hv && attr.exclude_idle);
    assert_true(attr.precise_ip == 2 && attr.exclude_host && !attr.exclude_guest);

    const struct selected_event *group =
        expect(&machine, "pair{cycles:k,cs}:uDSW", "{cycles:k=0:0 cs=1:3}");
    assert_string_equal(group->group_name, "pair");
    assert_true(!group[0].attr.exclude_kernel && !group[0].attr.exclude_user &&
                group[0].attr.pinned);
    assert_true(group[1].attr.exclude_kernel && !group[1].attr.pinned);
    assert_true(group[1].wants_sample_read && group[1].is_weak_group);
}

static void marks_names(void **state)
{
    MACHINE(ONE_TYPE);
    assert_ok(event_selection_add(&machine.selection, "cs,cycles:P,cpu/edge/,sched:sched_switch"));
    VECTOR_FOR_EACH (event, &machine.selection.events)
        event_selection_mark_name(&machine.selection, event, 'u');
    expect_events(&machine.selection, 0,
                  "cs:u=1:3 cycles:Pu=0:0 cpu/edge/u=4:40000 sched:sched_switch:u=2:12c");
}

static void finds_and_filters_tracepoints(void **state)
{
    MACHINE(ONE_TYPE);
    struct event_selection *selection = &machine.selection;
    assert_fails_with(event_selection_filter(selection, "a"), "must follow");
    expect(&machine, "sched:sched_switch/call-graph=fp/", "sched:sched_switch=2:12c");
    const struct selected_event *event =
        expect(&machine, "s*:*wak*:k", "sched:sched_wakeup=2:12d sched:sched_waking=2:12e");
    assert_ok(event_selection_filter(selection, "a || b"));
    assert_ok(event_selection_filter(selection, "c"));
    assert_true(event[0].attr.exclude_user && event[0].origin != event[1].origin &&
                !event[-1].filter);
    assert_string_equal(event[1].filter, "(a || b) && (c)");
    expect(&machine, "cs", "cs=1:3");
    assert_fails_with(event_selection_filter(selection, "a"), "'cs' is not a tracepoint");
}

static void reads_breakpoints(void **state)
{
    MACHINE(ONE_TYPE);
    struct event_attr attr =
        expect(&machine, "mem:0x1000/8:w:u,cs", "mem:0x1000/8:w:u=5:0 cs=1:3")->attr;
    assert_true(attr.config1 == 0x1000 && attr.config2 == 8 && attr.bp_type == 2 &&
                attr.exclude_kernel);
    attr = expect(&machine, "mem:4096:k", "mem:4096:k=5:0")->attr;
    assert_true(attr.config1 == 0x1000 && attr.config2 == 4 && attr.bp_type == 3 &&
                attr.exclude_user);
    assert_int_equal(expect(&machine, "mem:0x10:x/name=entry/", "entry=5:0")->attr.bp_type, 4);
}

static void opens_an_event_on_each_core_type(void **state)
{
    MACHINE(INTEL_HYBRID);
    expect(&machine, "cycles:u",
           "cpu_atom/cycles/u=0:a00000000@2-3 cpu_core/cycles/u=0:400000000@0-1");
    expect(&machine, "mem-loads/ldlat=9/P",
           "cpu_atom/mem-loads,ldlat=9/P=10:1cd@2-3 cpu_core/mem-loads,ldlat=9/P=4:1cd@0-1");
    expect(&machine, "r3c,cpu_atom/LLC-loads/",
           "cpu_core/r3c/=4:3c@0-1 cpu_atom/LLC-loads/=3:a00000002@2-3");
    expect(&machine, "{cycles/name=c/,cs,instructions/name=i/}",
           "{c=0:a00000000@2-3 cs=1:3 i=0:a00000001@2-3} {c=0:400000000@0-1 i=0:400000001@0-1}");
}

static void keeps_one_core_type(void **state)
{
    MACHINE(BIG_LITTLE);
    struct event_selection *selection = &machine.selection;
    expect(&machine, "{r11,cs}", "{a53/r11/=10:11@2-3 cs=1:3} {a72/r11/=11:11@0-1}");
    event_selection_prefer_pmu(selection, event_catalog_find_pmu(&selection->catalog, "a72"));
    event_selection_repeat(selection, 2);
    expect_events(selection, 0, "{cs=1:3} {a72/r11/=11:11@0-1} {cs=1:3} {a72/r11/=11:11@0-1}");
}

static void puts_slots_before_top_down_events(void **state)
{
    MACHINE(ONE_TYPE);
    expect(&machine, "cs,topdown-retiring,{cycles,slots}",
           "cs=1:3 {slots=4:400 topdown-retiring=4:8000 cycles=0:0}");
    expect(&machine, "topdown-retiring", "{slots=4:400 topdown-retiring=4:8000}");
}

#ifdef __x86_64__
/* The codes are those of Intel's manual. */
static void takes_vendor_names_from_libpfm4(void **state)
{
    MACHINE(ONE_TYPE);
    expect(&machine, "cycles,mem-loads,sched:sched_switch",
           "cycles=0:0 mem-loads=4:1cd sched:sched_switch=2:12c");
    assert_null(machine.selection.catalog.vendor);
    setenv("LIBPFM_FORCE_PMU", "skl", true);
    assert_ok(event_selection_add(
        &machine.selection, "br_inst_retired.near_call:u,skl::UOPS_ISSUED:ANY:c=2,cpu/lsd.uops/"));
    const struct selected_event *events = &machine.selection.events.items[machine.selection.latest];
    static const uint64_t codes[] = {0x02c4, 0x0200010e, 0x01a8}, selector_bits = 0xff00ffff;
    for (size_t i = 0; i < ARRAY_COUNT(codes); i++) {
        assert_int_equal(events[i].attr.type, PERF_TYPE_RAW);
        assert_int_equal(events[i].attr.config & selector_bits, codes[i]);
        assert_int_equal(events[i].attr.exclude_kernel, i == 0);
    }
}
#else
static void takes_vendor_names_from_libpfm4(void **state)
{
    skip();
}
#endif

static void says_what_is_wrong(void **state)
{
    static const char *const cases[][2] = {
        {"cs,,faults", "name is missing"},
        {"{cs,faults", "closing brace"},
        {"{cs,{faults}}", "do not nest"},
        {"cs}", "unexpected '}'"},
        {"cpu/event=1", "closing slash"},
        {"cpu/event=/", "NAME=VALUE"},
        {"cs,nonesuch", "event 'nonesuch': no such event"},
        {"nonesuch/event=1/", "no such PMU"},
        {"iTLB-stores", "no such event"},
        {"cpu/umask=256/", "'umask' is at most 0xff"},
        {"cpu/colour=1/", "'colour'; the terms are edge, event, ldlat, umask, name"},
        {"cpu/cycles,mem-loads/", "names two events"},
        {"cs/period=often/", "takes a number"},
        {"imc/banked/", "needs a value for its term 'bank'"},
        {"cycles:uz", "no modifier 'z'"},
        {"cycles:pppp", "highest precision"},
        {"sched:nonesuch", "no such event or tracepoint"},
        {"mem:here", "mem:ADDRESS"},
    };
    MACHINE(ONE_TYPE);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++)
        assert_fails_with(event_selection_add(&machine.selection, cases[i][0]), cases[i][1]);
    assert_int_equal(machine.selection.events.count, 0);
}

static void keeps_groups_sound_for_any_text(void **state)
{
    static const char *const pieces[] = {
        "{",
        "}",
        ",",
        ",",
        ",",
        "/",
        "//",
        ":",
        "=",
        "'",
        "\\",
        "u",
        "cs",
        "cycles",
        "reads",
        "cpu_atom",
        "mem:",
        "1",
        "name",
        "sched:*",
        "duration_time",
        "{cycles,reads}",
    };
    MACHINE(INTEL_HYBRID);
    struct event_selection *selection = &machine.selection;
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        CLEANUP(buffer_release) struct buffer text = {0};
        for (uint64_t left = test_random(&seed) % 6; left; left--)
            buffer_text(&text, pieces[test_random(&seed) % ARRAY_COUNT(pieces)]);
        error_free(event_selection_add(selection, buffer_string(&text)));
    }
    assert_true(selection->events.count > 50);
    for (size_t i = 0; i < selection->events.count; i++) {
        const struct selected_event *event = &selection->events.items[i];
        size_t size = selection->events.items[event->leader].group_size;
        assert_in_range(i, event->leader, event->leader + (size ? size - 1 : 0));
        assert_int_equal(selection->events.items[event->origin].origin, event->origin);
    }
}

TEST_MAIN(TEST(reads_generic_and_raw_names), TEST(places_terms_in_their_bits),
          TEST(expands_to_each_instance_of_a_pmu), TEST(applies_modifiers), TEST(marks_names),
          TEST(finds_and_filters_tracepoints), TEST(reads_breakpoints),
          TEST(opens_an_event_on_each_core_type), TEST(keeps_one_core_type),
          TEST(puts_slots_before_top_down_events), TEST(takes_vendor_names_from_libpfm4),
          TEST(says_what_is_wrong), TEST(keeps_groups_sound_for_any_text))
