/*
 * What happened at each place in the code: samples, straight runs and taken branches. Branch
 * stacks give a sample of the runs and branches, and a trace gives all of them, in the same form.
 * Every table is sorted by place, so what concerns one function lies together.
 */
#pragma once

#include "base/vector.h"
#include "object/object.h"
#include "sample/sink.h"

struct place {
    struct object *object; /* NULL where nothing was mapped */
    uint64_t offset;
};

int place_compare(struct place a, struct place b);

/* As objdump shows it; the offset if the file is not there. */
uint64_t place_address(struct place place);

/* The index of the first row of a table that is not before `place`. */
#define CODE_TABLE_FIND(table, member, place) \
    PARTITION_POINT(row_, (table)->count, place_compare((table)->items[row_].member, place) < 0)

struct code_weight {
    uint64_t samples, period;
};

static inline void code_weight_add(struct code_weight *sum, struct code_weight more)
{
    sum->samples += more.samples;
    sum->period += more.period;
}

/* An event that has samples, or the instructions that a trace executed. */
struct code_column {
    const char *name;
    struct code_weight total;
    bool is_traced;
};

struct code_hit {
    struct place place;
    uint32_t column;
    struct code_weight weight;
};

struct branch_tally {
    uint64_t count;
    uint64_t judged, mispredicted; /* how many say how they were predicted; how many wrongly */
    uint64_t timed, cycles;        /* how many give cycles since the branch before; their sum */
};

void branch_tally_add(struct branch_tally *sum, const struct branch_tally *more);

static inline double branch_tally_mean_cycles(const struct branch_tally *tally)
{
    return tally->timed ? (double)tally->cycles / (double)tally->timed : 0;
}

/* Execution ran straight from the instruction at `first` to the one at `last`. */
struct code_range {
    struct place last;
    uint64_t first; /* an offset in the same object */
    bool runs_on;   /* it went on to the next instruction, perhaps after an interrupt */
    struct branch_tally tally;
};

struct code_edge {
    struct place from, to;
    enum branch_kind kind; /* BRANCH_NONE if unknown */
    uint8_t target_mode;   /* an enum cpu_mode */
    bool in_transaction;
    struct branch_tally tally;
};

/* From this place up to the next step's, every instruction ran `count` times. */
struct code_step {
    struct place place;
    uint64_t count;
};

struct code_counts {
    VECTOR(struct code_column) columns;
    VECTOR(struct code_hit) hits;
    VECTOR(struct code_range) ranges;
    VECTOR(struct code_edge) edges;
    VECTOR(struct code_step) steps;
    bool is_exact;            /* from a trace: code outside every range never ran */
    bool has_filtered_stacks; /* some stacks hold only some types of branch, and give no ranges */
};

/* How often the ranges ran through a place. */
uint64_t code_counts_executions(const struct code_counts *counts, struct place place);

void code_counts_free(struct code_counts *counts);
DEFINE_CLEANUP(code_counts)

/* Whether the processor, rather than the instruction, changed the flow, or the trace did. */
bool branch_kind_leaves_program(enum branch_kind kind);
