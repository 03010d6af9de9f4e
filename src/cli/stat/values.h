/* What the parts of the stat command share: its options, and the steps that use them. */
#pragma once

#include "base/file.h"
#include "capture/stat/run.h"
#include "cli/command.h"
#include "output/stat/printer.h"

struct stat_values {
    struct event_selection selection;
    ratio_list ratios;
    unsigned detail;
    bool counts_nothing, all_user, all_kernel;
    const char *core_type, *pmu, *each_cgroup;

    struct target_options target;
    struct stat_schedule schedule;
    bool no_inherit, syncs;
    unsigned repeat; /* 0: until interrupted */
    const char *before, *after, *control;

    struct stat_config config;
    bool has_aggregation;
    struct stat_style style;
    bool merges_core_types, hides_zeros, clears_screen, has_summary, has_run_table;
    const char *output;
    bool appends;
    unsigned log_fd;

    const char *recording; /* of `stat record` or `stat report`; else NULL */

    /* Settled by stat_choose_events. */
    size_t first_optional;
    text_list cgroup_of_copy;
};

/* Completes the selection from the defaults and the options that add to it or change it. */
struct error *stat_choose_events(struct stat_values *values);

/* A table on its way to the user's output. A zeroed display may be released. */
struct stat_display {
    const struct stat_values *values;
    struct stat_printer printer;
    struct output_file file; /* that of -o */
    cpu_topology topology;
    ratio_list incidental_ratios;
    struct stat_table table;
    bool has_table;
};

struct error *stat_display_open(struct stat_display *display, const struct stat_values *values);

/* Makes the table, once the counters are known and `topology` is filled. */
void stat_display_start(struct stat_display *display, struct stat_config config,
                        const struct stat_counts *counts, bool watches_all_threads);
struct error *stat_display_interval(struct stat_display *display, const struct stat_counts *counts);
struct error *stat_display_result(struct stat_display *display, const struct stat_result *result);
void stat_display_release(struct stat_display *display);

struct error *stat_count(struct invocation *invocation, struct operands command);
struct error *stat_report(struct invocation *invocation);
