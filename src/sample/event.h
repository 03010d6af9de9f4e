/* One event of a recording: what was counted, and what each of its samples holds. */
#pragma once

#include <stdbool.h>

#include "base/vector.h"
#include "sample/attr.h"

struct event {
    struct event_attr attr;
    const char *name; /* as perf shows it; printable */
    uint32_t index;   /* its place in the recording's list */
    VECTOR(uint64_t) ids;
    const struct event *leader; /* itself unless it is a later member of a group */
    uint32_t group_size;        /* of a leader, itself included; 0 outside a group */
    const char *group_name;     /* NULL if it has none */
    bool is_synthesized;        /* made from hardware trace */
};

typedef VECTOR(struct event *) event_list;

/* A dummy event carries only records about tasks and mappings. */
static inline bool event_is_dummy(const struct event *event)
{
    return event->attr.type == PERF_TYPE_SOFTWARE && event->attr.config == PERF_COUNT_SW_DUMMY;
}
