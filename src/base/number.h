/* Small arithmetic that C lacks, and strict parsing of numbers that users type. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h> /* MIN, MAX */

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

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

/* The whole text must be one number: decimal, or hexadecimal after 0x. */
bool number_parse(const char *text, uint64_t *value);
bool number_parse_real(const char *text, double *value);

uint64_t clock_monotonic_ns(void);
