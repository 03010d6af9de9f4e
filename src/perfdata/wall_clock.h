/* The feature that ties sample times to the time of day; `record -k` saves it. */
#pragma once

#include "base/cursor.h"

/* One moment on both clocks, in nanoseconds. */
struct wall_clock {
    uint32_t clock_id; /* Linux's number for the clock of the samples */
    uint64_t time_of_day, sample_time;
};

/* Reads FEATURE_CLOCK_DATA. */
struct wall_clock wall_clock_read(struct cursor *feature);

const char *wall_clock_source_name(const struct wall_clock *clock);
