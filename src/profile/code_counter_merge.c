/* Turns the workers' tables of location ids into sorted tables of places. */
#include "base/number.h"
#include "disasm/branch_typing.h"
#include "profile/code_counter_internal.h"

/* Two entries of a branch stack that are further apart than this are not one run. */
enum { LONGEST_SAMPLED_RANGE = 1 << 20 };

/* Sorts a table and folds each run of equal rows into its first, with `add(row, next)`. */
#define SORT_AND_FOLD(table, compare, add) \
    do { \
        vector_sort(table, compare); \
        size_t kept = 0; \
        VECTOR_FOR_EACH (row, table) { \
            if (kept && compare(&(table)->items[kept - 1], row) == 0) \
                add(&(table)->items[kept - 1], row); \
            else \
                (table)->items[kept++] = *row; \
        } \
        (table)->count = kept; \
    } while (0)

#define ADD_TALLY(row, next) branch_tally_add(&(row)->tally, &(next)->tally)
#define ADD_WEIGHT(row, next) code_weight_add(&(row)->weight, (next)->weight)
#define ADD_COUNT(row, next) ((row)->count += (next)->count)

static int compare_hits(const void *left, const void *right)
{
    const struct code_hit *a = left, *b = right;
    return place_compare(a->place, b->place) ?: COMPARE(a->column, b->column);
}

static int compare_ranges(const void *left, const void *right)
{
    const struct code_range *a = left, *b = right;
    return place_compare(a->last, b->last) ?: COMPARE(a->first, b->first) ?: a->runs_on - b->runs_on;
}

static int compare_edges(const void *left, const void *right)
{
    const struct code_edge *a = left, *b = right;
    int order = place_compare(a->from, b->from) ?: COMPARE(a->kind, b->kind);
    order = order ?: place_compare(a->to, b->to);
    return order ?: a->target_mode - b->target_mode ?: a->in_transaction - b->in_transaction;
}

static int compare_steps(const void *left, const void *right)
{
    const struct code_step *a = left, *b = right;
    return place_compare(a->place, b->place);
}

static struct place place_of(const struct location *location)
{
    return (struct place){location->key.object, location->key.offset};
}

struct flow_parts {
    bool has_range, has_edge;
    struct code_range range;
    struct code_edge edge;
};

static struct flow_parts split_flow(const struct code_counts *counts,
                                    const struct location_table *locations, struct flow_key key,
                                    struct branch_tally tally)
{
    struct flow_parts parts = {0};
    /* Next to a trace, stacks would count the same runs and branches again. */
    if (!key.last || key.is_traced != counts->is_exact)
        return parts;
    const struct location *last = location_table_get(locations, key.last);
    enum branch_kind kind = key.kind;
    parts.has_edge = key.target && kind != BRANCH_TRACE_START && kind != BRANCH_TRACE_END;
    if (parts.has_edge) {
        const struct location *target = location_table_get(locations, key.target);
        kind = branch_kind_between(kind, last, target);
        parts.edge = (struct code_edge){place_of(last),       place_of(target),   kind,
                                        target->key.cpu_mode, key.in_transaction, tally};
    }
    if (!key.first)
        return parts;
    struct place first = place_of(location_table_get(locations, key.first));
    parts.has_range = first.object && first.object == last->key.object &&
                      first.offset <= last->key.offset &&
                      (key.is_traced || last->key.offset - first.offset <= LONGEST_SAMPLED_RANGE);
    bool runs_on = key.is_traced && kind == BRANCH_NONE;
    runs_on |= kind == BRANCH_INTERRUPT || kind == BRANCH_SYSCALL;
    parts.range = (struct code_range){place_of(last), first.offset, runs_on, tally};
    return parts;
}

struct flow_rows flow_rows_find(const struct code_counts *counts,
                                const struct location_table *locations, struct flow_key key)
{
    struct flow_parts parts = split_flow(counts, locations, key, (struct branch_tally){0});
    struct flow_rows rows = {0};
    if (parts.has_range)
        rows.range = bsearch(&parts.range, counts->ranges.items, counts->ranges.count,
                             sizeof parts.range, compare_ranges);
    if (parts.has_edge)
        rows.edge = bsearch(&parts.edge, counts->edges.items, counts->edges.count,
                            sizeof parts.edge, compare_edges);
    return rows;
}

static void merge_flows(const struct code_counter *counter, struct code_counts *counts)
{
    bool has_traced_cycles = false;
    for (unsigned i = 0; i < counter->options.jobs; i++)
        has_traced_cycles |= counter->workers[i].has_traced_cycles;
    for (unsigned i = 0; i < counter->options.jobs; i++) {
        HASH_MAP_FOR_EACH (entry, &counter->workers[i].flows) {
            struct branch_tally tally = entry->value;
            /* A trace's cycle count covers all since the last, so every execution is in the mean.
             */
            if (has_traced_cycles)
                tally.timed = tally.count;
            struct flow_parts parts =
                split_flow(counts, counter->options.locations, entry->key, tally);
            if (parts.has_range)
                vector_push(&counts->ranges, parts.range);
            if (parts.has_edge)
                vector_push(&counts->edges, parts.edge);
        }
    }
    SORT_AND_FOLD(&counts->ranges, compare_ranges, ADD_TALLY);
    SORT_AND_FOLD(&counts->edges, compare_edges, ADD_TALLY);
}

/* Each range raises the count where it starts and lowers it past its end; the sums wrap round. */
static void make_steps(struct code_counts *counts)
{
    VECTOR_FOR_EACH (range, &counts->ranges) {
        struct object *object = range->last.object;
        uint64_t count = range->tally.count;
        if (range->last.offset == UINT64_MAX)
            continue;
        vector_push(&counts->steps, (struct code_step){{object, range->first}, count});
        vector_push(&counts->steps, (struct code_step){{object, range->last.offset + 1}, -count});
    }
    SORT_AND_FOLD(&counts->steps, compare_steps, ADD_COUNT);
    for (size_t i = 1; i < counts->steps.count; i++)
        counts->steps.items[i].count += counts->steps.items[i - 1].count;
}

/* A step that a range ends starts inside an instruction, so the walk keeps its own position. */
static void add_traced_hits(struct code_counts *counts)
{
    uint32_t column = (uint32_t)counts->columns.count;
    vector_push(&counts->columns, (struct code_column){"instructions", .is_traced = true});
    struct place at = {0};
    for (size_t i = 0; i + 1 < counts->steps.count; i++) {
        const struct code_step *step = &counts->steps.items[i];
        if (!step->count)
            continue;
        if (i == 0 || !step[-1].count)
            at = step->place;
        while (at.offset < step[1].place.offset) {
            struct code_weight weight = {step->count, step->count};
            vector_push(&counts->hits, (struct code_hit){at, column, weight});
            code_weight_add(&counts->columns.items[column].total, weight);
            uint8_t size = object_instruction(at.object, at.offset).size;
            at.offset = size ? at.offset + size : step[1].place.offset;
        }
    }
}

static void merge_hits(const struct code_counter *counter, struct code_counts *counts)
{
    AUTO_VECTOR VECTOR(struct code_weight) totals = {0};
    for (unsigned i = 0; i < counter->options.jobs; i++) {
        HASH_MAP_FOR_EACH (entry, &counter->workers[i].hits) {
            struct location *location =
                location_table_get(counter->options.locations, entry->key.location);
            vector_push(&counts->hits,
                        (struct code_hit){place_of(location), entry->key.event, entry->value});
            code_weight_add(vector_at_grown(&totals, entry->key.event), entry->value);
        }
    }
    AUTO_FREE uint32_t *column_of_event = NEW_ARRAY(uint32_t, totals.count);
    for (size_t event = 0; event < totals.count; event++) {
        column_of_event[event] = (uint32_t)counts->columns.count;
        if (totals.items[event].samples)
            vector_push(&counts->columns, (struct code_column){counter->events->items[event]->name,
                                                               totals.items[event]});
    }
    VECTOR_FOR_EACH (hit, &counts->hits)
        hit->column = column_of_event[hit->column];
    if (counts->is_exact)
        add_traced_hits(counts);
    SORT_AND_FOLD(&counts->hits, compare_hits, ADD_WEIGHT);
}

struct code_counts *code_counter_merge(const struct code_counter *counter)
{
    struct code_counts *counts = NEW(struct code_counts);
    for (unsigned i = 0; i < counter->options.jobs; i++) {
        counts->is_exact |= counter->workers[i].has_traced_flows;
        counts->has_filtered_stacks |= counter->workers[i].has_filtered_stacks;
    }
    merge_flows(counter, counts);
    make_steps(counts);
    if (!counter->options.skips_hits)
        merge_hits(counter, counts);
    return counts;
}
