/* A point in a recording, finer than its clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Changes count from their own moment on. `order` breaks ties: a record's place in the input. */
struct moment {
    uint64_t time, order;
};

/* After every change. */
#define LAST_MOMENT ((struct moment){UINT64_MAX, UINT64_MAX})

/* After every change at that time. */
#define LAST_MOMENT_AT(time) ((struct moment){time, UINT64_MAX})

static inline bool moment_is_before(struct moment a, struct moment b)
{
    return a.time != b.time ? a.time < b.time : a.order < b.order;
}
