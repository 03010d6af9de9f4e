/*
 * A table as lines that fold: rows, the levels of a hierarchy, and call trees, which are built only
 * for rows that are open. Lines are known by a hash of their text and that of the lines above them,
 * so what is open stays so when the table is made anew.
 */
#pragma once

#include "base/hash_map.h"
#include "view/report/report.h"

enum fold { FOLD_NONE, FOLD_CLOSED, FOLD_OPEN };

struct outline_line {
    uint64_t key;
    const struct report_row *row;
    const struct call_node *node; /* NULL on the row's own line */
    uint64_t parent_period;       /* of the node that forks into this one */
    uint16_t depth;
    bool goes_on; /* all the samples of the line above pass through this frame too */
    enum fold fold;
};

DEFINE_HASH_MAP(outline_keys, uint64_t, bool, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(outline_trees, const struct report_row *, struct call_node *, hash_pointer,
                EQUAL_SCALARS)

struct outline {
    const struct report *report;
    const struct report_table *table; /* or NULL */
    enum row_calls calls;
    VECTOR(struct outline_line) lines;

    struct outline_keys is_open;
    struct outline_trees trees;
    struct call_tree scratch;
};

/* Starts on a table that is new, or whose trees are to go the other way. A zeroed outline will do.
 */
void outline_load(struct outline *outline, const struct report *report,
                  const struct report_table *table, enum row_calls calls);
void outline_release(struct outline *outline);

/* These change `lines`. */
void outline_set_open(struct outline *outline, size_t line, bool is_open);
void outline_open_below(struct outline *outline, size_t line);
void outline_open_all(struct outline *outline); /* of the rows, those above -g's threshold */
void outline_close_all(struct outline *outline);

/* The index of the line with this key, or SIZE_MAX. */
size_t outline_find(const struct outline *outline, uint64_t key);

/* The index of the line at the top level that this one belongs to. */
size_t outline_top_of(const struct outline *outline, size_t line);

static inline uint32_t outline_site_of(const struct outline_line *line)
{
    return line->node ? line->node->site : line->row->site;
}
