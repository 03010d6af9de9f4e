/* Shares in percent, and printing them quickly. */
#pragma once

#include "base/buffer.h"

/* 0 if `whole` is. */
static inline double percent_of(uint64_t part, uint64_t whole)
{
    return whole ? 100.0 * (double)part / (double)whole : 0;
}

/* The text of printf's "%.2f%%", right-aligned in `width`. `percent` is not negative. */
void percent_format(struct buffer *out, double percent, int width);
