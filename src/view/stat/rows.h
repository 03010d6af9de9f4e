/* The cells of a stat table that are shown, in perf's order. */
#pragma once

#include "view/stat/table.h"

struct row_ratio {
    const struct ratio *ratio;
    double value; /* NaN if an operand was not counted, or the denominator is zero */
};

struct stat_row {
    const struct stat_place *place;
    const struct stat_counter *counter;
    const char *absence; /* "<not supported>" or "<not counted>"; NULL if there is a value */
    double value;        /* in the counter's unit */
    double error_percent;
    uint64_t running_ns;
    double running_percent;
    unsigned site_count;
    struct row_ratio ratios[MOST_RATIOS_OF_A_LINE];
    size_t ratio_count;
};
typedef VECTOR(struct stat_row) stat_row_list;

/* With `by_place`, the rows of a place are together even where perf's order would part them. */
void stat_table_rows(const struct stat_table *table, bool by_place, stat_row_list *rows);
