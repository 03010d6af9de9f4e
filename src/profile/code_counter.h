/* The sink that gathers code counts from samples, branch stacks and a trace's flows. */
#pragma once

#include "profile/code_counts.h"

struct code_counter_options {
    unsigned jobs;
    const struct location_table *locations;
    bool skips_hits;          /* only ranges and edges are wanted */
    bool stacks_are_filtered; /* by --branch-filter, so that they give no ranges */
    bool keeps_history;       /* for code_history_of */
    /* Optional: a function that will be listed. Its line table is read while counting goes on. */
    const char *expected_symbol;
};

struct code_counter *code_counter_new(const struct code_counter_options *options);
void code_counter_free(struct code_counter *counter);
DEFINE_CLEANUP(code_counter)

/* Another sink may call this one's functions to count in the same run. */
struct sink code_counter_sink(struct code_counter *counter);

/* Merges what was counted so far. No worker may be running. */
struct code_counts *code_counter_merge(const struct code_counter *counter);
