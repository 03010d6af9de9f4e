/* The bulk of a page: the tree of stacks and the samples, as columns of LEB128 numbers. */
#pragma once

#include "base/json.h"
#include "view/stacks/wall_time.h"

struct page_point {
    uint64_t tick, weight;
    uint32_t node, spot;
    uint32_t stack_end, sample_count;
};

/* A zeroed one is empty. Add the tree and any series, then take the numbers. */
struct page_columns {
    struct buffer climbs, frames, times, nodes, weights, spots, stack_ends, sample_counts;
    size_t node_count;
    VECTOR(struct page_point) points; /* the series being gathered, by tick */
};

/*
 * `waits` has a bit for each kind of wait at each node, or is NULL. Each such wait becomes a child,
 * whose frame is its kind plus the set's number of functions. Returns the page's number for each
 * node, to be released with free().
 */
uint32_t *columns_add_tree(struct page_columns *columns, const struct stack_set *set,
                           const uint8_t *waits);

/* The page's number of the child for a wait, given that of its node and the node's bits. */
static inline uint32_t columns_wait_node(uint32_t node, uint8_t waits, enum wait_kind kind)
{
    return node + 1 + (uint32_t)__builtin_popcount(waits & ((1U << kind) - 1));
}

/*
 * Moves the points, if there are any, into the columns, and describes them in `json`. `event` is
 * NO_ID for waits. Points that differ only in weight and number become one.
 */
void columns_end_series(struct page_columns *columns, struct json *json, uint32_t thread,
                        uint32_t event);

void columns_append_block(const struct page_columns *columns, struct buffer *page);
void columns_release(struct page_columns *columns);
