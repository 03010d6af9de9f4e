/* The steps of report_build, in order. */
#pragma once

#include "view/report/report.h"

/* Adds an empty table for each event or group, and notes where each event goes. */
void report_arrange_events(struct report *report);

/* Appends the rows that the keys up to `level` tell apart, in no order, and sets column widths. */
void report_table_group(const struct report *report, struct report_table *table, unsigned level,
                        row_list *rows);

void report_table_sort(const struct report *report, const struct report_table *table,
                       row_list *rows);

/* Fills the table with its rows, in order. */
void report_table_fill(const struct report *report, struct report_table *table);
