/* One run of stat: opens the counters, starts the command if there is one, and waits for the end.
 */
#pragma once

#include "capture/control.h"
#include "capture/stat/counters.h"
#include "capture/workload.h"

enum { STAT_STARTS_DISABLED = -1 };

struct stat_schedule {
    int delay_ms;            /* before counting starts, or STAT_STARTS_DISABLED */
    unsigned interval_ms;    /* 0: none */
    unsigned interval_count; /* 0: no limit */
    unsigned timeout_ms;     /* 0: none */
};

/* An error from either call ends the run. */
struct stat_observer {
    void *context;
    struct error *(*start)(void *context, const struct stat_counts *counts);
    struct error *(*interval)(void *context, const struct stat_counts *counts);
};

struct stat_plan {
    const struct kernel *kernel;
    const struct signals *signals;
    struct control *control;
    const struct target_options *target;
    struct event_selection *selection;
    char *const *command; /* or NULL */
    bool command_output_to_stderr;
    struct counter_options counters;
    struct stat_schedule schedule;
    struct stat_observer observer;
};

/* Zero it first, and release it whatever happens. */
struct stat_run {
    struct workload workload;
    struct target target;
    struct counters counters; /* their counts are final once the run has ended */
    int stop_signal;          /* what interrupted it, or 0 */
    bool ended_the_command;   /* so the command's status means nothing */
};

struct error *stat_run(const struct stat_plan *plan, struct stat_run *run);
void stat_run_release(struct stat_run *run);
