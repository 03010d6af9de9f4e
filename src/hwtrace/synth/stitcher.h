/*
 * The one serial stage. It sees each segment once, in order of time, and settles what depends on
 * all that came before: where tracing starts and ends, which exception a return belongs to, where
 * the next sample falls, and each thread's call stack. Only the last makes it look inside a run.
 * The stitches that it makes can then be turned into samples in any order.
 */
#pragma once

#include "hwtrace/decoding.h"
#include "hwtrace/synth/call_stack.h"
#include "hwtrace/synth/itrace.h"

#define NO_SAMPLE UINT64_MAX

struct stitch {
    const struct segment *segment;
    const struct decoded_chunk *chunk;
    struct call_stack *stack; /* as of the segment's start, shared within a batch; may be NULL */
    uint64_t first_sample;    /* the index of a run's first sampled instruction, if it is so low */
    uint64_t period;          /* how many instructions its samples stand for */
    uint32_t skip;            /* how many of its samples are left out */
    bool starts_trace, ends_trace;
    bool has_new_problem;
};

struct stitcher *stitcher_new(const struct block_table *table, const struct itrace *itrace,
                              bool keeps_call_stacks);
void stitcher_free(struct stitcher *stitcher);
DEFINE_CLEANUP(stitcher)

struct stitch stitcher_add(struct stitcher *stitcher, const struct placed_segment *placed);

/* Later stitches get call stacks of their own, so that another worker can take them. */
void stitcher_end_batch(struct stitcher *stitcher);

/* The stitches made so far are no longer in use. */
void stitcher_reuse_stacks(struct stitcher *stitcher);
