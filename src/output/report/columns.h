/* The column headings of a report's table, and its rows without their call graphs. */
#pragma once

#include "output/report/text.h"

/* A table with the widths that its columns are printed at. */
struct table_text {
    const struct report *report;
    const struct report_table *table;
    const struct report_style *style;
    unsigned widths[LAYOUT_MOST_COLUMNS];
    bool is_width_forced[LAYOUT_MOST_COLUMNS];
};

struct table_text table_text_make(const struct report *report, const struct report_table *table,
                                  const struct report_style *style);

void table_text_headings(struct buffer *out, const struct table_text *text);

/* One line, with its newline. */
void table_text_row(struct buffer *out, const struct table_text *text,
                    const struct report_row *row);

/* In a hierarchy: the line that stands for a row's children when --percent-limit hides them all. */
void table_text_hidden_children(struct buffer *out, const struct table_text *text,
                                const struct report_row *row);
