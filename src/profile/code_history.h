/*
 * How the runs and branches of code counts are spread over threads and slices of time. A *counter*
 * is a row of the counts' ranges or, after those, of their edges.
 */
#pragma once

#include "profile/code_counter.h"

struct counter_share {
    uint32_t counter;
    uint64_t count;
};

/* It has no padding, because it is compared as bytes. */
struct code_cell_key {
    int32_t pid, tid;
    const char *comm;
    uint64_t time; /* within the slice; NO_TIME if unknown */
};

struct code_cell {
    struct code_cell_key key;
    VECTOR(struct counter_share) shares;
};

/* Cells and shares come in no particular order, and those that are alike may come apart. */
struct code_history {
    VECTOR(struct code_cell) cells;
    unsigned time_shift; /* a slice's times differ only in so many low bits */
    uint32_t counter_count;
};

static inline uint32_t code_range_counter(const struct code_counts *counts,
                                          const struct code_range *range)
{
    return (uint32_t)(range - counts->ranges.items);
}

static inline uint32_t code_edge_counter(const struct code_counts *counts,
                                         const struct code_edge *edge)
{
    return (uint32_t)(counts->ranges.count + (size_t)(edge - counts->edges.items));
}

/* For a counter that keeps history, and the counts that it merged. */
struct code_history code_history_of(const struct code_counter *counter,
                                    const struct code_counts *counts);
void code_history_release(struct code_history *history);
