/*
 * The code that jitdumps have logged and the timeline has not reached yet. Each dump is read when
 * its process announces it; its mappings are then made between the recording's own changes.
 */
#pragma once

#include "object/store.h"
#include "task/timeline.h"

struct jit_queue {
    timed_mappings mappings;
    size_t next;
    struct thread_id thread;
    uint64_t order; /* of the announcement */
};

/* A zeroed schedule is empty. */
typedef VECTOR(struct jit_queue) jit_schedule;

void jit_schedule_add(jit_schedule *schedule, struct object *jitdump, struct thread_id thread,
                      struct moment when);

/* Makes the mappings that are not later than `limit`, in time order. */
void jit_schedule_apply(jit_schedule *schedule, struct timeline *timeline, struct moment limit);

void jit_schedule_release(jit_schedule *schedule);
