#include "base/buffer.h"
#include "perfdata/sample_parser.h"
#include "support/test.h"

static const struct event every_field = {
    .attr = {
        .sample_type = ((1 << 25) - 1) & ~PERF_SAMPLE_WEIGHT,
        .read_format =
            PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_ID | PERF_FORMAT_GROUP | READ_FORMAT_LOST,
        .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | BRANCH_SAMPLE_COUNTERS,
        .sample_regs_user = 0x11,
        .sample_regs_intr = 0x4,
    }};

#define PUT(out, bits, ...) \
    put(out, is_big_endian, (bits) / 8, (const uint64_t[]){__VA_ARGS__}, \
        sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static void put(struct buffer *out, bool is_big_endian, size_t size, const uint64_t *values,
                size_t count)
{
    for (size_t i = 0; i < count * size; i++) {
        size_t byte = is_big_endian ? size - 1 - i % size : i % size;
        buffer_char(out, (char)(values[i / size] >> 8 * byte));
    }
}

static void build_sample(struct buffer *out, bool is_big_endian)
{
    /* Mispredicted, 5 cycles, type 3. */
    uint64_t branch_flags =
        is_big_endian ? 1ULL << 63 | 5ULL << 44 | 3ULL << 40 : 1 | 5 << 4 | 3 << 20;
    PUT(out, 32, PERF_RECORD_SAMPLE);
    PUT(out, 16, PERF_RECORD_MISC_USER, 0);
    PUT(out, 64, 7, 0x1000);                         /* identifier, ip */
    PUT(out, 32, 10, 11);                            /* pid, tid */
    PUT(out, 64, 99, 0x2000, 7, 8);                  /* time, addr, id, stream id */
    PUT(out, 32, 3, 0);                              /* cpu */
    PUT(out, 64, 50);                                /* period */
    PUT(out, 64, 2, 600, 61, 7, 0, 62, 17, 4);       /* two counters */
    PUT(out, 64, 2, 0x1000, 0x1100);                 /* call chain */
    PUT(out, 32, 4, 0);                              /* raw */
    PUT(out, 64, 1, 31, 0xa, 0xb, branch_flags, 77); /* one branch, with index and counter */
    PUT(out, 64, REGISTERS_ABI_64 | REGISTERS_ABI_SIMD, 21, 22, 1, 2, 1, 1, 0, 0, 0);
    PUT(out, 64, 16, 0, 0, 8);                         /* a stack copy, half filled */
    PUT(out, 64, 3ULL << 48 | 2ULL << 32 | 1, 41, 42); /* weights, data source, transaction */
    PUT(out, 64, REGISTERS_ABI_32, 23);
    PUT(out, 64, 43, 44, 45, 46, 8, 0); /* physical address, cgroup, page sizes, AUX */
}

static void check_fields(const struct sample *sample)
{
    const struct sample_details *details = sample->details;
    struct branch_info branch = branch_entry_info(sample->branches);
    const uint64_t pairs[][2] = {
        {sample->cpu_mode, CPU_MODE_USER},
        {sample->ip, 0x1000},
        {sample->origin.tid, 11},
        {sample->origin.time, 99},
        {sample->origin.cpu, 3},
        {sample->period, 50},
        {details->time_enabled, 600},
        {details->counters[1].value, 62},
        {details->counters[1].lost, 4},
        {sample->callchain.items[1], 0x1100},
        {sample->branches->to, 0xb},
        {branch.mispredicted, 1},
        {branch.cycles, 5},
        {branch.type, 3},
        {details->branch_counters[0], 77},
        {details->user_registers.values[1], 22},
        {details->user_stack.size, 8},
        {details->weight, 1},
        {details->weight3, 3},
        {details->transaction, 42},
        {details->interrupt_registers.values[0], 23},
        {details->code_page_size, 46},
        {details->aux.size, 8},
    };
    for (size_t i = 0; i < ARRAY_COUNT(pairs); i++)
        assert_int_equal(pairs[i][0], pairs[i][1]);
}

static void every_field_reads_in_either_order_and_alignment(void **state)
{
    CLEANUP(sample_scratch_freep) struct sample_scratch *scratch = NEW(struct sample_scratch);
    for (size_t variant = 0; variant < 4; variant++) {
        size_t misalignment = variant / 2;
        bool is_big_endian = variant % 2, swap = is_big_endian != HOST_IS_BIG_ENDIAN;
        CLEANUP(buffer_release) struct buffer stored = {0};
        buffer_repeat(&stored, 0, misalignment);
        build_sample(&stored, is_big_endian);
        struct span bytes = {(uint8_t *)stored.data + misalignment, stored.size - misalignment};
        struct sample sample;
        assert_true(sample_parse(&every_field, bytes, swap, scratch, &sample));
        check_fields(&sample);
        while (--bytes.size >= RECORD_HEADER_SIZE)
            assert_false(sample_parse(&every_field, bytes, swap, scratch, &sample));
    }
}

TEST_MAIN(TEST(every_field_reads_in_either_order_and_alignment))
