#include "object/symbol_table.h"

#include "base/buffer.h"
#include "base/number.h"
#include "base/text.h"
#include "object/demangle.h"
#include "support/test.h"

#define AUTO_TABLE CLEANUP(symbol_table_release) struct symbol_table

static const char *name_at(struct symbol_table *table, uint64_t offset)
{
    const struct symbol *symbol = symbol_table_find(table, offset);
    return symbol ? symbol_name(symbol) : "none";
}

static void finds_the_innermost_symbol_as_a_scan_does(void **state)
{
    enum { COUNT = 40, SPAN = 600 };
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        uint32_t sizes[SPAN] = {0};
        uint64_t base = round % 2 ? test_random(&seed) / 2 : 0;
        AUTO_TABLE table = {0};
        for (int i = 0; i < COUNT; i++) {
            uint64_t start = test_random(&seed) % SPAN;
            uint32_t size = 1 + test_random(&seed) % 40;
            sizes[start] = MAX(sizes[start], size);
            vector_push(&table.entries, (struct symbol_entry){base + start, {"f"}, size});
        }
        if (round % 3 == 0)
            vector_push(&table.entries, (struct symbol_entry){UINT64_MAX - 1, {"far"}, 9});
        symbol_table_finish(&table);
        for (int offset = 0; offset < SPAN; offset++) {
            int start = offset;
            while (start >= 0 && start + (int)sizes[start] <= offset)
                start--;
            const struct symbol *found = symbol_table_find(&table, base + (uint64_t)offset);
            assert_int_equal(found ? (int)(found->start - base) : -1, start);
        }
    }
}

static void chooses_among_aliases(void **state)
{
    const struct symbol_entry entries[] = {
        {0x10, {"weak_and_long"}, 8, .binding = BINDING_WEAK},
        {0x10, {"__global"}, 8, .binding = BINDING_GLOBAL},
        {0x20, {"__many_underscores"}, 8},
        {0x20, {"a"}, 8},
        {0x20, {"abc"}, 8},
        {0x30, {"label"}, 8, .binding = BINDING_GLOBAL, .is_label = true},
        {0x30, {"function"}, 8},
        {0x40, {"first"}, 99, .is_open_ended = true},
        {0x40, {"last"}, 99, .is_open_ended = true},
        {0x50, {"_Z1fi"}, 8, .form = SYMBOL_STUB},
        {0x60, {.target = 0x20}, 8, .form = SYMBOL_INDIRECT_STUB},
        {0x70, {.target = 0x70}, 8, .form = SYMBOL_INDIRECT_STUB},
        {0x80, {"\033[2J"}, 8},
    };
    AUTO_TABLE table = {.demangles = true};
    for (size_t i = 0; i < ARRAY_COUNT(entries); i++)
        vector_push(&table.entries, entries[i]);
    symbol_table_finish(&table);
    assert_string_equal(name_at(&table, 0x10), "__global");
    assert_string_equal(name_at(&table, 0x27), "abc");
    assert_string_equal(name_at(&table, 0x28), "none");
    assert_string_equal(name_at(&table, 0x30), "function");
    assert_string_equal(name_at(&table, 0x4f), "last");
    assert_string_equal(name_at(&table, 0x50), "f(int)@plt");
    assert_string_equal(name_at(&table, 0x58), "none");
    assert_string_equal(name_at(&table, 0x60), "abc@plt");
    assert_string_equal(name_at(&table, 0x70), "offset_0x70@plt");
    assert_string_equal(name_at(&table, 0x80), "\\x1b[2J");
}

static void demangles_each_language(void **state)
{
    static const char *const cases[][2] = {
        {"_ZNK3foo3barEPKc", "foo::bar(char const*) const"},
        {"_Z1fv@@VERSION_1", "f()"},
        {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
        {"_RNvCs1234_7mycrate3foo", "mycrate::foo"},
        {"camlStdlib__List__map_$2b_12", "Stdlib.List.map_+_12"},
        {"_Zoo", "operator||"},
        {"_Z9", "unchanged"},
        {"main", "unchanged"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        AUTO_FREE char *name = demangle(cases[i][0]);
        assert_string_equal(name ? name : "unchanged", cases[i][1]);
    }
}

static void leaves_a_name_that_would_explode(void **state)
{
    /* Each parameter is a pair of the one before. */
    CLEANUP(buffer_release) struct buffer name = {0};
    buffer_text(&name, "_Z1f1pIiiE");
    for (const char *digit = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXY"; *digit; digit++)
        buffer_format(&name, "S_IS%c_S%c_E", *digit, *digit);
    assert_null(demangle(buffer_string(&name)));
    name.size = strlen("_Z1f1pIiiES_IS0_S0_E");
    AUTO_FREE char *start = demangle(buffer_string(&name));
    assert_string_equal(start, "f(p<int, int>, p<p<int, int>, p<int, int> >)");
}

TEST_MAIN(TEST(finds_the_innermost_symbol_as_a_scan_does), TEST(chooses_among_aliases),
          TEST(demangles_each_language), TEST(leaves_a_name_that_would_explode))
