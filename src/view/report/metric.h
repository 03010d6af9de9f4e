/* The numbers of a report's rows: what is summed, and the columns that are worked out from it. */
#pragma once

#include "view/call_tree.h"

enum { CPU_MODE_COUNT = CPU_MODE_GUEST_USER + 1 };

struct report_extras {
    uint64_t mode_periods[CPU_MODE_COUNT];
    uint64_t weights[PROFILE_WEIGHT_COUNT];
    struct branch_totals branches;
};

/* One row's sums for one event. */
struct report_sums {
    struct profile_weight self;
    struct profile_weight children; /* every sample with the row on its stack, `self` included */
    struct report_extras *extras;   /* NULL unless a column needs them */
};

enum metric_form {
    METRIC_SHARE,   /* value / the event's total period, in percent */
    METRIC_COUNT,   /* value / divisor, rounded down */
    METRIC_AVERAGE, /* value / divisor */
    METRIC_RATE,    /* value / divisor, in percent */
};

struct quotient {
    uint64_t value, divisor;
};

struct report_metric {
    const char *name, *alias, *header;
    enum metric_form form;
    unsigned width;
    struct quotient (*read)(const struct report_sums *sums, unsigned index);
    unsigned index;
    unsigned fields; /* enum profile_field */
    bool needs_extras;
    bool is_left_aligned;
};

/* By its name in --sort and --fields; NULL if there is none. */
const struct report_metric *report_metric_find(const char *name);
void report_metric_list_names(struct buffer *out);

/* The number that users see. `total_period` is the event's. */
double report_metric_value(const struct report_metric *metric, const struct report_sums *sums,
                           uint64_t total_period);

/* Appends it, right-aligned. Returns how many of the bytes are colour codes. */
size_t report_metric_format(struct buffer *out, const struct report_metric *metric,
                            const struct report_sums *sums, uint64_t total_period, int width,
                            bool has_color);

/* A whole number that orders rows as the metric does. */
uint64_t report_metric_rank(const struct report_metric *metric, const struct report_sums *sums);
