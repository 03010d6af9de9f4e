#include "perfdata/header.h"
#include "support/test.h"

static void a_big_endian_attr_reads_and_writes_back(void **state)
{
    uint8_t stored[200] = {[3] = PERF_TYPE_SOFTWARE, [7] = sizeof stored, [15] = 9, [109] = 127};
    stored[40] = 0x80; /* disabled, the first flag */
    stored[41] = 0x01; /* the high bit of precise_ip */
    stored[42] = 0x20; /* sample_id_all */
    struct cursor cursor = cursor_over((struct span){stored, sizeof stored}, !HOST_IS_BIG_ENDIAN);
    struct event_attr attr = attr_read(&cursor);
    assert_false(cursor.failed);
    assert_int_equal(cursor_remaining(&cursor), 0);
    assert_int_equal(attr.type, PERF_TYPE_SOFTWARE);
    assert_int_equal(attr.config, 9);
    assert_int_equal(attr.sample_max_stack, 127);
    assert_true(attr.disabled && attr.sample_id_all && !attr.inherit);
    assert_int_equal(attr.precise_ip, 2);

    CLEANUP(buffer_release) struct buffer written = {0};
    attr_write(&written, &attr, !HOST_IS_BIG_ENDIAN);
    assert_int_equal(written.size, sizeof stored);
    assert_memory_equal(written.data, stored, sizeof stored);
}

TEST_MAIN(TEST(a_big_endian_attr_reads_and_writes_back))
