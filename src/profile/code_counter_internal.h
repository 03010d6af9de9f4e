/* The tables that a code counter's workers fill, and that its merge reads. */
#pragma once

#include "base/hash_map.h"
#include "profile/code_history.h"
#include "profile/time_slicer.h"

/*
 * A straight run and the branch that ended it, so that an entry of a branch stack costs one lookup.
 * Without `first` there is no run, and without `target` no branch.
 */
struct flow_key {
    location_id first, last, target;
    uint8_t kind; /* of a recorded branch, only if its type was saved */
    uint8_t in_transaction, is_traced, padding;
};

static inline uint64_t flow_key_hash(struct flow_key key)
{
    return hash_pair((uint64_t)key.first << 32 | key.last, (uint64_t)key.kind << 32 | key.target);
}

struct hit_key {
    uint32_t event;
    location_id location;
};

static inline uint64_t hit_key_hash(struct hit_key key)
{
    return hash_u64((uint64_t)key.event << 32 | key.location);
}

DEFINE_HASH_MAP(flow_map, struct flow_key, struct branch_tally, flow_key_hash, EQUAL_STRUCTS)
DEFINE_HASH_MAP(hit_map, struct hit_key, struct code_weight, hit_key_hash, EQUAL_STRUCTS)
DEFINE_HASH_MAP(flow_count_map, struct flow_key, uint64_t, flow_key_hash, EQUAL_STRUCTS)
DEFINE_HASH_MAP(cell_map, struct code_cell_key, struct flow_count_map, HASH_STRUCT, EQUAL_STRUCTS)

struct code_counter_worker {
    _Alignas(CACHE_LINE) struct flow_map flows;
    struct hit_map hits;
    struct time_slicer slicer;
    struct cell_map cells;
    struct flow_count_map *cell; /* of what is being counted; NULL without history */
    bool has_traced_flows, has_traced_cycles, has_filtered_stacks;
};

struct code_counter {
    struct code_counter_options options;
    const event_list *events;
    atomic_bool has_met_symbol;
    struct code_counter_worker *workers;
};

/* The rows that a flow went into; NULL for none. */
struct flow_rows {
    const struct code_range *range;
    const struct code_edge *edge;
};

struct flow_rows flow_rows_find(const struct code_counts *counts,
                                const struct location_table *locations, struct flow_key key);
