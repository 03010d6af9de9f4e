#include "base/spelling.h"
#include "support/test.h"

static void assert_suggests(const char *typed, const char *expected)
{
    static const char *const names[] = {"memset", "memcpy", "__memcpy_avx", "main", "memcpy"};
    struct spelling spelling = {typed};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++)
        spelling_offer(&spelling, names[i]);
    CLEANUP(buffer_release) struct buffer text = {0};
    spelling_suggest(&spelling, &text);
    assert_string_equal(buffer_string(&text), expected);
}

static void the_nearest_come_first_and_once(void **state)
{
    assert_suggests("MemCp", "; did you mean memcpy or __memcpy_avx?");
    assert_suggests("mian", "; did you mean main?");
    assert_suggests("printf", "");
}

TEST_MAIN(TEST(the_nearest_come_first_and_once))
