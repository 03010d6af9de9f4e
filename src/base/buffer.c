#include "base/buffer.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

enum { MOST_DIGITS = 20 };

void buffer_grow(struct buffer *buffer, size_t more)
{
    buffer->capacity = MAX(buffer->size + more + 64, buffer->capacity * 2);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

/* Appends a padded field and returns where its `length` characters go. */
static inline char *open_field(struct buffer *buffer, size_t length, int width, char padding)
{
    size_t size = MAX(length, (size_t)abs(width));
    char *field = buffer_room(buffer, size + MOST_DIGITS);
    /* A fill of constant size compiles to two stores. */
    if (LIKELY(size <= MOST_DIGITS))
        memset(field, padding, MOST_DIGITS);
    else
        memset(field, padding, size);
    buffer->size += size;
    return width < 0 ? field : field + size - length;
}

static inline size_t count_digits(uint64_t value)
{
    size_t digits = 1;
    for (uint64_t limit = 10; digits < MOST_DIGITS && value >= limit; limit *= 10)
        digits++;
    return digits;
}

static inline void put_digits(char *field, size_t digits, uint64_t value)
{
    for (; digits; value /= 10)
        field[--digits] = (char)('0' + value % 10);
}

void buffer_padded(struct buffer *buffer, const char *text, int width)
{
    size_t length = strlen(text);
    memcpy(open_field(buffer, length, width, ' '), (const void *)text, length);
}

void buffer_unsigned(struct buffer *buffer, uint64_t value, int width)
{
    size_t digits = count_digits(value);
    put_digits(open_field(buffer, digits, width, ' '), digits, value);
}

void buffer_signed(struct buffer *buffer, int64_t value, int width)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t digits = count_digits(magnitude);
    char *field = open_field(buffer, digits + (value < 0), width, ' ');
    if (value < 0)
        *field++ = '-';
    put_digits(field, digits, magnitude);
}

void buffer_zero_padded(struct buffer *buffer, uint64_t value, unsigned digits)
{
    size_t length = count_digits(value);
    put_digits(open_field(buffer, length, (int)digits, '0'), length, value);
}

static inline void put_hex(struct buffer *buffer, uint64_t value, int width, char padding)
{
    size_t digits = hex_digit_count(value);
    char *field = open_field(buffer, digits, width, padding);
    for (; digits; value >>= 4)
        field[--digits] = "0123456789abcdef"[value & 15];
}

void buffer_hex(struct buffer *buffer, uint64_t value, int width)
{
    put_hex(buffer, value, width, ' ');
}

void buffer_zero_padded_hex(struct buffer *buffer, uint64_t value, unsigned digits)
{
    put_hex(buffer, value, (int)digits, '0');
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    AUTO_FREE char *text = TEXT_FORMAT_ARGUMENTS(format);
    buffer_text(buffer, text);
}

void buffer_printable(struct buffer *buffer, const char *text, size_t length)
{
    while (length) {
        size_t plain = text_printable_prefix(text, length);
        buffer_append(buffer, text, plain);
        if (plain < length)
            buffer_format(buffer, "\\x%02x", (unsigned char)text[plain++]);
        text += plain;
        length -= plain;
    }
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_room(buffer, 1) = '\0';
    return buffer->data;
}

void buffer_release(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}
