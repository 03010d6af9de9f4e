#include "sample/generic_event.h"
#include "support/test.h"
#include "view/stat/rows.h"

struct fixture {
    struct stat_counts counts;
    struct stat_table_options options;
    ratio_list ratios, none;
    cpu_topology topology;
    struct stat_table table;
};

static void fixture_release(struct fixture *fixture)
{
    stat_table_release(&fixture->table);
    stat_counts_release(&fixture->counts);
    vector_release(&fixture->ratios);
    vector_release(&fixture->topology);
}

/* Two sockets, each with one core of two threads. */
static void fixture_init(struct fixture *fixture, enum stat_aggregation aggregation)
{
    fixture->options = (struct stat_table_options){{aggregation, .scales = true},
                                                   &fixture->topology,
                                                   .ratios = &fixture->ratios,
                                                   .incidental_ratios = &fixture->none};
    vector_push(&fixture->counts.threads, (struct stat_thread){-1});
    for (int cpu = 0; cpu < 4; cpu++)
        vector_push(&fixture->topology, (struct cpu_position){.socket = cpu / 2});
}

#define FIXTURE(aggregation) \
    CLEANUP(fixture_release) struct fixture fixture = {0}; \
    fixture_init(&fixture, aggregation)

static struct stat_counter *add_counter(struct fixture *fixture, const char *name)
{
    struct stat_counter counter = {.attr.type = PERF_TYPE_RAW,
                                   .name = name,
                                   .base_name = name,
                                   .unit = "",
                                   .scale = 1,
                                   .origin = fixture->counts.counters.count,
                                   .is_supported = true};
    generic_event_parse(name, &counter.attr);
    return vector_push(&fixture->counts.counters, counter);
}

static void add_site(struct stat_counter *counter, int cpu, uint64_t value,
                     uint64_t running_percent)
{
    vector_push(&counter->sites, (struct stat_site){cpu, 0, {value, 100, running_percent}});
}

static void add_run(struct fixture *fixture)
{
    if (!fixture->table.lines.count)
        stat_table_init(&fixture->table, &fixture->options, &fixture->counts);
    stat_table_add(&fixture->table, &fixture->counts, false);
}

/* "PLACE NAME=VALUE/RUNNING% [RATIO];" for each row. */
static void expect_rows(struct fixture *fixture, const char *expected)
{
    add_run(fixture);
    AUTO_VECTOR stat_row_list rows = {0};
    CLEANUP(buffer_release) struct buffer text = {0};
    stat_table_rows(&fixture->table, false, &rows);
    VECTOR_FOR_EACH (row, &rows) {
        buffer_format(&text, "%s %s=%g/%g%%", row->place->label, row->counter->name, row->value,
                      row->running_percent);
        for (size_t i = 0; i < row->ratio_count; i++)
            buffer_format(&text, " [%g]", row->ratios[i].value);
        buffer_char(&text, ';');
    }
    assert_string_equal(buffer_string(&text), expected);
}

static void scales_each_site_by_its_own_share(void **state)
{
    FIXTURE(STAT_GLOBAL);
    struct stat_counter *counter = add_counter(&fixture, "cycles");
    add_site(counter, 0, 10, 10);
    add_site(counter, 1, 45, 90);
    expect_rows(&fixture, " cycles=150/50%;");
}

static void add_core_types(struct fixture *fixture)
{
    for (int i = 0; i < 2; i++) {
        struct stat_counter *counter = add_counter(fixture, "cycles");
        counter->name = i ? "big/cycles/u" : "little/cycles/u";
        counter->pmu = i ? "big" : "little";
        counter->is_on_core_pmu = true;
        counter->origin = 0;
        add_site(counter, -1, i ? 300 : 50, i ? 75 : 25);
    }
}

static void keeps_core_types_apart(void **state)
{
    FIXTURE(STAT_GLOBAL);
    add_core_types(&fixture);
    expect_rows(&fixture, " little/cycles/u=200/25%; big/cycles/u=400/75%;");
}

/* The thread was always on one or the other, so nothing was missed. */
static void merges_core_types_without_counting_time_twice(void **state)
{
    FIXTURE(STAT_GLOBAL);
    fixture.options.merges_core_types = true;
    add_core_types(&fixture);
    expect_rows(&fixture, " cycles:u=350/100%;");
}

static void add_memory_controllers(struct fixture *fixture)
{
    for (int i = 0; i < 2; i++) {
        struct stat_counter *counter = add_counter(fixture, "imc/reads/");
        counter->pmu = i ? "imc_1" : "imc_0";
        counter->origin = 0;
        add_site(counter, 0, 1 + i, 100);
        add_site(counter, 2, 10, 100);
    }
}

static void sums_the_instances_of_a_pmu(void **state)
{
    FIXTURE(STAT_BY_SOCKET);
    add_memory_controllers(&fixture);
    expect_rows(&fixture, "S0 imc/reads/=3/100%;S1 imc/reads/=20/100%;");
}

static void names_the_instances_when_apart(void **state)
{
    FIXTURE(STAT_BY_CPU);
    add_memory_controllers(&fixture);
    expect_rows(&fixture, "CPU0 imc_0/reads/=1/100%;CPU2 imc_0/reads/=10/100%;"
                          "CPU0 imc_1/reads/=2/100%;CPU2 imc_1/reads/=10/100%;");
}

static void counts_shared_counters_once(void **state)
{
    FIXTURE(STAT_BY_CPU);
    add_counter(&fixture, "energy")->is_per_package = true;
    add_counter(&fixture, "stalls")->is_per_core = true;
    VECTOR_FOR_EACH (counter, &fixture.counts.counters) {
        for (int cpu = 0; cpu < 4; cpu++)
            add_site(counter, cpu, 7, 100);
    }
    expect_rows(&fixture, "CPU0 energy=7/100%;CPU2 energy=7/100%;"
                          "S0-D0-C0 stalls=14/100%;S1-D0-C0 stalls=14/100%;");
}

static void pairs_operands_of_the_same_privilege(void **state)
{
    FIXTURE(STAT_GLOBAL);
    assert_ok(ratio_list_add(&fixture.ratios, "insn_per_cycle,stalled_cycles_per_instruction"));
    add_site(add_counter(&fixture, "cycles"), -1, 1000, 100);
    static const char *const names[] = {"cycles", "instructions", "stalled-cycles-frontend",
                                        "stalled-cycles-backend"};
    static const uint64_t values[] = {100, 200, 10, 50};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        struct stat_counter *counter = add_counter(&fixture, names[i]);
        counter->attr.exclude_kernel = true;
        add_site(counter, -1, values[i], 100);
    }
    expect_rows(&fixture, " cycles=1000/100%; cycles=100/100%; instructions=200/100% [2] [0.25];"
                          " stalled-cycles-frontend=10/100%; stalled-cycles-backend=50/100%;");
}

static void gives_the_error_of_the_mean(void **state)
{
    FIXTURE(STAT_GLOBAL);
    struct stat_counter *counter = add_counter(&fixture, "cs");
    add_site(counter, -1, 90, 100);
    add_run(&fixture);
    counter->sites.items[0].total.value = 110;
    expect_rows(&fixture, " cs=100/100%;");
    assert_true(series_error_percent(&fixture.table.places.items[0].cells[0].value) == 10);
}

TEST_MAIN(TEST(scales_each_site_by_its_own_share), TEST(keeps_core_types_apart),
          TEST(merges_core_types_without_counting_time_twice), TEST(sums_the_instances_of_a_pmu),
          TEST(names_the_instances_when_apart), TEST(counts_shared_counters_once),
          TEST(pairs_operands_of_the_same_privilege), TEST(gives_the_error_of_the_mean))
