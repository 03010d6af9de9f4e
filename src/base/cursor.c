#include "base/cursor.h"

#include "base/number.h"

static uint64_t read_leb128(struct cursor *cursor, unsigned *width)
{
    uint64_t value = 0;
    uint8_t byte;
    *width = 0;
    do {
        byte = cursor_u8(cursor);
        if (*width < 64)
            value |= (uint64_t)(byte & 0x7f) << *width;
        *width = MIN(*width + 7, 64U);
    } while (byte & 0x80);
    return value;
}

uint64_t cursor_uleb128(struct cursor *cursor)
{
    unsigned width;
    return read_leb128(cursor, &width);
}

int64_t cursor_sleb128(struct cursor *cursor)
{
    unsigned width;
    uint64_t value = read_leb128(cursor, &width);
    return bits_sign_extend(value, width);
}

const char *cursor_text(struct cursor *cursor)
{
    size_t room = cursor_remaining(cursor);
    size_t length = room ? strnlen((const char *)cursor->at, room) : 0;
    struct span text = cursor_take(cursor, length + 1);
    return text.size ? (const char *)text.data : "";
}

struct cursor cursor_within(struct span bytes, uint64_t offset, uint64_t size, bool swap)
{
    struct cursor whole = cursor_over(bytes, swap);
    cursor_skip(&whole, offset);
    struct cursor part = cursor_over(cursor_take(&whole, size), swap);
    part.failed = whole.failed;
    return part;
}
