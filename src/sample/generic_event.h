/* The hardware, software and cache events that the kernel defines for every processor. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "sample/attr.h"

/* On mixed core types, the upper half of a hardware or cache event's config is a PMU's type. */
enum { GENERIC_EVENT_PMU_SHIFT = 32 };

struct generic_event {
    uint32_t type;
    uint64_t config;
    const char *name;
    const char *alias; /* or NULL */
    const char *description;
};

/* The hardware and software events. The last has no name. */
extern const struct generic_event generic_events[];

/* Sets the type and config for any spelling of a generic event, in any case. */
bool generic_event_parse(const char *name, struct event_attr *attr);

/* Whether the attr is the generic event of that name, on whichever core type. */
bool generic_event_is(const struct event_attr *attr, const char *name);

/* Appends the usual name. False if there is no such event. */
bool generic_event_name(uint32_t type, uint64_t config, struct buffer *out);

static inline uint64_t generic_cache_config(unsigned cache, unsigned operation, unsigned result)
{
    return cache | operation << 8 | result << 16;
}
