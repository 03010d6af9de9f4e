#include <inttypes.h>
#include <stdio.h>

#include "output/script/quick_text.h"
#include "support/test.h"

static void hexadecimal_agrees_with_printf(void **state)
{
    uint64_t seed = 3;
    for (unsigned i = 0; i < 5000; i++) {
        uint64_t value = i < 20 ? i : test_random(&seed) >> i % 64;
        char ours[ADDRESS_DIGITS + 1] = "", expected[ADDRESS_DIGITS + 1];
        put_address(ours, value);
        snprintf(expected, sizeof expected, "%16" PRIx64, value);
        assert_string_equal(ours, expected);
        *put_hex(ours, value) = '\0';
        snprintf(expected, sizeof expected, "%" PRIx64, value);
        assert_string_equal(ours, expected);
    }
}

TEST_MAIN(TEST(hexadecimal_agrees_with_printf))
