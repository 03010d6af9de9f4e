/* A page being put together. web/src/types.d.ts describes the members of its summary. */
#pragma once

#include "output/html/columns.h"
#include "output/html/page.h"

struct page_draft {
    const struct stack_set *set;
    struct buffer summary, blocks;
    struct json json; /* inside the summary's object */
    struct page_columns columns;
    uint32_t *listing_of_function; /* NO_INDEX for none */
    uint64_t start, duration;      /* of the timeline */
};

void draft_start(struct page_draft *draft, const struct stack_set *set);
void draft_add_event(struct page_draft *draft, const char *name, bool is_time);

/* Adds the functions and the columns, and writes the file. */
struct error *draft_write(struct page_draft *draft, const char *path);
void draft_release(struct page_draft *draft);

/* The tree, and the threads with their samples and waits. */
void draft_add_history(struct page_draft *draft, const struct report_page *page);

/* Listings and indirect branches. It comes after the history. */
void draft_add_code(struct page_draft *draft, const struct report_page *page);
