#include "sample/branch_filter.h"
#include "support/test.h"

static uint64_t parsed(const char *text)
{
    uint64_t filter = 0;
    assert_ok(branch_filter_parse(text, &filter));
    return filter;
}

static void names_have_the_kernels_bits(void **state)
{
    static const char *const by_bit[] = {
        "u",        "k",         "hv",        "any",      "any_call", "any_ret", "ind_call",
        "abort_tx", "in_tx",     "no_tx",     "cond",     "stack",    "ind_jmp", "call",
        "no_flags", "no_cycles", "save_type", "hw_index", "priv",     "counter",
    };
    for (unsigned bit = 0; bit < ARRAY_COUNT(by_bit); bit++)
        assert_int_equal(parsed(by_bit[bit]) | PERF_SAMPLE_BRANCH_ANY,
                         1U << bit | PERF_SAMPLE_BRANCH_ANY);
}

static void any_is_implied_only_without_a_type(void **state)
{
    assert_int_equal(parsed("u,save_type"), parsed("any,u,save_type"));
    assert_int_equal(parsed("IND_JMP, u"), PERF_SAMPLE_BRANCH_IND_JUMP | PERF_SAMPLE_BRANCH_USER);
}

static void mistakes_are_refused(void **state)
{
    uint64_t filter;
    assert_fails_with(branch_filter_parse("any,jump", &filter), "'jump' is unknown");
    assert_fails_with(branch_filter_parse(",", &filter), "is empty");
    assert_fails_with(branch_filter_parse_for_analysis("priv", &filter), "only while recording");
}

static void transactions_are_told_apart(void **state)
{
    struct branch_info inside = {.in_transaction = true}, aborted = {.aborted = true};
    assert_true(branch_filter_accepts(parsed("in_tx"), BRANCH_JUMP, inside, CPU_MODE_USER));
    assert_false(branch_filter_accepts(parsed("no_tx"), BRANCH_JUMP, inside, CPU_MODE_USER));
    assert_true(branch_filter_accepts(parsed("abort_tx"), BRANCH_NONE, aborted, CPU_MODE_USER));
    assert_false(branch_filter_accepts(parsed("abort_tx"), BRANCH_JUMP, inside, CPU_MODE_USER));
}

static void a_deferred_filter_travels_in_the_attribute(void **state)
{
    struct event_attr attr = {.branch_sample_type = parsed("ind_jmp,u")};
    assert_int_equal(branch_filter_deferred(&attr), 0);
    assert_true(branch_filter_defer(&attr));
    assert_int_equal(attr.branch_sample_type, parsed("any,u"));
    assert_int_equal(branch_filter_deferred(&attr), parsed("ind_jmp"));
    assert_false(branch_filter_defer(&attr));
    assert_false(branch_filter_defer(&(struct event_attr){.branch_sample_type = parsed("stack")}));
}

TEST_MAIN(TEST(names_have_the_kernels_bits), TEST(any_is_implied_only_without_a_type),
          TEST(mistakes_are_refused), TEST(transactions_are_told_apart),
          TEST(a_deferred_filter_travels_in_the_attribute))
