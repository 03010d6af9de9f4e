/* A report as perf's --stdio prints it. */
#pragma once

#include "base/sequencer.h"
#include "view/report/report.h"

struct report_style {
    const char *separator;   /* between columns, in place of spaces; or NULL */
    VECTOR(unsigned) widths; /* of the columns from the left; 0 or absent: as needed */
    bool is_bare;            /* only the rows, without comment lines */
    bool has_color;
    size_t most_rows; /* of each table; 0: all */
};

/* The comment lines that come before the tables: what filters fixed, and what was lost. */
void report_text_preamble(struct buffer *out, const struct report *report);

/* Formats the tables in parallel, and hands the text to `write` piece by piece. */
struct error *report_text_write(const struct report *report, const struct report_style *style,
                                sequencer_write *write, void *context);
