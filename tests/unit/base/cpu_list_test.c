#include "base/cpu_list.h"
#include "support/test.h"

static void sorts_and_joins_ranges(void **state)
{
    AUTO_VECTOR cpu_list cpus = {0};
    CLEANUP(buffer_release) struct buffer text = {0};
    assert_ok(cpu_list_parse(&cpus, "8,2-4,0,3,5\n"));
    cpu_list_format(&cpus, &text);
    assert_string_equal(buffer_string(&text), "0,2-5,8");
    assert_true(cpu_list_contains(&cpus, 8));
    assert_false(cpu_list_contains(&cpus, 1));
}

static void refuses_other_text(void **state)
{
    static const char *const texts[] = {"a", "3-1", "-1", "1-", "1-2-3", "0-99999999"};
    AUTO_VECTOR cpu_list cpus = {0};
    for (size_t i = 0; i < ARRAY_COUNT(texts); i++)
        assert_fails_with(cpu_list_parse(&cpus, texts[i]), "not a list of CPUs");
}

TEST_MAIN(TEST(sorts_and_joins_ranges), TEST(refuses_other_text))
