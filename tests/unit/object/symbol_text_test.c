#include "object/symbol_text.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/text.h"
#include "support/test.h"

#define AUTO_KALLSYMS CLEANUP(kallsyms_release) struct kallsyms

static struct span span_of(const char *text)
{
    return (struct span){(const uint8_t *)text, strlen(text)};
}

static void assert_entries(const symbol_entries *entries, const char *expected)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    VECTOR_FOR_EACH (entry, entries)
        buffer_format(&text, "%" PRIx64 "=%.*s;", entry->start, entry->name_length, entry->name);
    assert_string_equal(buffer_string(&text), expected);
}

static void kallsyms_reads_the_same_however_it_was_saved(void **state)
{
    static const char *const spellings[] = {
        "ffffffff8100abc0 T _text\nffffffff8100abd0 t f\nffffffffc0000000 t g\t[m]\n",
        "\xef\xbb\xbf"
        "FFFFFFFF8100ABC0 T _text\r\n\r\nffffffffC0000000  t  g  [m] \r\n 0xffffffff8100abd0\tt f",
    };
    for (size_t i = 0; i < ARRAY_COUNT(spellings); i++) {
        AUTO_KALLSYMS list = {0};
        kallsyms_parse(span_of(spellings[i]), "_text", &list);
        assert_entries(&list.core, "ffffffff8100abc0=_text;ffffffff8100abd0=f;");
        assert_entries(&kallsyms_find_module(&list, "[m]")->entries, "ffffffffc0000000=g;");
        assert_int_equal(list.reference_address, 0xffffffff8100abc0);
    }
}

static void kallsyms_skips_what_names_nothing(void **state)
{
    AUTO_KALLSYMS list = {0};
    kallsyms_parse(span_of("0000000000000000 T hidden\n10 A absolute\n20 t $x\n30 t .L1\n40 t\n"
                           "50\n60 t [m]\n11111111111111111 t too_long\nc0000000 W kept\n"),
                   "", &list);
    assert_entries(&list.core, "c0000000=kept;");
}

static void every_byte_of_an_address_is_checked(void **state)
{
    for (int byte = 1; byte < 256; byte++) {
        char line[] = "123456789abcdef0 T f";
        line[1 + byte % 14] = (char)byte;
        if (strchr(" \t\n", byte))
            continue;
        AUTO_KALLSYMS list = {0};
        kallsyms_parse(span_of(line), "f", &list);
        bool is_digit = strchr("0123456789abcdefABCDEF", byte);
        assert_int_equal(list.reference_address, is_digit ? strtoull(line, NULL, 16) : 0);
    }
}

static void later_jit_code_replaces_earlier(void **state)
{
    AUTO_VECTOR symbol_entries entries = {0};
    jit_map_parse(span_of("110 8 old inner\n200 8 old\n100 40 new outer\n200 4 new\n300 0 empty\n"
                          "120 8 newest\nnonsense\n"),
                  &entries);
    assert_entries(&entries, "100=new outer;120=newest;200=new;");
}

TEST_MAIN(TEST(kallsyms_reads_the_same_however_it_was_saved),
          TEST(kallsyms_skips_what_names_nothing), TEST(every_byte_of_an_address_is_checked),
          TEST(later_jit_code_replaces_earlier))
