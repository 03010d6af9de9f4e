/*
 * A profile as one web page that needs no network or server. The page's own code is in web/; this
 * folder appends the data. Sets are finished, by function. A path of "-" is standard output.
 */
#pragma once

#include "profile/code_history.h"
#include "view/annotate/listing_set.h"
#include "view/quality.h"
#include "view/stacks/stack_set.h"

struct report_page {
    const struct session *session; /* the one that the set was made from */
    const struct stack_set *set;   /* with history */
    const struct listing_set *listings;
    struct source_texts *source_texts;
    const struct code_counts *counts;
    const struct code_history *code_history;
    const struct branch_sites *branches;
    const struct quality *quality;
};

struct error *report_page_write(const struct report_page *page, const char *path);

/* A flame graph that is coloured by the change from the set's first input to its second. */
struct error *comparison_page_write(const struct stack_set *set, uint32_t event, const char *path);
