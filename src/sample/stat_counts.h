/*
 * What `stat` measures: each counter's readings at each site, a site being one thread on one CPU.
 * Live counting and a recording of it give the same data.
 */
#pragma once

#include "base/arena.h"
#include "base/cpu_list.h"
#include "sample/attr.h"

/* A counter that shares its hardware runs for only a part of the time that it is enabled. */
struct stat_reading {
    uint64_t value, enabled, running;
};

struct stat_site {
    int cpu;                      /* -1: wherever the thread runs */
    uint32_t thread;              /* an index into `threads` */
    struct stat_reading total;    /* since counting began */
    struct stat_reading previous; /* the total when the current interval began */
};

struct stat_counter {
    struct event_attr attr;
    const char *name, *unit;
    const char *pmu;    /* NULL unless it is one of several that share a name */
    const char *cgroup; /* or NULL */
    const char *base_name;
    double scale;
    size_t origin; /* equal for the counters that one name expanded to */
    bool is_on_core_pmu, is_per_core, is_per_package, is_snapshot;
    bool is_supported;
    bool is_optional; /* nobody asked for it, so it is left out where it is not supported */
    VECTOR(struct stat_site) sites;
};

enum { STAT_COMM_SIZE = 16 };

struct stat_thread {
    int32_t tid; /* -1: all */
    char comm[STAT_COMM_SIZE + 1];
};

typedef VECTOR(struct stat_thread) stat_thread_list;

/* Zeroed counts are empty. */
struct stat_counts {
    VECTOR(struct stat_counter) counters;
    stat_thread_list threads;
    cpu_list cpus;        /* empty if threads were followed */
    uint64_t elapsed_ns;  /* since counting began */
    uint64_t previous_ns; /* the same when the current interval began */
    struct arena arena;
};

/* What each line of the result sums over. The values are those that perf 7 records. */
enum stat_aggregation {
    STAT_BY_CPU,
    STAT_GLOBAL,
    STAT_BY_SOCKET,
    STAT_BY_DIE,
    STAT_BY_CLUSTER,
    STAT_BY_CACHE,
    STAT_BY_CORE,
    STAT_BY_THREAD,
    STAT_BY_NODE = 9,
};

/* How counts were asked to be shown, which a recording remembers. */
struct stat_config {
    enum stat_aggregation aggregation;
    unsigned cache_level; /* 0: the last */
    unsigned interval_ms; /* 0: none */
    bool scales;          /* make up for the time that a counter did not run */
};

/* The site's total, or what it gained in the current interval. */
struct stat_reading stat_site_reading(const struct stat_counter *counter,
                                      const struct stat_site *site, bool only_interval);

void stat_counts_begin_interval(struct stat_counts *counts);
void stat_counts_release(struct stat_counts *counts);
