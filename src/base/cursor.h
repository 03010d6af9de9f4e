/*
 * The one way to read binary input: bounds-checked, at any alignment, in either byte order.
 * Failure is sticky: a read past the end yields zeros and sets `failed`, so a parser reads a whole
 * structure and checks once. Check `failed` in every loop whose count comes from the input.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/memory.h"

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Bytes that someone else owns. */
struct span {
    const uint8_t *data;
    size_t size;
};

struct cursor {
    const uint8_t *at, *end;
    bool swap; /* the data's byte order is not the host's */
    bool failed;
};

static inline struct cursor cursor_over(struct span bytes, bool swap)
{
    return (struct cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, swap, 0};
}

static inline size_t cursor_remaining(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

static inline void cursor_fail(struct cursor *cursor)
{
    cursor->failed = true;
    cursor->at = cursor->end;
}

/* The next `size` bytes, or an empty span and failure. */
static inline struct span cursor_take(struct cursor *cursor, uint64_t size)
{
    if (UNLIKELY(size > cursor_remaining(cursor))) {
        cursor_fail(cursor);
        return (struct span){cursor->at, 0};
    }
    struct span taken = {cursor->at, (size_t)size};
    if (size)
        cursor->at += size;
    return taken;
}

static inline struct span cursor_take_array(struct cursor *cursor, uint64_t count, size_t item_size)
{
    uint64_t size;
    return cursor_take(cursor, __builtin_mul_overflow(count, item_size, &size) ? UINT64_MAX : size);
}

static inline void cursor_skip(struct cursor *cursor, uint64_t size)
{
    cursor_take(cursor, size);
}

/* load_uN reads bytes that are known to be there; cursor_uN checks first. */
#define DEFINE_CURSOR_READ(bits, swap_bytes) \
    static inline uint##bits##_t load_u##bits(const void *data, bool swap) \
    { \
        uint##bits##_t value; \
        memcpy(&value, data, sizeof value); \
        return UNLIKELY(swap) ? swap_bytes(value) : value; \
    } \
    static inline uint##bits##_t cursor_u##bits(struct cursor *cursor) \
    { \
        struct span bytes = cursor_take(cursor, (bits) / 8); \
        return LIKELY(bytes.size) ? load_u##bits(bytes.data, cursor->swap) : 0; \
    }
DEFINE_CURSOR_READ(16, __builtin_bswap16)
DEFINE_CURSOR_READ(32, __builtin_bswap32)
DEFINE_CURSOR_READ(64, __builtin_bswap64)

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    struct span bytes = cursor_take(cursor, 1);
    return LIKELY(bytes.size) ? bytes.data[0] : 0;
}

/* An unsigned number of 1, 2, 4 or 8 bytes; any other size fails. */
static inline uint64_t cursor_sized(struct cursor *cursor, unsigned size)
{
    switch (size) {
    case 1:
        return cursor_u8(cursor);
    case 2:
        return cursor_u16(cursor);
    case 4:
        return cursor_u32(cursor);
    case 8:
        return cursor_u64(cursor);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

uint64_t cursor_uleb128(struct cursor *cursor);
int64_t cursor_sleb128(struct cursor *cursor);

/* The text up to the next NUL, which is consumed too; "" and failure if there is none. */
const char *cursor_text(struct cursor *cursor);

/* A cursor over `size` bytes at `offset`; failed from the start if they are not all there. */
struct cursor cursor_within(struct span bytes, uint64_t offset, uint64_t size, bool swap);
