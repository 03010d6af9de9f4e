#include <event-parse.h>

#include "base/text.h"
#include "support/test.h"
#include "tracepoint/formats.h"

enum { EVENT_ID = 7, DATA_SIZE = 72, NAME_AT = 32, DYNAMIC_WORD_AT = 40, DYNAMIC_AT = 64 };

static const char fields[] =
    "name: probe\nID: 7\nformat:\n"
    "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
    "\tfield:u8 tiny;\toffset:2;\tsize:1;\tsigned:0;\n"
    "\tfield:int number;\toffset:4;\tsize:4;\tsigned:1;\n"
    "\tfield:u64 wide;\toffset:8;\tsize:8;\tsigned:0;\n"
    "\tfield:u32 items[4];\toffset:16;\tsize:16;\tsigned:0;\n"
    "\tfield:char name[8];\toffset:32;\tsize:8;\tsigned:0;\n"
    "\tfield:__data_loc char[] path;\toffset:40;\tsize:4;\tsigned:0;\n"
    "\tfield:const char * text;\toffset:48;\tsize:8;\tsigned:0;\n\n";

static void put_number(struct buffer *out, uint64_t value, size_t size, bool is_big_endian)
{
    for (size_t i = 0; i < size; i++)
        buffer_char(out, (char)(value >> 8 * (is_big_endian ? size - 1 - i : i)));
}

static void put_file(struct buffer *out, const char *text, size_t size_bytes, bool is_big_endian)
{
    put_number(out, strlen(text), size_bytes, is_big_endian);
    buffer_text(out, text);
}

static struct buffer make_tracing_data(const char *print_format, bool is_big_endian)
{
    CLEANUP(buffer_release) struct buffer format = {0};
    struct buffer out = {0};
    buffer_format(&format, "%sprint fmt: %s\n", fields, print_format);
    buffer_format(&out, "\027\010\104tracing0.6");
    buffer_append(&out, (uint8_t[]){0, is_big_endian, 8}, 3);
    put_number(&out, 4096, 4, is_big_endian);
    buffer_append(&out, "header_page", sizeof "header_page");
    put_file(&out, "", 8, is_big_endian);
    buffer_append(&out, "header_event", sizeof "header_event");
    put_file(&out, "", 8, is_big_endian);
    put_number(&out, 0, 4, is_big_endian);
    put_number(&out, 1, 4, is_big_endian);
    buffer_append(&out, "test", sizeof "test");
    put_number(&out, 1, 4, is_big_endian);
    put_file(&out, buffer_string(&format), 8, is_big_endian);
    put_file(&out, "", 4, is_big_endian);
    put_file(&out, "0x1000 : \"a constant\"\n", 4, is_big_endian);
    return out;
}

static struct span span_of(const struct buffer *buffer)
{
    return (struct span){(const uint8_t *)buffer->data, buffer->size};
}

static struct tracepoints *open_format(const char *print_format, bool is_big_endian)
{
    CLEANUP(buffer_release) struct buffer data = make_tracing_data(print_format, is_big_endian);
    struct tracepoints *tracepoints;
    assert_ok(tracepoints_open(span_of(&data), &tracepoints));
    return tracepoints;
}

static struct buffer make_data(uint64_t value, bool is_big_endian)
{
    struct buffer out = {0};
    put_number(&out, EVENT_ID, 2, is_big_endian);
    put_number(&out, value * 0x101, 2, is_big_endian);
    put_number(&out, value, 4, is_big_endian);
    put_number(&out, value, 8, is_big_endian);
    for (uint64_t i = 0; i < 4; i++)
        put_number(&out, value + i, 4, is_big_endian);
    buffer_append(&out, "eight888", 8);
    put_number(&out, 5 << 16 | DYNAMIC_AT, 4, is_big_endian);
    put_number(&out, 0, 4, is_big_endian);
    put_number(&out, 0x1000 + (value & 1), 8, is_big_endian);
    put_number(&out, 0, 8, is_big_endian);
    buffer_append(&out, "/tmp\0\0\0", 8);
    assert_int_equal(out.size, DATA_SIZE);
    return out;
}

static struct tep_handle *open_in_library(const char *print_format, bool is_big_endian)
{
    AUTO_FREE char *format = text_format("%sprint fmt: %s\n", fields, print_format);
    struct tep_handle *library = tep_alloc();
    tep_set_file_bigendian(library, is_big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_local_bigendian(library, HOST_IS_BIG_ENDIAN ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
    tep_set_long_size(library, 8);
    tep_register_print_string(library, "\"a constant\"", 0x1000);
    assert_int_equal(tep_parse_event(library, format, strlen(format), "test"), 0);
    return library;
}

static void assert_agrees_with_library(const char *print_format, bool is_big_endian)
{
    CLEANUP(tracepoints_freep) struct tracepoints *all = open_format(print_format, is_big_endian);
    const struct tracepoint *tracepoint = tracepoints_find(all, EVENT_ID);
    if (!tracepoint->pieces)
        fail_msg("not compiled: %s", print_format);
    struct tep_handle *library = open_in_library(print_format, is_big_endian);
    uint64_t seed = 5;
    for (unsigned i = 0; i < 200; i++) {
        uint64_t value = i < 8 ? i : test_random(&seed) >> i % 64;
        CLEANUP(buffer_release) struct buffer data = make_data(value, is_big_endian);
        CLEANUP(buffer_release) struct buffer ours = {0};
        CLEANUP(trace_seq_destroy) struct trace_seq theirs;
        trace_seq_init(&theirs);
        tracepoint_print(tracepoint, span_of(&data), NULL, &ours);
        tep_print_event(library, &theirs,
                        &(struct tep_record){.data = data.data, .size = DATA_SIZE}, "%s",
                        TEP_PRINT_INFO);
        trace_seq_terminate(&theirs);
        assert_string_equal(buffer_string(&ours), theirs.buffer);
    }
    tep_free(library);
}

static void compiled_formats_agree_with_the_library(void **state)
{
    static const char *const formats[] = {
        "\"%d %u %x %X %o 100%%\", REC->number, REC->number, REC->number, REC->number, REC->number",
        "\"[%5d|%-5d|%05d|%.4u]\", REC->number, REC->number, REC->number, REC->tiny",
        "\"%#x %#010llx %#o %hd %hhd\", REC->tiny, REC->wide, REC->tiny, REC->wide, REC->wide",
        "\"%ld %llu %Lx %zu\", REC->wide, REC->wide, REC->wide, REC->wide",
        "\"%s|%12s|%-6s|%.3s\", REC->name, REC->name, __get_str(path), REC->name",
        "\"%p %ps %pS\", REC->wide, REC->wide, REC->wide",
        "\"%u %u %d\", REC->items[0], REC->items[3], __get_dynamic_array_len(path)",
        "\"%llu %llu\", (REC->wide >> 3 | 1) * 5 + ~REC->tiny, (u16)REC->wide / 3 - !REC->tiny",
        "\"%s%d\", (REC->tiny > 3 && REC->tiny != 9) ? \"big\" : REC->name, REC->tiny ? 65 : 66",
        "\"%s\", __print_flags(REC->tiny, \"|\", { 1, \"A\" }, { 1 << 1, \"B\" }, { 0xc, \"CD\" })",
        "\"%s %s\", __print_hex(REC->name, 3), __print_hex_str(__get_dynamic_array(path), 4)",
        "\"%pI4 %pi4 %pI6 %pI6c\", REC->number, REC->number, REC->items, REC->items",
        "\"%pU %pUL %*d %.*s\", REC->items, REC->items, 7, REC->tiny, REC->tiny, REC->name",
        "\"%s\\tend\", __print_symbolic(REC->tiny, { 0, \"zero\" }, { 5, \"five\" })",
    };
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++) {
        assert_agrees_with_library(formats[i], false);
        assert_agrees_with_library(formats[i], true);
    }
    /* The library reads this pointer in the host's byte order. */
    assert_agrees_with_library("\"%s\", REC->text", HOST_IS_BIG_ENDIAN);
}

static void assert_prints(const char *print_format, const struct buffer *data, const char *expected)
{
    CLEANUP(tracepoints_freep) struct tracepoints *all = open_format(print_format, false);
    CLEANUP(buffer_release) struct buffer text = {0};
    tracepoint_print(tracepoints_find(all, EVENT_ID), span_of(data), NULL, &text);
    assert_string_equal(buffer_string(&text), expected);
}

/* Older libraries lack %c, and spell arrays in another way. */
static void prints_characters_and_arrays(void **state)
{
    CLEANUP(buffer_release) struct buffer data = make_data('A', false);
    assert_prints("\"%c %s\", REC->tiny, __print_array(REC->items, 2, 4)", &data, "A {0x41,0x42}");
}

static void prints_what_pointers_point_to(void **state)
{
    CLEANUP(buffer_release) struct buffer data = make_data(0x50000002, false);
    assert_prints("\"%pISpc %pMR\", REC->items, REC->name", &data, "3.0.0.80:80 38:74:68:67:69:65");
    assert_prints("\"%*phC %*pbl %36pb\", 2, REC->name, 31, &REC->wide, REC->items", &data,
                  "65:69 1,28,30 3,50000002");
}

static void reads_c(void **state)
{
    CLEANUP(buffer_release) struct buffer data = make_data(6, false);
    assert_prints("\"%d \" \"%d\", 1 + (REC)->tiny * 2 - 3 - 4, 1 | 2 << 1 == 4", &data, "6 1");
    assert_prints("\"%u %c\", (u8)-1 + sizeof(u64) + sizeof(REC->items), 0 ? 1 : 1 ? 'y' : 'n'",
                  &data, "279 y");
}

static void shows_the_fields_of_a_format_that_it_cannot_read(void **state)
{
    CLEANUP(buffer_release) struct buffer data = make_data(1, false);
    CLEANUP(buffer_release) struct buffer deep = {0};
    buffer_text(&deep, "\"%d\", ");
    buffer_repeat(&deep, '(', 40000);
    const char *formats[] = {
        "\"%d\"", "\"%d\", REC->absent", "\"%d\", f(1)", "\"%q\", 1", "\"%d\", 1 1",
        "\"",     buffer_string(&deep)};
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++)
        assert_prints(
            formats[i], &data,
            "[FAILED TO PARSE] tiny=1 number=1 wide=1 items=ARRAY[01, 00, 00, 00, 02, 00, "
            "00, 00, 03, 00, 00, 00, 04, 00, 00, 00] name=eight888 path=/tmp text=0x1001");
}

static void stays_within_the_data(void **state)
{
    CLEANUP(buffer_release) struct buffer data = make_data(1 << 20, false);
    assert_prints("\"%u %u\", REC->items[REC->number], 5 / REC->tiny", &data, "0 0");
    assert_prints("\"%s\", __print_hex(__get_dynamic_array(path), REC->number)", &data,
                  "2f 74 6d 70 00");
    data.data[DYNAMIC_WORD_AT + 1] = 0x7f;
    assert_prints("\"<%s>\", __get_str(path)", &data, "<>");
    data.size = NAME_AT;
    assert_prints("\"%s\", REC->name", &data, "[data is shorter than its format]");
}

static void escapes_control_characters(void **state)
{
    CLEANUP(buffer_release) struct buffer data = make_data(0, false);
    memcpy(data.data + NAME_AT, "a\033[m\tb", sizeof "a\033[m\tb");
    assert_prints("\"%s\", REC->name", &data, "a\\x1b[m\tb");
}

static void prints_single_fields(void **state)
{
    CLEANUP(tracepoints_freep) struct tracepoints *all = open_format("\"\"", false);
    CLEANUP(buffer_release) struct buffer data = make_data((uint64_t)-4, false);
    CLEANUP(buffer_release) struct buffer text = {0};
    const struct tracepoint *tracepoint = tracepoints_find(all, EVENT_ID);
    assert_null(tracepoints_find(all, EVENT_ID + 1));
    assert_int_equal(tracepoint_field_count(tracepoint), 7);
    assert_string_equal(tracepoint_field_name(tracepoint, 1), "number");
    tracepoint_print_field(tracepoint, 1, span_of(&data), &text);
    assert_string_equal(buffer_string(&text), "-4");
}

static void refuses_every_truncation(void **state)
{
    CLEANUP(buffer_release) struct buffer data = make_tracing_data("\"%d\", REC->number", false);
    struct tracepoints *tracepoints;
    while (data.size--)
        assert_fails_with(tracepoints_open(span_of(&data), &tracepoints), "damaged");
}

TEST_MAIN(TEST(compiled_formats_agree_with_the_library), TEST(prints_what_pointers_point_to),
          TEST(reads_c), TEST(shows_the_fields_of_a_format_that_it_cannot_read),
          TEST(prints_characters_and_arrays), TEST(stays_within_the_data),
          TEST(escapes_control_characters), TEST(prints_single_fields),
          TEST(refuses_every_truncation))
