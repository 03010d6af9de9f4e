/* Older kernels and older versions of perf refuse an attr that is larger than the one they know. */
#pragma once

#include <stddef.h>

#include "sample/attr.h"

/* The smallest published size, from Linux 5.13's on, that holds every field in use. */
static inline uint32_t event_attr_smallest_size(const struct event_attr *attr)
{
    const uint8_t *bytes = (const uint8_t *)attr;
    size_t used = sizeof *attr;
    while (used > offsetof(struct event_attr, config3) && !bytes[used - 1])
        used--;
    return (uint32_t)(used > offsetof(struct event_attr, simd_enabled) ? sizeof *attr
                                                                       : (used + 7) / 8 * 8);
}
