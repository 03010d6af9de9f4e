#include "object/jitdump.h"

#include "base/buffer.h"
#include "support/test.h"

struct log {
    struct buffer bytes;
    bool big_endian;
};

static void put(struct log *log, unsigned size, uint64_t value)
{
    for (unsigned i = 0; i < size; i++)
        buffer_char(&log->bytes, (char)(value >> 8 * (log->big_endian ? size - 1 - i : i)));
}

static void put_all(struct log *log, unsigned size, const uint64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        put(log, size, values[i]);
}

#define PUT(log, size, ...) \
    put_all(log, size, (uint64_t[]){__VA_ARGS__}, ARRAY_COUNT(((uint64_t[]){__VA_ARGS__})))

/* Two lines, their 8 bytes of code at 0x1000, and a move of that code to 0x2000. */
static struct span write_log(struct log *log, uint32_t signature, uint64_t line_bias)
{
    PUT(log, 4, 0x4A695444, 1, 40, 62, signature, 7, 0, 0, 0, 0);
    PUT(log, 4, 2, 16 + 16 + 21 + 18);
    PUT(log, 8, 10, 0x1000, 2, 0x1000 + line_bias);
    PUT(log, 4, 5, 0);
    buffer_append(&log->bytes, "a.js", 5);
    PUT(log, 8, 0x1004 + line_bias);
    PUT(log, 4, 6, 0);
    buffer_append(&log->bytes, "\xff", 2);
    PUT(log, 4, 0, 16 + 40 + 2 + 8);
    PUT(log, 8, 11, 0, 0x1000, 0x1000, 8, 99);
    buffer_append(&log->bytes, "f\0codecode", 10);
    PUT(log, 4, 1, 16 + 48);
    PUT(log, 8, 12, 0, 0x2000, 0x1000, 0x2000, 8, 99);
    return (struct span){(const uint8_t *)log->bytes.data, log->bytes.size};
}

static void reads_code_lines_and_moves(void **state)
{
    for (int variant = 0; variant < 4; variant++) {
        struct log log = {.big_endian = variant & 1};
        CLEANUP(jitdump_release) struct jitdump dump = {0};
        bool is_v8 = variant & 2;
        assert_ok(jitdump_parse(write_log(&log, is_v8 ? 0xdeadbeef : 0, is_v8 ? 64 : 0), &dump));
        assert_int_equal(dump.placements.count, 2);
        assert_int_equal(dump.placements.items[1].address, 0x2000);
        assert_int_equal(dump.placements.items[1].time, 12);
        const struct jit_code *code = &dump.codes.items[dump.placements.items[1].code];
        assert_memory_equal(code->bytes.data, "codecode", 8);
        assert_int_equal(jitdump_find_line(&dump, code->offset + 3)->line, 5);
        assert_int_equal(jitdump_find_line(&dump, code->offset + 4)->line, 6);
        assert_string_equal(jitdump_find_line(&dump, code->offset + 4)->file, "a.js");
        assert_null(jitdump_find_code(&dump, code->offset + 8));
        buffer_release(&log.bytes);
    }
}

static void damage_never_leads_outside_the_file(void **state)
{
    struct log log = {0};
    struct span whole = write_log(&log, 0, 0);
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        size_t size = 1 + test_random(&seed) % whole.size;
        AUTO_FREE uint8_t *bytes = memory_copy(whole.data, size);
        bytes[test_random(&seed) % size] = (uint8_t)test_random(&seed);
        CLEANUP(jitdump_release) struct jitdump dump = {0};
        error_free(jitdump_parse((struct span){bytes, size}, &dump));
        VECTOR_FOR_EACH (code, &dump.codes)
            assert_true(code->offset + code->bytes.size <= size);
    }
    buffer_release(&log.bytes);
}

TEST_MAIN(TEST(reads_code_lines_and_moves), TEST(damage_never_leads_outside_the_file))
