/*
 * Most of a recording is stretches of samples whose times do not fall. In a mapped file, workers
 * measure these ahead of the scan, each guessing where the records of its piece begin. The scan
 * uses a stretch only on arriving exactly at its start, so a wrong guess costs time and no more.
 */
#pragma once

#include "base/cursor.h"
#include "base/vector.h"

struct stretch {
    const uint8_t *at, *end;
    uint64_t first_time, last_time;
    size_t count;
};

struct stretch_finder {
    size_t time_offset; /* within a sample; not 0 */
    bool swap;
    VECTOR(struct stretch) ahead; /* by rising address */
    size_t passed;
};

void stretch_finder_look_ahead(struct stretch_finder *finder, struct span records, unsigned jobs);

/* The stretch that starts with the record at `at`; empty unless that is a sample with a time. */
struct stretch stretch_finder_take(struct stretch_finder *finder, const uint8_t *at,
                                   const uint8_t *end);
