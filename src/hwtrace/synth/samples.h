/* Turns stitches into instruction and branch samples. Each worker has its own sampler. */
#pragma once

#include "hwtrace/synth/stitcher.h"

struct sample_recipe {
    const struct block_table *table;
    struct itrace itrace;
    const struct event *instruction_event, *branch_event; /* NULL where none are made */
    bool has_times;
    void *context;
    void (*deliver)(void *context, unsigned worker, struct sample *sample);
};

struct sampler {
    const struct sample_recipe *recipe;
    unsigned worker;
    struct sample sample; /* what all of a segment's samples share stays in place */
    uint32_t skip;
    struct branch_entry branches[ITRACE_MOST_ENTRIES];
    uint64_t chain[2 * ITRACE_MOST_ENTRIES];
};

/* The stitches of one batch must come in order. */
void sampler_take(struct sampler *sampler, const struct stitch *stitch);

/* Roughly what sampler_take will cost, counted in steps that make no sample. */
uint64_t sample_recipe_cost(const struct sample_recipe *recipe, const struct stitch *stitch);

/* A sample of no event yet, that stands for one, made by this thread at this time. */
struct sample sample_in_context(const struct trace_context *context, uint64_t time);
void sample_set_event(struct sample *sample, const struct event *event);

/* Points the sample at the instruction `offset` bytes into the block. */
static inline void sample_set_instruction(struct sample *sample, const struct code_block *block,
                                          size_t offset)
{
    sample->ip = block_start(block) + offset;
    sample->isa = block->isa;
    sample->instruction =
        (struct span){block->code + offset, block_instruction_size(block, offset)};
}
