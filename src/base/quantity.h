/* Sizes and durations that users type with a unit, such as 64K or 30s. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A number, then B, K, M or G in either case. */
bool quantity_parse_bytes(const char *text, uint64_t *bytes);

/* A number, then s, m, h or d. */
bool quantity_parse_seconds(const char *text, uint64_t *seconds);
