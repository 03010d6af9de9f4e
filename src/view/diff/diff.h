/*
 * A diff sets flat reports of several recordings side by side; the first is the baseline. Events
 * and rows are matched by their text, so a function that a rebuild moved is still the same row.
 */
#pragma once

#include "base/text_pool.h"
#include "view/report/report.h"

enum diff_method { DIFF_DELTA_ABS, DIFF_DELTA, DIFF_RATIO, DIFF_WEIGHTED, DIFF_CYCLES };

struct diff_options {
    enum diff_method method;
    uint64_t baseline_weight, weight; /* for DIFF_WEIGHTED */
    bool baseline_only;
    unsigned order; /* the recording whose change sorts the rows; 0 sorts by the baseline's share */
};

/* A basic block, matched by its offsets in its function. Its `period` is cycles. */
struct diff_block {
    uint64_t start, end;
    const char *range;
    struct profile_weight *weights; /* by recording */
};

struct diff_row {
    const char **cells;             /* by column */
    struct profile_weight *weights; /* by recording */
    VECTOR(struct diff_block) blocks;
};

struct diff_column {
    const char *header;
    unsigned least_width;
    bool is_symbol;
};

struct diff_total {
    struct profile_weight weight;
    bool is_exact; /* it counted every event, and so has no noise */
};

struct diff_table {
    const char *event;
    VECTOR(struct diff_column) columns;
    struct diff_total *totals; /* by recording */
    VECTOR(struct diff_row) rows;
    struct text_id_map places; /* of the rows, by their joined cells, until diff_finish */
};

struct diff {
    struct diff_options options;
    size_t recording_count;
    const char **names; /* by recording */
    VECTOR(struct diff_table) tables;
    struct text_pool texts;
    struct arena arena;
};

struct diff *diff_new(const struct diff_options *options, size_t recording_count);
void diff_free(struct diff *diff);
DEFINE_CLEANUP(diff)

/* The options for a report that diff_add takes. */
struct report_options diff_report_options(const char *sort, bool relative_percentages);

/* Copies what it needs of a built report. The baseline's comes first. */
void diff_add(struct diff *diff, size_t recording, const struct report *report);

/* Adds the blocks of a report with `total_cycles` to rows whose keys are binary and symbol. */
void diff_add_blocks(struct diff *diff, size_t recording, const struct report *report);

/* Drops the tables that only the baseline has, and puts the rows in order. */
void diff_finish(struct diff *diff);

struct diff_change {
    enum { CHANGE_ABSENT, CHANGE_UNDEFINED, CHANGE_KNOWN } state;
    long double value; /* in percentage points, a ratio, or periods */
    bool is_noise;     /* sampling alone gives one this large more than once in 20 times */
};

/* How a row of a later recording differs from the baseline's. */
struct diff_change diff_change_of(const struct diff *diff, const struct diff_table *table,
                                  const struct diff_row *row, size_t recording);

/* The change in a block's average cycles. */
struct diff_change diff_block_change(const struct diff_block *block, size_t recording);
