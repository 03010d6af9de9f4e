/*
 * A branch filter that the processor refused, so that analysis has to apply it. It travels in the
 * recorded attr's sig_data, which means nothing without `sigtrap`: perf ignores it there, and it
 * survives pipes, rewriting and a killed recorder, as a header feature would not.
 */
#pragma once

#include <stdbool.h>

#include "sample/attr.h"

#define PENDING_FILTER_MARK UINT64_C(0x4252464c) /* "BRFL", in the upper half */

static inline void event_attr_set_pending_branch_filter(struct event_attr *attr, uint64_t filter)
{
    attr->sig_data = PENDING_FILTER_MARK << 32 | (uint32_t)filter;
}

/* The branch_sample_type that the user asked for, or 0 if the hardware applied it. */
static inline uint64_t event_attr_pending_branch_filter(const struct event_attr *attr)
{
    bool is_marked = !attr->sigtrap && attr->sig_data >> 32 == PENDING_FILTER_MARK;
    return is_marked ? (uint32_t)attr->sig_data : 0;
}
