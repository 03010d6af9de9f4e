/* Functions that are inlined into each other, and into more than one unit. */
#pragma once

#define INLINE static inline __attribute__((always_inline))

extern volatile unsigned sink;

INLINE unsigned innermost(unsigned value)
{
    sink = value;
    return value * 31 + sink;
}

INLINE unsigned middle(unsigned value)
{
    for (unsigned i = 0; i < sink; i++)
        value ^= innermost(value + i);
    if (__builtin_expect(value == 12345, 0))
        sink = innermost(value) / 3;
    return value;
}

unsigned other_unit(unsigned value);
