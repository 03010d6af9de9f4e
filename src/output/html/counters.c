/* Execution counts and branch targets by thread and time, so that they follow a page's selection.
 */
#include "output/html/counters.h"

#include "base/number.h"
#include "base/protobuf.h"
#include "output/html/blocks.h"

/* Beyond so many shares the slices of time are made longer, so that the page stays light. */
enum { MOST_SHARES = 1000000, WIDEST_SHIFT = 62 };

static void write_counter(struct page_counters *counters, struct json *json, uint32_t counter)
{
    atomic_store_explicit(&counters->is_shown[counter], true, memory_order_relaxed);
    json_unsigned(json, NULL, counter);
}

void counters_write_targets(struct page_counters *counters, const branch_target_list *targets,
                            struct json *json)
{
    VECTOR_FOR_EACH (target, targets) {
        json_begin_array(json, NULL);
        for (const struct code_edge *edge = target->first_edge; edge <= target->last_edge; edge++) {
            if (!place_compare(edge->to, target->place) && !branch_kind_leaves_program(edge->kind))
                write_counter(counters, json, code_edge_counter(counters->counts, edge));
        }
        json_end_array(json);
    }
}

static void write_runs(struct page_counters *counters, const struct listing_entry *entry,
                       struct json *json)
{
    const struct code_counts *counts = counters->counts;
    const struct code_function *function = &entry->function;
    json_begin_array(json, "runs");
    for (size_t row = CODE_TABLE_FIND(&counts->ranges, last,
                                      ((struct place){function->object, function->start}));
         row < counts->ranges.count && counts->ranges.items[row].last.object == function->object;
         row++) {
        const struct code_range *range = &counts->ranges.items[row];
        if (range->first >= function->end)
            continue;
        uint32_t first = range->first <= function->start
                             ? entry->first_spot
                             : listing_entry_spot(entry, range->first - 1) + 1;
        json_begin_array(json, NULL);
        write_counter(counters, json, code_range_counter(counts, range));
        json_unsigned(json, NULL, first - entry->first_spot);
        json_unsigned(json, NULL,
                      listing_entry_spot(entry, range->last.offset) - entry->first_spot);
        json_bool(json, NULL, !range->runs_on && range->last.offset < function->end);
        json_end_array(json);
    }
    json_end_array(json);
}

void counters_write_listing(struct page_counters *counters, const struct listing_entry *entry,
                            struct json *json)
{
    json_begin_object(json, NULL);
    write_runs(counters, entry, json);
    json_begin_array(json, "targets");
    VECTOR_FOR_EACH (instruction, &entry->listing->instructions)
        counters_write_targets(counters, &instruction->flow.targets, json);
    json_end_array(json);
    json_end_object(json);
}

struct placed_cell {
    uint64_t thread, time;
    const struct code_cell *cell;
};

struct cell_columns {
    struct buffer threads, slices, sizes, counters, counts;
    size_t cell_count, share_count;
};

struct packing {
    const struct page_counters *counters;
    VECTOR(struct placed_cell) cells; /* by thread and time */
    uint64_t start;
    unsigned shift;
    uint64_t *sums; /* by counter; zero between cells */
    VECTOR(uint32_t) summed;
    struct cell_columns columns;
};

static void cell_columns_release(struct cell_columns *columns)
{
    buffer_release(&columns->threads);
    buffer_release(&columns->slices);
    buffer_release(&columns->sizes);
    buffer_release(&columns->counters);
    buffer_release(&columns->counts);
    *columns = (struct cell_columns){0};
}

static void packing_release(struct packing *packing)
{
    vector_release(&packing->cells);
    free(packing->sums);
    vector_release(&packing->summed);
    cell_columns_release(&packing->columns);
}

static int compare_cells(const void *first, const void *second)
{
    const struct placed_cell *a = first, *b = second;
    return COMPARE(a->thread, b->thread) ?: COMPARE(a->time, b->time);
}

static int compare_counters(const void *first, const void *second)
{
    return COMPARE(*(const uint32_t *)first, *(const uint32_t *)second);
}

static void add_cell(struct packing *packing, const struct code_cell *cell)
{
    VECTOR_FOR_EACH (share, &cell->shares) {
        if (!share->count || !packing->counters->is_shown[share->counter])
            continue;
        if (!packing->sums[share->counter])
            vector_push(&packing->summed, share->counter);
        packing->sums[share->counter] += share->count;
    }
}

static void end_cell(struct packing *packing, uint64_t thread, uint64_t slice)
{
    struct cell_columns *columns = &packing->columns;
    if (!packing->summed.count)
        return;
    protobuf_varint(&columns->threads, thread);
    protobuf_varint(&columns->slices, slice);
    protobuf_varint(&columns->sizes, packing->summed.count);
    vector_sort(&packing->summed, compare_counters);
    uint32_t last = 0;
    VECTOR_FOR_EACH (counter, &packing->summed) {
        protobuf_varint(&columns->counters, *counter - last);
        protobuf_varint(&columns->counts, packing->sums[*counter]);
        packing->sums[last = *counter] = 0;
    }
    columns->cell_count++;
    columns->share_count += packing->summed.count;
    packing->summed.count = 0;
}

static uint64_t slice_of(const struct packing *packing, uint64_t time)
{
    return (time >> packing->shift) - (packing->start >> packing->shift);
}

static void pack_cells(struct packing *packing)
{
    cell_columns_release(&packing->columns);
    VECTOR_FOR_EACH (placed, &packing->cells) {
        add_cell(packing, placed->cell);
        uint64_t slice = slice_of(packing, placed->time);
        if (placed == vector_last(&packing->cells) || placed[1].thread != placed->thread ||
            slice_of(packing, placed[1].time) != slice)
            end_cell(packing, placed->thread, slice);
    }
}

/* What ran before the first sample or after the last belongs to the timeline's ends. */
static void place_cells(struct packing *packing, const struct page_draft *draft,
                        const struct code_history *history)
{
    VECTOR_FOR_EACH (cell, &history->cells) {
        const struct code_cell_key *key = &cell->key;
        uint64_t time = MIN(MAX(key->time, draft->start), draft->start + draft->duration);
        vector_push(
            &packing->cells,
            (struct placed_cell){stack_set_find_thread(draft->set, key->comm, key->pid, key->tid),
                                 time, cell});
    }
    vector_sort(&packing->cells, compare_cells);
}

void counters_add_cells(const struct page_counters *counters, const struct code_history *history,
                        struct page_draft *draft)
{
    CLEANUP(packing_release)
    struct packing packing = {counters, .start = draft->start, .shift = history->time_shift,
                              .sums = NEW_ARRAY(uint64_t, history->counter_count)};
    place_cells(&packing, draft, history);
    for (pack_cells(&packing); packing.columns.share_count > MOST_SHARES &&
                               packing.shift < WIDEST_SHIFT && draft->duration >> packing.shift;
         pack_cells(&packing))
        packing.shift++;

    const struct cell_columns *columns = &packing.columns;
    uint64_t length = UINT64_C(1) << packing.shift;
    struct json *json = &draft->json;
    json_begin_object(json, "cells");
    json_unsigned(json, "count", columns->cell_count);
    json_unsigned(json, "shareCount", columns->share_count);
    json_unsigned(json, "counterCount", history->counter_count);
    json_unsigned(json, "sliceLength", length);
    json_unsigned(json, "lead", draft->start % length);
    json_end_object(json);
    const struct buffer *order[] = {&columns->threads, &columns->slices, &columns->sizes,
                                    &columns->counters, &columns->counts};
    block_append_joined(&draft->blocks, "cells", order, ARRAY_COUNT(order));
}
