/* The --time option: stretches of a recording, in seconds or as shares of its length. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/vector.h"

struct time_range {
    uint64_t first, last;        /* both included */
    double from_share, to_share; /* 0 to 1, until time_ranges_place turns them into times */
};

struct time_ranges {
    VECTOR(struct time_range) list; /* empty means all times */
    bool are_shares;
};

struct error *time_ranges_parse(struct time_ranges *ranges, const char *text);
void time_ranges_place(struct time_ranges *ranges, uint64_t first, uint64_t last);
bool time_ranges_cover(const struct time_ranges *ranges, uint64_t time);
