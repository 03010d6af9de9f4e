/* What a capture watches: some threads wherever they run, or everything on some CPUs. */
#pragma once

#include "base/cpu_list.h"
#include "base/text.h"
#include "linux/kernel_interface.h"

/* As users type them. Absent texts are NULL. */
struct target_options {
    const char *pids, *tids, *user, *cpus;
    bool all_cpus;
    bool per_thread;
    text_list cgroups;      /* one for each event in turn, "" for none; a single one serves all */
    bool lists_all_threads; /* with `per_thread`, -a means each existing thread, as in stat */
};

void target_options_release(struct target_options *options);

static inline bool target_names_threads(const struct target_options *options)
{
    return options->pids || options->tids || options->user;
}

static inline bool target_names_cpus(const struct target_options *options)
{
    return options->all_cpus || options->cpus;
}

/* Threads override CPUs. */
static inline bool target_watches_cpus(const struct target_options *options)
{
    return target_names_cpus(options) && !target_names_threads(options);
}

enum target_kind {
    TARGET_WORKLOAD, /* the command, from its exec on */
    TARGET_THREADS,  /* threads that exist already; a command only sets the duration */
    TARGET_CPUS,     /* likewise */
};

struct target_thread {
    int32_t pid, tid;
};

struct target {
    enum target_kind kind;
    VECTOR(struct target_thread) threads; /* by rising tid; {-1, -1} alone for TARGET_CPUS */
    cpu_list cpus;                        /* those of -C, else the online ones */
    cpu_list online_cpus;
    bool is_per_thread;      /* --per-thread was given and applies */
    bool tolerates_refusals; /* the threads were found, not named: skip those out of reach */
    const text_list *cgroups;
};

/*
 * `workload` is the held command's pid, or 0. With neither it nor an option, the target is every
 * CPU. Where options conflict, perf's precedence holds and a warning says so. Release the target
 * on failure too; `options` must outlive it.
 */
struct error *target_resolve(const struct kernel *kernel, const struct target_options *options,
                             pid_t workload, struct target *target);

/* Whether any of the threads still runs. Always true for TARGET_CPUS. */
bool target_is_alive(const struct kernel *kernel, const struct target *target);

void target_release(struct target *target);
