/* Sizes and times as perf spells them. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

/* In the largest unit of which there are at least two, rounded down: "512B", "4K", "1024M". */
void size_text(struct buffer *out, uint64_t bytes);

/* A page's size, or "N/A" for 0. */
void page_size_text(struct buffer *out, uint64_t bytes);

/* "12.345678", with nine decimals if `shows_nanoseconds`. `width` is that of the seconds. */
void seconds_text(struct buffer *out, uint64_t time, int width, bool shows_nanoseconds);

/* "2026-01-04 16:45:49.666409" in the local time zone, from nanoseconds since 1970. */
void date_text(struct buffer *out, uint64_t time, bool shows_nanoseconds);
