/*
 * Where only totals are wanted, stitches are not turned into samples. A tally counts how often each
 * block ran and where it led, and each distinct pair is expanded once, at the end.
 */
#pragma once

#include "hwtrace/synth/stitcher.h"

struct tally_entry {
    const struct trace_context *context;
    const struct code_block *block; /* NULL for an exception, or the start or end of the trace */
    uint64_t source;                /* the last instruction */
    struct step_branch branch;
    uint64_t count, cycles;
    uint64_t time;
};

/* One for each worker. */
struct tally *tally_new(const struct block_table *table);
void tally_free(struct tally *tally);

/* Stitches with different times are counted apart, so give few different ones. */
void tally_take(struct tally *tally, const struct stitch *stitch, uint64_t time);

/* In no particular order. Entries that are alike may come apart. */
typedef void tally_visitor(void *context, const struct tally_entry *entry);
void tally_visit(const struct tally *tally, tally_visitor *visit, void *context);
