#include "base/percent.h"
#include "base/text.h"
#include "support/test.h"

/* Small wholes make many exact halves, which is where rounding can go wrong. */
static void agrees_with_printf(void **state)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 50000; i++) {
        uint64_t whole = i % 2 ? 40000 : test_random(&seed) >> 20;
        double percent = percent_of(test_random(&seed) % (whole + 1), whole);
        AUTO_FREE char *expected = text_format("%6.2f%%", percent);
        text.size = 0;
        percent_format(&text, percent, 7);
        assert_string_equal(buffer_string(&text), expected);
    }
}

TEST_MAIN(TEST(agrees_with_printf))
