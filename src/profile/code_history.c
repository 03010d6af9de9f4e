#include "profile/code_counter_internal.h"

DEFINE_HASH_MAP(flow_row_map, struct flow_key, struct flow_rows, flow_key_hash, EQUAL_STRUCTS)

static void add_share(struct code_cell *cell, const struct code_counts *counts,
                      struct flow_rows rows, uint64_t count)
{
    if (rows.range)
        vector_push(&cell->shares,
                    (struct counter_share){code_range_counter(counts, rows.range), count});
    if (rows.edge)
        vector_push(&cell->shares,
                    (struct counter_share){code_edge_counter(counts, rows.edge), count});
}

struct code_history code_history_of(const struct code_counter *counter,
                                    const struct code_counts *counts)
{
    struct code_history history = {.counter_count =
                                       (uint32_t)(counts->ranges.count + counts->edges.count)};
    struct time_slicer slicer = {0};
    CLEANUP(flow_row_map_release) struct flow_row_map known = {0};
    for (unsigned i = 0; i < counter->options.jobs; i++) {
        time_slicer_absorb(&slicer, &counter->workers[i].slicer);
        HASH_MAP_FOR_EACH (entry, &counter->workers[i].cells) {
            struct code_cell *cell = vector_push(&history.cells, (struct code_cell){entry->key});
            HASH_MAP_FOR_EACH (flow, &entry->value) {
                bool is_new;
                struct flow_rows *rows = &flow_row_map_insert(&known, flow->key, &is_new)->value;
                if (is_new)
                    *rows = flow_rows_find(counts, counter->options.locations, flow->key);
                add_share(cell, counts, *rows, flow->value);
            }
        }
    }
    history.time_shift = slicer.shift;
    return history;
}

void code_history_release(struct code_history *history)
{
    VECTOR_FOR_EACH (cell, &history->cells)
        vector_release(&cell->shares);
    vector_release(&history->cells);
}
