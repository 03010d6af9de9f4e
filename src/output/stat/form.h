/* stat's three forms: text for people, and -x and -j for programs. Each follows perf 7.3. */
#pragma once

#include "base/buffer.h"
#include "view/stat/rows.h"

struct stat_style {
    const char *separator; /* for -x */
    bool is_json;
    bool groups_digits; /* in text, as the locale does */
    bool shows_only_ratios;
    bool omits_summary_label;
};

/* One printing of a table: an interval, or the result. */
struct stat_page {
    const struct stat_style *style;
    enum stat_aggregation aggregation;
    const char *time; /* of an interval, in seconds; else NULL */
    bool is_summary;  /* it follows intervals */
    bool has_heading;
    size_t run_count;
    stat_row_list rows;
    bool has_cgroups;
    struct buffer *out;
};

/* With `shows_only_ratios`: the rows of one place make one line, whose columns are these. */
struct ratio_column {
    const struct ratio *ratio;
    const struct stat_counter *counter;
    const char *title;
};

struct stat_form {
    void (*rows)(const struct stat_page *page);
    void (*ratio_heading)(const struct stat_page *page, const struct ratio_column *columns,
                          size_t count);
    /* `row` is the place's first, and `values` has one for each column. */
    void (*ratio_line)(const struct stat_page *page, const struct stat_row *row,
                       const struct ratio_column *columns, const double *values, size_t count);
};

extern const struct stat_form stat_text_form, stat_csv_form, stat_json_form;

/* How places of one kind are shown. */
struct place_style {
    const char *title; /* of its column, and its key in JSON */
    int width;
    bool shows_site_count;
};
struct place_style stat_place_style(enum stat_aggregation kind);

/* "GHz  cycles_frequency". free() it. */
char *stat_ratio_title(const struct ratio *ratio);
int stat_ratio_decimals(const struct ratio *ratio);
int stat_count_decimals(const struct stat_counter *counter);
