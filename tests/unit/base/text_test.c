#include <inttypes.h>

#include "base/json.h"
#include "base/text.h"
#include "support/test.h"

static void numbers_are_spelt_as_printf_does(void **state)
{
    uint64_t seed = 3;
    for (int step = 0; step < 5000; step++) {
        uint64_t value = test_random(&seed) >> step % 64;
        int width = step % 51 - 25;
        CLEANUP(buffer_release) struct buffer text = {0};
        buffer_unsigned(&text, value, width);
        buffer_signed(&text, (int64_t)-value, width);
        buffer_hex(&text, value, width);
        buffer_zero_padded(&text, value, (unsigned)abs(width));
        AUTO_FREE char *expected =
            text_format("%*" PRIu64 "%*" PRId64 "%*" PRIx64 "%0*" PRIu64, width, value, width,
                        (int64_t)-value, width, value, abs(width), value);
        assert_string_equal(buffer_string(&text), expected);
    }
}

static void control_characters_and_bad_utf8_are_escaped(void **state)
{
    CLEANUP(arena_release) struct arena arena = {0};
    assert_string_equal(text_printable(&arena, "größe 語 🐦"), "größe 語 🐦");
    assert_string_equal(text_printable(&arena, "a\033[2J\n\x7f"), "a\\x1b[2J\\x0a\\x7f");
    assert_string_equal(text_printable(&arena, "\xc2\x9b"), "\\xc2\\x9b");
    assert_string_equal(text_printable(&arena, "\xc0\xaf\xe8\xaa"), "\\xc0\\xaf\\xe8\\xaa");
}

static void assert_lines(const char *saved, const char *expected)
{
    struct text_lines lines = text_lines_of((struct span){(const uint8_t *)saved, strlen(saved)});
    CLEANUP(buffer_release) struct buffer joined = {0};
    for (struct span line; text_next_line(&lines, &line);)
        buffer_format(&joined, "[%.*s]", (int)line.size, (const char *)line.data);
    assert_string_equal(buffer_string(&joined), expected);
}

static void lines_read_alike_however_they_were_saved(void **state)
{
    assert_lines("\xef\xbb\xbfone\r\n\ntwo", "[one][][two]");
    assert_lines("one\r\rtwo\r", "[one][][two]");
    assert_lines("a stray\r one\ntwo\n", "[a stray\r one][two]");
}

static void json_strings_cannot_end_a_script_element(void **state)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    struct json json = {&text};
    json_begin_array(&json, NULL);
    json_string(&json, NULL, "</script>\"\\\n\xff<T>");
    json_string(&json, NULL, NULL);
    json_end_array(&json);
    assert_string_equal(buffer_string(&text),
                        "[\"\\u003c/script>\\\"\\\\\\u000a\\u00ff<T>\",null]");
}

TEST_MAIN(TEST(numbers_are_spelt_as_printf_does), TEST(control_characters_and_bad_utf8_are_escaped),
          TEST(lines_read_alike_however_they_were_saved),
          TEST(json_strings_cannot_end_a_script_element))
