/* One table of a report: the rows of one event, or of a group of events side by side. */
#pragma once

#include "view/report/layout.h"

struct report_row {
    const struct cell *const *cells; /* by column.cell; NULL for the keys of deeper levels */
    struct report_row **children;    /* in a hierarchy, in order */
    uint32_t child_count;
    uint32_t site;        /* one of those that the row's frames are at */
    uint32_t source_site; /* where one of its samples is, or where one of its branches starts */
    uint32_t last_member; /* see struct row_member */
    uint16_t member_room, member_chunk_size;
    uint16_t level;
    uint16_t depth;            /* of its call graph; it breaks ties */
    struct report_sums sums[]; /* one for each of the table's events */
};

/*
 * An entry that counts towards a row. A row's members lie in chunks of growing size, so that
 * reading them seldom waits for memory. Each chunk opens with a link to the end of the one before,
 * or to 0.
 */
struct row_member {
    uint32_t entry;                     /* in a link, the index of a member */
    uint16_t innermost, outermost : 14; /* where on the entry's path the row is */
    uint16_t is_self : 1;               /* the sample itself was in the row */
    uint16_t is_link : 1;
};
_Static_assert(PATH_MOST_SITES <= 1 << 14, "a position must fit in a member");

/* What a table counts: an event, or its twins on different core types together. */
struct report_event {
    const char *name;
    VECTOR(const struct event *) parts;
    uint64_t samples, period; /* what percentages refer to */
};

typedef VECTOR(struct report_row *) row_list;

struct report_table {
    const char *title;   /* the event's name, or the group's */
    bool is_about_group; /* even if it shows just one member */
    VECTOR(struct report_event) events;
    VECTOR(uint32_t) entries; /* the indexes of those that it shows */
    struct report_layout layout;
    row_list rows; /* in order; of a hierarchy, the top level */
    VECTOR(struct row_member) members;
    struct arena arena;
};

void report_table_release(struct report_table *table);

/* Whether the row weighs enough for --percent-limit. */
bool report_row_is_shown(const struct report *report, const struct report_table *table,
                         const struct report_row *row);

/* Which part of each path a row's tree is made of. */
enum row_calls {
    ROW_CALLERS, /* from the row out to the root: perf's callee order */
    ROW_CALLEES, /* from the row in to the leaf */
    /* perf's caller order: the callees, but the row's own samples go from the root to the leaf. */
    ROW_CALLEES_AND_OWN_PATHS,
};

/*
 * Builds a row's tree for the table's `event`th event. The report must have stacks, and in a
 * hierarchy the row must be on the last level. Threads may do this at once, with a tree each.
 */
void report_row_calls(const struct report *report, const struct report_table *table,
                      const struct report_row *row, size_t event, enum row_calls calls,
                      struct call_threshold threshold, struct call_tree *tree);

/* The tree that the report's options ask for. False if it has nothing to show. */
bool report_row_call_graph(const struct report *report, const struct report_table *table,
                           const struct report_row *row, struct call_tree *tree);
