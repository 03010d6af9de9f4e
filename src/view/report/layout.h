/* A table's columns and the order of its rows, worked out from --sort and --fields. */
#pragma once

#include "view/report/key.h"
#include "view/report/metric.h"

/* It has a metric or a key. */
struct report_column {
    const struct report_metric *metric;
    const struct report_key *key;
    const char *name, *header;
    unsigned cell;          /* with a key: its place in a row's cells */
    unsigned level;         /* with a key: its depth in a hierarchy; otherwise 0 */
    unsigned width;         /* with a key: that of its widest cell, once the table is built */
    const char *only_value; /* the single value that a filter leaves it; else NULL */
    unsigned trace_field;   /* for the key of a tracepoint's field: its index */
    bool is_hidden;
};

enum { LAYOUT_MOST_COLUMNS = 64 };

struct report_layout {
    struct report_column columns[LAYOUT_MOST_COLUMNS]; /* from left to right */
    unsigned order[LAYOUT_MOST_COLUMNS];               /* the columns that sort rows, in turn */
    unsigned column_count, key_count, level_count;
    unsigned fields; /* enum profile_field */
    bool needs_source, needs_extras;
    bool starts_with_symbol; /* then a call graph's first frame repeats its row */
    const char *sort;        /* the keys in effect */
};

#define LAYOUT_FOR_EACH(column, layout) \
    for (__typeof__(*(layout)->columns) *column = (layout)->columns; \
         column < (layout)->columns + (layout)->column_count; column++)

/* Fails on a key that is unknown or does not suit the report's mode. */
struct error *report_layout_make(struct report_layout *layout, struct report *report,
                                 const struct event *event);

/* The column of the key with this exact name, or NULL. */
const struct report_column *report_layout_find(const struct report_layout *layout,
                                               const char *name);
