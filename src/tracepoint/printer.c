/* Runs a compiled format on a sample's raw data. */
#include <ctype.h>

#include "base/number.h"
#include "base/text.h"
#include "tracepoint/expression.h"

struct printer {
    const struct tracepoints *owner;
    struct event_data data;
    const struct kernel_namer *namer;
    struct buffer *out;
};

static void print_prefixed_hex(struct buffer *out, uint64_t value)
{
    buffer_text(out, "0x");
    buffer_hex(out, value, 0);
}

static void print_pointer(struct buffer *out, uint64_t address, char extension,
                          const struct kernel_namer *namer)
{
    uint64_t offset = 0;
    bool is_code = extension && strchr("sSfFB", extension);
    const char *name = is_code && namer ? namer->find(namer->context, address, &offset) : NULL;
    if (!is_code && !address) {
        buffer_text(out, "(nil)");
    } else if (!name) {
        print_prefixed_hex(out, address);
    } else {
        buffer_text(out, name);
        if (isupper(extension)) {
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

/* Empty unless the expression stands for a field. */
static struct span bytes_of(const struct expression *field, const struct event_data *data)
{
    if (!field->field)
        return (struct span){0};
    /* An array without a size takes the rest of the data. */
    uint64_t size = field->size ? field->size : data->bytes.size - field->offset;
    struct cursor bytes = field->field->is_dynamic
                              ? event_data_dynamic(data, field->offset, field->is_relative)
                              : cursor_within(data->bytes, field->offset, size, false);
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
    case EXPRESSION_BITMASK:
        pointee_print(out, bytes_of(text, data), &(struct conversion){.extension = text->text},
                      printer->owner);
        break;
    case EXPRESSION_FIELD:
        if (text->size == printer->owner->long_size)
            print_kernel_string(printer, expression_value(text, data));
        else
            print_characters(out, bytes_of(text, data));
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
        buffer_text(out, text->text ?: "");
    }
}

static int given_width(const struct printer *printer, const struct expression *width)
{
    return (int)MIN((uint32_t)expression_value(width, &printer->data), (uint32_t)MOST_WIDTH);
}

static void print_argument(const struct printer *printer, const struct format_piece *piece)
{
    struct buffer *out = printer->out;
    const struct expression *argument = piece->argument;
    struct conversion conversion = piece->conversion;
    if (piece->width)
        conversion.width = given_width(printer, piece->width);
    if (piece->precision)
        conversion.precision = given_width(printer, piece->precision);
    size_t start = out->size;
    if (piece->kind == PIECE_NUMBER) {
        conversion_print_number(out, expression_value(argument, &printer->data), &conversion);
    } else if (piece->kind == PIECE_POINTER) {
        print_pointer(out, expression_value(argument, &printer->data), *conversion.extension,
                      printer->namer);
    } else if (piece->kind == PIECE_BYTES) {
        pointee_print(out, bytes_of(argument, &printer->data), &conversion, printer->owner);
    } else {
        print_text(printer, argument);
        if (conversion.precision >= 0)
            out->size = MIN(out->size, start + (size_t)conversion.precision);
        conversion_pad(out, start, &conversion);
    }
}

static void print_pieces(const struct printer *printer, const struct format_piece *piece)
{
    for (;; piece++) {
        buffer_append(printer->out, piece->literal.data, piece->literal.size);
        if (piece->kind == PIECE_END)
            return;
        print_argument(printer, piece);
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

static void print_plain_array(struct buffer *out, struct span bytes, bool may_be_text)
{
    size_t length = 0;
    while (length < bytes.size && (isprint(bytes.data[length]) || isspace(bytes.data[length])))
        length++;
    if (may_be_text && (length == bytes.size || !bytes.data[length])) {
        buffer_append(out, bytes.data, length);
        return;
    }
    buffer_text(out, "ARRAY[");
    for (size_t i = 0; i < bytes.size; i++)
        buffer_format(out, "%s%02x", i ? ", " : "", bytes.data[i]);
    buffer_char(out, ']');
}

/* By its type alone. */
static void print_plain_field(const struct printer *printer, const struct tracepoint_field *field)
{
    struct expression whole = expression_of_field(field, EXPRESSION_FIELD);
    uint64_t value = expression_value(&whole, &printer->data);
    if (field->is_array)
        print_plain_array(printer->out, bytes_of(&whole, &printer->data), field->may_be_text);
    else if (field->is_pointer || (field->is_long && !field->is_signed))
        print_prefixed_hex(printer->out, value);
    else if (field->is_signed && value)
        buffer_signed(printer->out, bits_sign_extend(value, field->size * 8), 0);
    else
        buffer_unsigned(printer->out, value, 0);
}

/* As the print format shows it, if it does. */
static void print_field(const struct printer *printer, const struct format_piece *piece,
                        const struct tracepoint_field *field)
{
    for (; piece && piece->kind != PIECE_END && !field->is_array; piece++) {
        if (piece->argument->field != field)
            continue;
        struct span before = piece->literal;
        if (before.size >= 2 && memcmp(before.data + before.size - 2, "0x", 2) == 0)
            buffer_text(printer->out, "0x");
        print_argument(printer, piece);
        return;
    }
    print_plain_field(printer, field);
}

static void print_all_fields(const struct printer *printer, const struct tracepoint *tracepoint)
{
    buffer_text(printer->out, "[FAILED TO PARSE]");
    for (size_t i = tracepoint->shared_count; i < tracepoint->field_count; i++) {
        buffer_format(printer->out, " %s=", tracepoint->fields[i].name);
        print_plain_field(printer, &tracepoint->fields[i]);
    }
}

#define ALL_FIELDS SIZE_MAX

static void print(const struct tracepoint *tracepoint, size_t field, struct span raw,
                  const struct kernel_namer *namer, struct buffer *out)
{
    const struct printer printer = {tracepoint->owner, {raw, tracepoint->owner->swap}, namer, out};
    size_t start = out->size;
    if (raw.size < tracepoint->fixed_size)
        buffer_text(out, "[data is shorter than its format]");
    else if (field != ALL_FIELDS)
        print_field(&printer, tracepoint->pieces, &tracepoint->fields[field]);
    else if (tracepoint->pieces)
        print_pieces(&printer, tracepoint->pieces);
    else
        print_all_fields(&printer, tracepoint);
    make_printable(out, start);
}

void tracepoint_print(const struct tracepoint *tracepoint, struct span raw,
                      const struct kernel_namer *namer, struct buffer *out)
{
    print(tracepoint, ALL_FIELDS, raw, namer, out);
}

void tracepoint_print_field(const struct tracepoint *tracepoint, size_t index, struct span raw,
                            struct buffer *out)
{
    print(tracepoint, tracepoint->shared_count + index, raw, NULL, out);
}
