/*
 * A sample's branch history as a stack: the target and the source of each branch, newest first,
 * and then the callers that the branches do not show. A loop appears once, with its iterations.
 */
#pragma once

#include "base/vector.h"
#include "sample/sample.h"

/* Bit numbers. Those below the first stand for a saved type, or 15 plus an extended type. */
enum branch_trait {
    TRAIT_FORWARD = 23, /* these two take the place of a conditional jump's type */
    TRAIT_BACKWARD,
    TRAIT_CROSSES_4K,
    TRAIT_CROSSES_2M,
    TRAIT_COUNT,
};

/* What the branches at one frame did, over all iterations. It is compared as bytes. */
struct history_step {
    uint32_t traits; /* these five are about branches to the frame */
    uint16_t arrivals, predicted, mispredicted, aborted;
    uint16_t departures; /* the rest are about those from it */
    uint16_t iterations; /* of a loop whose newest branch this is */
    uint32_t cycles, loop_cycles;
};

struct branch_history {
    VECTOR(location_id) locations;
    VECTOR(struct history_step) steps; /* one for each location */
    VECTOR(uint32_t) used;             /* the indexes of the entries that are not blank */
};

/* Replaces the contents. */
void branch_history_make(struct branch_history *history, const struct sample *sample);
void branch_history_release(struct branch_history *history);

/* The sum of the steps of many samples. */
struct branch_totals {
    uint64_t arrivals, predicted, mispredicted, aborted, departures, cycles;
    uint64_t loops, iterations, loop_cycles;
    uint32_t traits;
};

void branch_totals_add(struct branch_totals *totals, const struct history_step *step,
                       uint64_t samples);
