/*
 * stat's result as data: a cell for each line (a counter, or several merged) at each place (a CPU,
 * a core, a thread, or everything). Adding several runs gives means and their uncertainty.
 */
#pragma once

#include "base/text_pool.h"
#include "event/ratio.h"
#include "sample/cpu_topology.h"
#include "sample/stat_counts.h"

/* A running mean and variance. */
struct series {
    size_t count;
    double mean, squared_deviations;
};
double series_error_of_mean(const struct series *series);
double series_error_percent(const struct series *series);

struct stat_table_options {
    struct stat_config config;
    const cpu_topology *topology;
    bool merges_core_types;
    bool hides_zeros;
    bool hides_idle_threads;
    const ratio_list *ratios;
    const ratio_list *incidental_ratios; /* shown only where they have a value */
};

#define NO_LINE SIZE_MAX
enum { MOST_RATIOS_OF_A_LINE = 2 };

/* Its operands are lines. A denominator of NO_LINE is the elapsed time. */
struct line_ratio {
    const struct ratio *ratio;
    size_t numerator, rival, denominator;
    bool is_incidental;
};

struct stat_line {
    struct stat_counter counter; /* the first of those merged, without sites */
    bool is_hidden;
    bool sums_core_types;
    struct line_ratio ratios[MOST_RATIOS_OF_A_LINE];
    size_t ratio_count;
};

struct stat_cell {
    struct series value, enabled, running;
    unsigned site_count;
};

enum { PLACE_KEY_SIZE = 4 };

struct stat_place {
    enum stat_aggregation kind;
    const char *label;       /* "CPU3", "S0-D0-C1", "bash-17"; "" for everything */
    int key[PLACE_KEY_SIZE]; /* the numbers in the label */
    struct stat_cell *cells; /* one for each line */
};

struct stat_table {
    struct stat_table_options options;
    VECTOR(struct stat_line) lines;
    VECTOR(size_t) line_of_counter;
    VECTOR(struct stat_place) places;
    struct text_pool labels; /* a label's id is its place's index */
    struct series elapsed;   /* in nanoseconds */
    struct arena arena;
};

/* The counters' texts must outlive the table. */
void stat_table_init(struct stat_table *table, const struct stat_table_options *options,
                     const struct stat_counts *counts);

/* Adds one run of the same counters: all of it, or only its current interval. */
void stat_table_add(struct stat_table *table, const struct stat_counts *counts, bool only_interval);

/* Forgets the runs. */
void stat_table_clear(struct stat_table *table);
void stat_table_release(struct stat_table *table);

/* For the table's own use: finds the operands of each ratio among the lines. */
void stat_table_attach_ratios(struct stat_table *table);
