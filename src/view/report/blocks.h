/* --total-cycles: the basic blocks between a recording's branches, by the cycles spent in them. */
#pragma once

#include "view/report/report.h"

struct block {
    const struct site *start, *end;
    uint64_t count, cycles;
};

struct block_table {
    VECTOR(struct block) blocks; /* most cycles first */
    uint64_t cycles;             /* also those of branches that end no known block */
    double average_cycles;       /* the sum of every block's average */
};

/* Fails if the built report cannot give true blocks with cycles. */
struct error *block_table_check(const struct report *report);

/* For the first event of one of the tables of a report in the mode REPORT_BLOCKS. */
struct block_table block_table_make(const struct report *report, const struct report_table *table);
void block_table_release(struct block_table *blocks);

static inline double block_average_cycles(const struct block *block)
{
    return (double)block->cycles / (double)block->count;
}
