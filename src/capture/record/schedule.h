/* The option values that say when things happen during a recording. */
#pragma once

#include "base/error.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>

/* -D. Sampling starts off, and is switched on and off in turn at these times. */
struct delay {
    bool is_set;
    VECTOR(uint64_t) milliseconds;
};

/* "MS", "-1" for never, or "FROM-TO,FROM-TO...". */
struct error *delay_parse(const char *text, struct delay *delay);

/* --switch-output. Zeros mean never. */
struct switching {
    bool on_signal;
    uint64_t bytes, seconds;
};

/* "signal", a size or a time, or several with commas. */
struct error *switching_parse(const char *text, struct switching *switching);

static inline bool switching_is_set(const struct switching *switching)
{
    return switching->on_signal || switching->bytes || switching->seconds;
}

/* --snapshot. */
struct snapshots {
    bool are_on, at_exit;
    uint64_t bytes; /* 0 for the whole AUX area */
};

/* An optional "e", then an optional size. */
struct error *snapshots_parse(const char *text, struct snapshots *snapshots);
