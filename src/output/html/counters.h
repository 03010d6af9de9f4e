/*
 * A page adds up execution counts and branch targets for what is selected. Each figure names its
 * counters (see profile/code_history.h), and only those counters' shares go into the page.
 */
#pragma once

#include "output/html/draft.h"

/* Several threads may write with it at once. */
struct page_counters {
    const struct code_counts *counts;
    atomic_bool *is_shown; /* by counter */
};

/* An array of counters for each target. */
void counters_write_targets(struct page_counters *counters, const branch_target_list *targets,
                            struct json *json);
void counters_write_listing(struct page_counters *counters, const struct listing_entry *entry,
                            struct json *json);

/* Call it last, once the draft has its history. */
void counters_add_cells(const struct page_counters *counters, const struct code_history *history,
                        struct page_draft *draft);
