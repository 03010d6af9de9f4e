/* `stat record`: writes counts as a recording that perf's `stat report` and `script` read too. */
#pragma once

#include "capture/record/destination.h"
#include "event/selection.h"
#include "linux/kernel_interface.h"
#include "perfdata/writer.h"
#include "sample/stat_counts.h"

/* Set the first four members and zero the rest. */
struct stat_saving {
    const struct kernel *kernel;
    struct event_selection *selection;
    char *const *command_line;
    struct stat_config config;
    struct destination destination;
    struct writer *writer;
};

/* "-" is standard output. */
struct error *stat_saving_start(struct stat_saving *saving, const char *path,
                                const struct stat_counts *counts);

/* Writes the totals so far. */
struct error *stat_saving_add(struct stat_saving *saving, const struct stat_counts *counts,
                              bool is_final);
struct error *stat_saving_finish(struct stat_saving *saving);
void stat_saving_release(struct stat_saving *saving);
