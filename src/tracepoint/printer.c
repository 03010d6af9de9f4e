/* Runs a compiled format on a sample's raw data. */
#include <ctype.h>

#include "base/number.h"
#include "base/text.h"
#include "tracepoint/expression.h"

struct printer {
    const struct tracepoints *owner;
    struct event_data data;
    struct buffer *out;
};

static void insert_padding(struct buffer *out, size_t at, char padding, size_t count)
{
    size_t moved = out->size - at;
    buffer_repeat(out, padding, count);
    memmove(out->data + at + count, out->data + at, moved);
    memset(out->data + at, padding, count);
}

/* Brings what was appended from `start` on to the conversion's width. */
static void pad_to_width(struct buffer *out, size_t start, const struct conversion *conversion)
{
    size_t length = out->size - start, width = (size_t)conversion->width;
    if (length < width)
        insert_padding(out, conversion->is_left_aligned ? out->size : start, ' ', width - length);
}

static void print_digits(struct buffer *out, uint64_t value, char letter)
{
    size_t start = out->size;
    if (letter == 'o') {
        for (int shift = (63 - __builtin_clzll(value | 1)) / 3 * 3; shift >= 0; shift -= 3)
            buffer_char(out, (char)('0' + (value >> shift & 7)));
    } else if (letter == 'x' || letter == 'X') {
        buffer_hex(out, value, 0);
        for (; letter == 'X' && start < out->size; start++)
            out->data[start] = (char)toupper(out->data[start]);
    } else if (letter == 'c') {
        buffer_repeat(out, (char)value, (uint8_t)value != 0);
    } else {
        buffer_unsigned(out, value, 0);
    }
}

static void print_number(struct buffer *out, uint64_t value, const struct conversion *conversion)
{
    char letter = conversion->letter;
    unsigned bits = conversion->size * 8U;
    size_t start = out->size;
    value = bits_extract(value, 0, bits);
    if ((letter == 'd' || letter == 'i') && value >> (bits - 1)) {
        buffer_char(out, '-');
        value = -(uint64_t)bits_sign_extend(value, bits);
    }
    if (conversion->has_prefix && value)
        buffer_text(out, letter == 'o' ? "0" : letter == 'x' ? "0x" : letter == 'X' ? "0X" : "");
    size_t digits_at = out->size;
    print_digits(out, value, letter);
    int zeros = conversion->precision - (int)(out->size - digits_at);
    if (conversion->precision < 0 && conversion->is_zero_padded && !conversion->is_left_aligned)
        zeros = conversion->width - (int)(out->size - start);
    if (zeros > 0)
        insert_padding(out, digits_at, '0', (size_t)zeros);
    pad_to_width(out, start, conversion);
}

static void print_prefixed_hex(struct buffer *out, uint64_t value)
{
    buffer_text(out, "0x");
    buffer_hex(out, value, 0);
}

static void print_pointer(struct buffer *out, uint64_t address, char letter,
                          const struct kernel_namer *namer)
{
    uint64_t offset = 0;
    const char *name =
        letter != 'p' && namer ? namer->find(namer->context, address, &offset) : NULL;
    if (!name && letter == 'p' && !address) {
        buffer_text(out, "(nil)");
    } else if (!name) {
        print_prefixed_hex(out, address);
    } else {
        buffer_text(out, name);
        if (letter == 'S') {
            buffer_char(out, '+');
            print_prefixed_hex(out, offset);
        }
    }
}

static void print_flags(struct buffer *out, const struct expression *flags, uint64_t value)
{
    const char *separator = "";
    for (const struct named_value *flag = flags->names; flag->name; flag++) {
        uint64_t bits = (uint64_t)flag->value;
        if (flag->value > 0 && (value & bits) == bits) {
            buffer_text(out, separator);
            buffer_text(out, flag->name);
            separator = flags->text ? flags->text : "";
            value &= ~bits;
        }
    }
    if (value) {
        buffer_text(out, separator);
        print_prefixed_hex(out, value);
    }
}

static void print_symbol(struct buffer *out, const struct named_value *symbol, uint64_t value)
{
    while (symbol->name && (uint64_t)symbol->value != value)
        symbol++;
    if (symbol->name)
        buffer_text(out, symbol->name);
    else
        print_prefixed_hex(out, value);
}

static void print_kernel_string(const struct printer *printer, uint64_t address)
{
    const struct kernel_string_map_entry *string =
        kernel_string_map_find(&printer->owner->strings, address);
    if (string)
        buffer_text(printer->out, string->value);
    else
        buffer_hex(printer->out, address, 0);
}

/* The bytes of EXPRESSION_CHARACTERS or EXPRESSION_DYNAMIC_CHARACTERS. */
static struct span bytes_of(const struct expression *field, const struct event_data *data)
{
    /* An array without a size takes the rest of the data. */
    uint64_t size = field->size ? field->size : data->bytes.size - field->offset;
    struct cursor bytes = field->kind == EXPRESSION_CHARACTERS
                              ? cursor_within(data->bytes, field->offset, size, false)
                              : event_data_dynamic(data, field->offset, field->is_relative);
    return cursor_take(&bytes, cursor_remaining(&bytes));
}

static void print_characters(struct buffer *out, struct span bytes)
{
    if (bytes.size)
        buffer_append(out, bytes.data, strnlen((const char *)bytes.data, bytes.size));
}

static void print_hex(struct buffer *out, const struct expression *hex,
                      const struct event_data *data)
{
    struct span bytes = bytes_of(hex->right, data);
    uint64_t count = expression_value(hex->left, data);
    for (size_t i = 0; i < MIN(count, bytes.size); i++) {
        buffer_text(out, i ? hex->text : "");
        buffer_hex(out, bytes.data[i] >> 4, 0);
        buffer_hex(out, bytes.data[i] & 15, 0);
    }
}

static void print_array(struct buffer *out, const struct expression *array,
                        const struct event_data *data)
{
    struct event_data items = {bytes_of(array->right, data), data->swap};
    uint64_t count = expression_value(array->left, data);
    buffer_char(out, '{');
    for (size_t i = 0; i < MIN(count, items.bytes.size / array->size); i++) {
        buffer_text(out, i ? "," : "");
        print_prefixed_hex(out, event_data_number(&items, i * array->size, array->size));
    }
    buffer_char(out, '}');
}

static void print_text(const struct printer *printer, const struct expression *text)
{
    const struct event_data *data = &printer->data;
    struct buffer *out = printer->out;
    switch (text->kind) {
    case EXPRESSION_CHARACTERS:
    case EXPRESSION_DYNAMIC_CHARACTERS:
        print_characters(out, bytes_of(text, data));
        break;
    case EXPRESSION_HEX:
        print_hex(out, text, data);
        break;
    case EXPRESSION_ARRAY:
        print_array(out, text, data);
        break;
    case EXPRESSION_KERNEL_STRING:
        print_kernel_string(printer, expression_value(text->left, data));
        break;
    case EXPRESSION_FLAGS:
        print_flags(out, text, expression_value(text->left, data));
        break;
    case EXPRESSION_SYMBOL:
        print_symbol(out, text->names, expression_value(text->left, data));
        break;
    case EXPRESSION_CHOICE:
        print_text(printer, expression_value(text->condition, data) ? text->left : text->right);
        break;
    default:
        buffer_text(out, text->text);
    }
}

static void print_pieces(const struct printer *printer, const struct format_piece *piece,
                         const struct kernel_namer *namer)
{
    struct buffer *out = printer->out;
    for (;; piece++) {
        const struct conversion *conversion = &piece->conversion;
        buffer_append(out, piece->literal.data, piece->literal.size);
        size_t start = out->size;
        if (piece->kind == PIECE_END)
            return;
        if (piece->kind == PIECE_TEXT) {
            print_text(printer, piece->argument);
            if (conversion->precision >= 0)
                out->size = MIN(out->size, start + (size_t)conversion->precision);
            pad_to_width(out, start, conversion);
            continue;
        }
        uint64_t value = expression_value(piece->argument, &printer->data);
        if (piece->kind == PIECE_NUMBER)
            print_number(out, value, conversion);
        else
            print_pointer(out, value, conversion->letter, namer);
    }
}

/* Escapes what was appended from `start` on, apart from tabs and newlines. */
static void make_printable(struct buffer *out, size_t start)
{
    if (start == out->size)
        return;
    start += text_printable_prefix(out->data + start, out->size - start);
    if (LIKELY(start == out->size))
        return;
    size_t size = out->size - start, stretch = 0;
    AUTO_FREE char *text = memory_copy(out->data + start, size);
    out->size = start;
    for (size_t at = 0; at < size; at++) {
        if (text[at] == '\t' || text[at] == '\n') {
            buffer_printable(out, text + stretch, at - stretch);
            buffer_char(out, text[at]);
            stretch = at + 1;
        }
    }
    buffer_printable(out, text + stretch, size - stretch);
}

static bool holds_dynamic_fields(const struct tracepoint *tracepoint, const struct event_data *data)
{
    for (size_t i = 0; i < tracepoint->field_count; i++) {
        const struct tep_format_field *field = tracepoint->fields[i].format;
        bool is_relative = field->flags & TEP_FIELD_IS_RELATIVE;
        if (field->flags & TEP_FIELD_IS_DYNAMIC &&
            event_data_dynamic(data, (uint32_t)field->offset, is_relative).failed)
            return false;
    }
    return true;
}

static void print(const struct tracepoint *tracepoint, struct tep_format_field *field,
                  struct span raw, const struct kernel_namer *namer, struct buffer *out)
{
    const struct printer printer = {tracepoint->owner, {raw, tracepoint->owner->swap}, out};
    size_t start = out->size;
    bool is_whole = raw.size >= tracepoint->fixed_size;
    if (is_whole && tracepoint->pieces && !field)
        print_pieces(&printer, tracepoint->pieces, namer);
    else if (is_whole && holds_dynamic_fields(tracepoint, &printer.data))
        library_print(tracepoint, field, raw, namer, out);
    else
        buffer_text(out, "[data is shorter than its format]");
    make_printable(out, start);
}

void tracepoint_print(const struct tracepoint *tracepoint, struct span raw,
                      const struct kernel_namer *namer, struct buffer *out)
{
    print(tracepoint, NULL, raw, namer, out);
}

void tracepoint_print_field(const struct tracepoint *tracepoint, size_t index, struct span raw,
                            struct buffer *out)
{
    print(tracepoint, tracepoint->fields[index].format, raw, NULL, out);
}
