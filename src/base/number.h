/* Small arithmetic that C lacks, and strict parsing of numbers that users type. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h> /* MIN, MAX */
#include <time.h>

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define BIT(number) (UINT64_C(1) << (number))

#define NANOSECONDS_PER_SECOND UINT64_C(1000000000)

static inline uint64_t align_up(uint64_t value, uint64_t power_of_two)
{
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* The `width` bits of `value` from bit `low` up; width is 1 to 64. */
static inline uint64_t bits_extract(uint64_t value, unsigned low, unsigned width)
{
    return (value >> low) & (UINT64_MAX >> (64 - width));
}

static inline int64_t bits_sign_extend(uint64_t value, unsigned width)
{
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

/* Moves `width` bits from bit `low` to bit `to`, as for an instruction's scattered immediate. */
static inline uint64_t bits_move(uint64_t value, unsigned low, unsigned width, unsigned to)
{
    return bits_extract(value, low, width) << to;
}

static inline size_t hex_digit_count(uint64_t value)
{
    return (size_t)(67 - __builtin_clzll(value | 1)) / 4;
}

/* The whole text must be one number: decimal, or hexadecimal after 0x. */
bool number_parse(const char *text, uint64_t *value);
bool number_parse_real(const char *text, double *value);

static inline uint64_t timespec_ns(struct timespec time)
{
    return (uint64_t)time.tv_sec * NANOSECONDS_PER_SECOND + (uint64_t)time.tv_nsec;
}

uint64_t clock_monotonic_ns(void);
