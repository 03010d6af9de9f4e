/*
 * Applies branch filters after the fact: the user's --branch-filter, and the one that `record`
 * noted because the processor refused it. Each worker has a selector of its own.
 */
#pragma once

#include "pipeline/resolver.h"
#include "sample/branch_filter.h"

struct branch_selector {
    uint64_t filter;        /* the user's, or 0 */
    uint64_t unknown_count; /* branches that a filter dropped because their type is unknown */
    VECTOR(uint8_t) kinds;  /* by location: 1 + its instruction's branch_kind, or 0 if not read */
    VECTOR(struct branch_entry) entries;
    VECTOR(struct resolved_branch) resolved;
    VECTOR(uint64_t) counters;
    struct sample_details details;
};

static inline bool branch_selector_applies(const struct branch_selector *selector,
                                           const struct sample *sample)
{
    return (sample->branch_count || sample->branch_kind != BRANCH_NONE) &&
           (selector->filter || branch_filter_deferred(&sample->event->attr));
}

/*
 * Leaves the accepted entries in the sample's branch stack, resolved, until the next call. False if
 * the sample is itself a traced branch that the filter rejects. The sample's task must be set.
 */
bool branch_selector_apply(struct branch_selector *selector, struct resolver *resolver,
                           const struct location_table *locations, struct sample *sample);

/* Warns of the branches that all the selectors together dropped for an unknown type, if any. */
void branch_selector_explain(uint64_t unknown_count);

void branch_selector_release(struct branch_selector *selector);
