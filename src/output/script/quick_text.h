/* The two operations that most of a script's bytes pass through. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

enum { ADDRESS_DIGITS = 16, COPY_STEP = 64 };

/* Appends text that has COPY_STEP bytes of slack after it: whole steps beat a call to memcpy. */
static inline void append_with_slack(struct buffer *out, const char *text, size_t size)
{
    char *to = buffer_room(out, size + COPY_STEP);
    out->size += size;
    for (size_t at = 0; at < size; at += COPY_STEP)
        memcpy(to + at, text + at, COPY_STEP);
}

/* Writes eight digits at once: each nibble is spread to a byte, and the bytes become characters. */
static inline void put_hex_u32(char *to, uint32_t value)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t nibbles = value;
    nibbles = (nibbles | nibbles << 16) & UINT64_C(0x0000ffff0000ffff);
    nibbles = (nibbles | nibbles << 8) & UINT64_C(0x00ff00ff00ff00ff);
    nibbles = (nibbles | nibbles << 4) & ones * 15;
    uint64_t letters = (nibbles + ones * 6) >> 4 & ones;
    uint64_t digits = nibbles + ones * '0' + letters * ('a' - '0' - 10);
    digits = HOST_IS_BIG_ENDIAN ? digits : __builtin_bswap64(digits);
    memcpy(to, &digits, sizeof digits);
}

static inline void put_hex_u64(char *to, uint64_t value)
{
    put_hex_u32(to, (uint32_t)(value >> 32));
    put_hex_u32(to + 8, (uint32_t)value);
}

static inline unsigned leading_zero_digits(uint64_t value)
{
    return (unsigned)__builtin_clzll(value | 1) / 4;
}

/* "%16lx", over exactly 16 bytes. */
static inline void put_address(char *to, uint64_t address)
{
    put_hex_u64(to, address);
    memset(to, ' ', leading_zero_digits(address));
}

/* "%lx". It may write 16 bytes, and returns the end of the digits. */
static inline char *put_hex(char *to, uint64_t value)
{
    unsigned zeros = leading_zero_digits(value);
    if (zeros >= 8)
        put_hex_u32(to, (uint32_t)value << 4 * (zeros - 8));
    else
        put_hex_u64(to, value << 4 * zeros);
    return to + ADDRESS_DIGITS - zeros;
}
