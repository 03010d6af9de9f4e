#include "output/rewrite/samples.h"

#include "perfdata/sample_parser.h"
#include "support/test.h"

enum { MANY_BRANCHES = 4000, WORD = sizeof(uint64_t) };

static uint64_t event_id = 9;

static struct sample parse_only_record(const struct event *event, const struct buffer *out,
                                       struct sample_scratch *scratch)
{
    struct sample parsed;
    assert_int_equal(load_u16(out->data + RECORD_SIZE_OFFSET, false), out->size);
    assert_true(sample_parse(event, (struct span){(uint8_t *)out->data, out->size}, false, scratch,
                             &parsed));
    return parsed;
}

static void synthesized_samples_parse_back(void **state)
{
    CLEANUP(sample_scratch_freep) struct sample_scratch *scratch = NEW(struct sample_scratch);
    AUTO_FREE struct branch_entry *branches = NEW_ARRAY(struct branch_entry, MANY_BRANCHES);
    for (uint64_t i = 0; i < MANY_BRANCHES; i++)
        branches[i] = (struct branch_entry){i, i + 1, PERF_BR_CALL << BRANCH_ENTRY_TYPE_SHIFT | 2};
    const uint64_t chain[] = {(uint64_t)PERF_CONTEXT_USER, 5, 6};
    for (uint64_t seed = 3, round = 0; round < 300; round++) {
        uint64_t type = (test_random(&seed) & SYNTHESIZED_FIELDS) | PERF_SAMPLE_IDENTIFIER;
        uint64_t kinds =
            test_random(&seed) & (PERF_SAMPLE_BRANCH_HW_INDEX | PERF_SAMPLE_BRANCH_TYPE_SAVE);
        struct event event = {{.sample_type = type, .branch_sample_type = kinds},
                              .ids = {&event_id, 1}};
        struct sample made = {
            .origin = {.pid = 1, .tid = 2, .time = 3, .cpu = 4},
            .ip = 5,
            .addr = 6,
            .period = 7,
            .cpu_mode = CPU_MODE_KERNEL,
            .callchain = {chain, ARRAY_COUNT(chain)},
            .branches = branches,
            .branch_count = round % 2 ? MANY_BRANCHES : 2,
        };
        CLEANUP(buffer_release) struct buffer out = {0};
        encode_synthesized_sample(&out, &event, &made);
        struct sample got = parse_only_record(&event, &out, scratch);
        assert_int_equal(got.origin.id, event_id);
        assert_int_equal(got.cpu_mode, CPU_MODE_KERNEL);
        assert_int_equal(got.ip == 5, !!(type & PERF_SAMPLE_IP));
        assert_int_equal(got.origin.tid == 2, !!(type & PERF_SAMPLE_TID));
        assert_int_equal(got.origin.time == 3, !!(type & PERF_SAMPLE_TIME));
        assert_int_equal(got.origin.cpu == 4, !!(type & PERF_SAMPLE_CPU));
        assert_int_equal(got.addr == 6, !!(type & PERF_SAMPLE_ADDR));
        assert_int_equal(got.period == 7, !!(type & PERF_SAMPLE_PERIOD));
        if (type & PERF_SAMPLE_CALLCHAIN)
            assert_memory_equal(got.callchain.items, chain, sizeof chain);
        if (type & PERF_SAMPLE_BRANCH_STACK) {
            assert_in_range(got.branch_count, MIN(made.branch_count, 2700U), made.branch_count);
            assert_int_equal(got.branches[1].to, 2);
            assert_int_equal(got.branches[1].flags,
                             kinds & PERF_SAMPLE_BRANCH_TYPE_SAVE ? branches[1].flags : 2);
        }
    }
}

static void conversion_keeps_every_other_field(void **state)
{
    const uint64_t kept =
        PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_WEIGHT;
    const uint64_t kernel = (uint64_t)PERF_CONTEXT_KERNEL, user = (uint64_t)PERF_CONTEXT_USER;
    struct event before = {{.sample_type = kept | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                            .branch_sample_type = BRANCH_SAMPLE_COUNTERS,
                            .sample_regs_user = 1}};
    struct event after = {{.sample_type = kept | PERF_SAMPLE_IDENTIFIER}, .ids = {&event_id, 1}};
    /* ip; chain; a branch and its counter; a register; a stack copy, half filled; weight */
    const uint64_t body[] = {70, 2, kernel, 70, 1, 11, 12, 0, 13, 2, 99, 2 * WORD, 0, 0, WORD, 42};
    const uint64_t expected[] = {event_id, 70, 5, kernel, 70, user, 80, 90, 1, 11, 12, 0, 13, 42};

    CLEANUP(buffer_release) struct buffer in = {0}, out = {0};
    size_t start = encode_record_begin((struct encoder){&in}, PERF_RECORD_SAMPLE, CPU_MODE_KERNEL);
    encode_words((struct encoder){&in}, body, ARRAY_COUNT(body));
    encode_record_end((struct encoder){&in}, start);
    CLEANUP(sample_scratch_freep) struct sample_scratch *scratch = NEW(struct sample_scratch);
    struct sample sample = parse_only_record(&before, &in, scratch);
    struct location_table *table = location_table_new();
    location_id in_kernel =
        location_table_intern(table, (struct location_key){NULL, 1, CPU_MODE_KERNEL});
    location_id in_user =
        location_table_intern(table, (struct location_key){NULL, 1, CPU_MODE_USER});
    sample.frames = (struct frame[]){{70, in_kernel}, {80, in_user}, {90, in_user}};
    sample.frame_count = 3;

    assert_true(encode_recorded_sample((struct encoder){&out}, &after, &sample, table));
    assert_int_equal(out.size, RECORD_HEADER_SIZE + sizeof expected);
    assert_memory_equal(out.data + RECORD_HEADER_SIZE, expected, sizeof expected);
    location_table_free(table);
}

TEST_MAIN(TEST(synthesized_samples_parse_back), TEST(conversion_keeps_every_other_field))
