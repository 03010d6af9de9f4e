/* The counts that say how far a profile can be trusted; view/quality.h draws the conclusions. */
#pragma once

#include "sample/sample.h"

/* Some processors pad their branch stacks with zeros. */
static inline bool branch_is_blank(const struct branch_entry *branch)
{
    return !branch->from && !branch->to;
}

enum { QUALITY_DELAYED_FRAMES = 32 };

struct delayed_frame {
    location_id location;
    uint64_t count;
};

struct quality_counts {
    _Alignas(CACHE_LINE) uint64_t samples; /* filtered out or not */
    uint64_t stack_ends[STACK_END_COUNT];  /* of the samples that have frames */
    VECTOR(uint64_t) frames;               /* by location; a sample without a stack is one frame */
    /* The latest frames wait here while their place in `frames` loads. */
    struct delayed_frame delayed[QUALITY_DELAYED_FRAMES];
    unsigned next_delayed;
};

struct quality_tally {
    unsigned jobs;
    struct quality_counts *workers;
};

struct quality_tally *quality_tally_new(unsigned jobs);
void quality_tally_free(struct quality_tally *tally);
DEFINE_CLEANUP(quality_tally)

/* Looks only at what the sink asked the pipeline for: frames, else the location; and branches. */
void quality_tally_sample(struct quality_tally *tally, unsigned worker,
                          const struct sample *sample);

/* The sums over all workers. Call it while none runs. */
const struct quality_counts *quality_tally_merge(struct quality_tally *tally);
