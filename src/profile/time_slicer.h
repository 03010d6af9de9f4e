/*
 * Cuts time into at most 100 slices without knowing how long it will go on: their length is a power
 * of two, and doubles as needed. An earlier slice therefore lies within one of the final ones, and
 * those depend only on the first and last times. A zeroed slicer has seen no time.
 */
#pragma once

#include "base/number.h"
#include "sample/sample.h"

enum { MOST_TIME_SLICES = 100 };

struct time_slicer {
    uint64_t first, last;
    unsigned shift; /* of the slices' length */
    bool has_times;
};

/* The start of the time's slice. NO_TIME stays as it is. */
static inline uint64_t time_slicer_round(struct time_slicer *slicer, uint64_t time)
{
    if (time == NO_TIME)
        return time;
    slicer->first = slicer->has_times ? MIN(slicer->first, time) : time;
    slicer->last = MAX(slicer->last, time);
    slicer->has_times = true;
    while ((slicer->last >> slicer->shift) - (slicer->first >> slicer->shift) >= MOST_TIME_SLICES)
        slicer->shift++;
    return time >> slicer->shift << slicer->shift;
}

static inline void time_slicer_absorb(struct time_slicer *slicer, const struct time_slicer *other)
{
    if (other->has_times) {
        time_slicer_round(slicer, other->first);
        time_slicer_round(slicer, other->last);
    }
}
