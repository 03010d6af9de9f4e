/* The selected events, opened as counters on a target and read into `counts`. */
#pragma once

#include <sys/resource.h>

#include "capture/open_events.h"
#include "sample/stat_counts.h"

struct counter_options {
    bool inherits;       /* also count the threads and processes that the target starts */
    bool starts_at_exec; /* else they wait for open_events_enable */
    /* If not empty, the selection is as many copies of one list, and each copy has its cgroup. */
    const text_list *each_cgroup;
    size_t first_optional; /* in that list, the events from this index on are defaults */
    void (*before_attempt)(const struct selected_event *event); /* as in open_options */
};

/* Zeroed counters may be released. */
struct counters {
    struct open_events set;
    struct stat_counts counts;
};

/* An event that this machine lacks is marked so; it is an error only if they all are. */
struct error *counters_open(struct counters *counters, const struct kernel *kernel,
                            const struct target *target, struct event_selection *selection,
                            struct counter_options options);

/* `usage` is that of a workload that has ended, or NULL. */
struct error *counters_read(struct counters *counters, uint64_t elapsed_ns,
                            const struct rusage *usage);

void counters_release(struct counters *counters);

uint64_t timeval_ns(struct timeval time);
