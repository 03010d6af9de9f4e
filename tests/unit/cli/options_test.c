#include "cli/options.h"
#include "support/test.h"

struct values {
    bool children;
    unsigned count;
    const char *graph, *level;
};

#define OPTIONS_OF struct values
static const struct option_spec table[] = {
    OPT_FLAG(0, "children", children, ""),
    OPT_UNSIGNED('c', "count", count, "N", ""),
    OPT_TEXT('g', "call-graph", graph, "KIND", "", .default_value = "graph"),
    OPT_TEXT('z', NULL, level, "N", "", .default_value = "1", .value_is_attached = true),
    {0},
};

#define PARSE(values, result, ...) \
    options_parse(table, values, ARRAY_COUNT(((char *[]){"report", __VA_ARGS__})), \
                  (char *[]){"report", __VA_ARGS__, NULL}, false, result)

static void optional_values_follow_perfs_rules(void **state)
{
    struct values values = {.children = true};
    struct options_result result;
    assert_ok(PARSE(&values, &result, "-g", "none", "-z", "word", "--no-children", "-c0x10"));
    assert_string_equal(values.graph, "none");
    assert_string_equal(values.level, "1");
    assert_false(values.children);
    assert_int_equal(values.count, 16);
    assert_int_equal(result.operands.count, 1);
    assert_string_equal(result.operands.items[0], "word");

    assert_ok(PARSE(&values, &result, "-g", "-z5"));
    assert_string_equal(values.graph, "graph");
    assert_string_equal(values.level, "5");
}

static void mistakes_name_the_option(void **state)
{
    struct values values = {0};
    struct options_result result;
    assert_fails_with(PARSE(&values, &result, "--gtk"), "does not support the option --gtk");
    assert_fails_with(PARSE(&values, &result, "-Y"), "does not support the option -Y");
    assert_fails_with(PARSE(&values, &result, "-c"), "--count: needs a value");
    assert_fails_with(PARSE(&values, &result, "-c", "-1"), "--count: '-1' is not a whole number");
    assert_fails_with(PARSE(&values, &result, "--children=1"), "--children: takes no value");
}

TEST_MAIN(TEST(optional_values_follow_perfs_rules), TEST(mistakes_name_the_option))
