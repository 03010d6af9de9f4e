/*
 * The command that is measured. It is forked first and held before its exec, so that events can be
 * opened on it and start with the exec. It keeps perch's terminal, process group and signal mask.
 */
#pragma once

#include <stdbool.h>
#include <sys/resource.h>
#include <sys/types.h>

#include "capture/signals.h"

/* A shell adds this to the number of the signal that ended a command. */
enum { STATUS_SIGNALLED = 128 };

/* A zeroed workload is none. */
struct workload {
    pid_t pid;
    const char *name;
    int channel; /* to the held child */
    bool is_held, has_ended;
    int wait_status; /* these two once it has ended */
    struct rusage usage;
};

struct workload_options {
    const struct signals *signals; /* if signals are being caught: the child gets them back */
    bool output_to_stderr;         /* standard output carries a recording */
};

/* `argv` ends with NULL. Call this before any thread is started. */
struct error *workload_prepare(struct workload *workload, char *const *argv,
                               struct workload_options options);

/* Lets it exec, and fails if that does. */
struct error *workload_start(struct workload *workload);

/* Whether it has ended. With `block`, waits until it has. */
bool workload_reap(struct workload *workload, bool block);

/* Sends SIGTERM unless it has ended, and waits. */
void workload_terminate(struct workload *workload);

/* As a shell would give it: the exit code, or 128 plus the signal. */
int workload_exit_status(const struct workload *workload);

/* Ends a workload that is still held or running. */
void workload_release(struct workload *workload);
