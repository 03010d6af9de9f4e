/*
 * Signals as something to poll, so that a capture ends in its own time: SIGINT, SIGTERM, SIGHUP,
 * SIGCHLD and SIGUSR2. SIGPIPE and SIGXFSZ are held back too, which turns them into failed writes.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"

/* A zeroed struct catches nothing. */
struct signals {
    bool are_caught;
    int fd; /* readable while a signal is waiting */
    sigset_t original_mask;
    struct sigaction original_child_action;
};

/* Call this before any thread is started; later threads inherit it. */
struct error *signals_catch(struct signals *signals);

/* The next waiting signal, or 0. */
int signals_next(const struct signals *signals);

static inline bool signal_asks_to_stop(int number)
{
    return number == SIGINT || number == SIGTERM || number == SIGHUP;
}

/* For a forked child: handles signals as perch did before signals_catch. */
void signals_restore(const struct signals *signals);

/* Drops the waiting signals and restores the original handling. */
void signals_release(struct signals *signals);

/* Ends perch by this signal, so that its parent sees what happened. */
void signals_die_by(int number);
