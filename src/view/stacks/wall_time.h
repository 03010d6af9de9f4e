/* When a thread ran and where it waited, from its context switches. */
#pragma once

#include "view/stacks/stack_set.h"

enum wait_kind {
    WAIT_BLOCKED,
    WAIT_BLOCKED_NEARBY, /* the stack is what the samples before and after it have in common */
    WAIT_PREEMPTED,
    WAIT_KIND_COUNT,
};

struct thread_wait {
    uint64_t time, length;
    uint32_t node;
    enum wait_kind kind;
};

struct wall_time {
    uint64_t running;                 /* in nanoseconds */
    VECTOR(struct thread_wait) waits; /* those whose both ends were recorded, by time */
};

/* Whether the event's samples are taken as a thread leaves its processor. */
bool event_samples_switches(const struct event *event);

/* `switch_event` is such an event of the set, whose stacks place waits exactly, or NO_ID. */
struct wall_time wall_time_of(const struct stack_set *set, const struct stack_thread *thread,
                              uint32_t switch_event);
void wall_time_release(struct wall_time *wall);
