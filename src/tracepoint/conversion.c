/* printf's widths and integer conversions, without printf. */
#include <ctype.h>

#include "base/number.h"
#include "tracepoint/formats.h"

static void insert_padding(struct buffer *out, size_t at, char padding, size_t count)
{
    size_t moved = out->size - at;
    buffer_repeat(out, padding, count);
    memmove(out->data + at + count, out->data + at, moved);
    memset(out->data + at, padding, count);
}

void conversion_pad(struct buffer *out, size_t start, const struct conversion *conversion)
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

void conversion_print_number(struct buffer *out, uint64_t value,
                             const struct conversion *conversion)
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
    conversion_pad(out, start, conversion);
}
