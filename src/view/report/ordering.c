/*
 * Puts rows in order one criterion at a time, each sorting only the runs that the ones before left
 * tied. A table can have very many rows that tie on their numbers, and this way a row is read once
 * for each criterion rather than once for each comparison.
 */
#include "base/radix_sort.h"
#include "view/report/steps.h"

enum { PREFETCH_DISTANCE = 16 };

enum criterion_kind {
    BY_METRIC,
    BY_DEPTH, /* of two rows that weigh the same, the caller goes before its callee */
    BY_CELL_RANK,
    BY_CELL,
};

struct criterion {
    enum criterion_kind kind;
    const struct report_column *column;
    size_t event;
};

struct ordering {
    VECTOR(struct criterion) criteria;
    bool is_deepest_first;
    struct keyed_item *scratch;
};

/* A run of rows that share a cell. */
struct cell_run {
    const struct cell *cell;
    size_t start, count;
};

static void choose_criteria(struct ordering *ordering, const struct report *report,
                            const struct report_table *table)
{
    const struct report_layout *layout = &table->layout;
    size_t first = report->options.group_sort_index;
    if (first >= table->events.count)
        first = 0;
    for (unsigned i = 0; i < layout->column_count; i++) {
        const struct report_column *column = &layout->columns[layout->order[i]];
        if (column->key) {
            vector_push(&ordering->criteria, (struct criterion){BY_CELL_RANK, column});
            vector_push(&ordering->criteria, (struct criterion){BY_CELL, column});
            continue;
        }
        vector_push(&ordering->criteria, (struct criterion){BY_METRIC, column, first});
        for (size_t event = 0; event < table->events.count; event++) {
            if (event != first)
                vector_push(&ordering->criteria, (struct criterion){BY_METRIC, column, event});
        }
        if (report->has_call_graphs && column->metric == report_metric_find("overhead_children"))
            vector_push(&ordering->criteria, (struct criterion){BY_DEPTH});
    }
}

static uint64_t key_of(const struct ordering *ordering, const struct criterion *criterion,
                       const struct report_row *row)
{
    if (criterion->kind == BY_METRIC)
        return ~report_metric_rank(criterion->column->metric, &row->sums[criterion->event]);
    if (criterion->kind == BY_DEPTH)
        return ordering->is_deepest_first ? UINT16_MAX - row->depth : row->depth;
    const struct cell *cell = row->cells[criterion->column->cell];
    return criterion->kind == BY_CELL ? (uintptr_t)cell : cell ? cell->rank : 0;
}

static size_t run_length(const struct keyed_item *items, size_t count)
{
    size_t length = 1;
    while (length < count && items[length].key == items[0].key)
        length++;
    return length;
}

static int compare_runs(const void *a, const void *b)
{
    return cell_compare(((const struct cell_run *)a)->cell, ((const struct cell_run *)b)->cell);
}

/* The items are grouped by their cells' addresses; this puts the groups in the cells' order. */
static void order_cell_runs(struct keyed_item *items, struct keyed_item *scratch, size_t count)
{
    AUTO_VECTOR VECTOR(struct cell_run) runs = {0};
    for (size_t at = 0; at < count; at += vector_last(&runs)->count)
        vector_push(&runs, (struct cell_run){(const struct cell *)(uintptr_t)items[at].key, at,
                                             run_length(items + at, count - at)});
    vector_sort(&runs, compare_runs);
    memcpy(scratch, items, count * sizeof *items);
    VECTOR_FOR_EACH (run, &runs) {
        memcpy(items, scratch + run->start, run->count * sizeof *items);
        items += run->count;
    }
}

static void sort_from(const struct ordering *ordering, size_t step, struct keyed_item *items,
                      size_t count)
{
    if (count < 2 || step == ordering->criteria.count)
        return;
    const struct criterion *criterion = &ordering->criteria.items[step];
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count) {
            const struct report_row *later = items[i + PREFETCH_DISTANCE].item;
            memory_prefetch(later);
            memory_prefetch(later->sums);
        }
        items[i].key = key_of(ordering, criterion, items[i].item);
    }
    radix_sort(items, ordering->scratch, count);
    if (criterion->kind == BY_CELL && items[0].key != items[count - 1].key)
        order_cell_runs(items, ordering->scratch, count);
    for (size_t at = 0, length; at < count; at += length) {
        length = run_length(items + at, count - at);
        sort_from(ordering, step + 1, items + at, length);
    }
}

void report_table_sort(const struct report *report, const struct report_table *table,
                       row_list *rows)
{
    AUTO_FREE struct keyed_item *items = NEW_ARRAY(struct keyed_item, 2 * rows->count);
    struct ordering ordering = {
        .is_deepest_first = report->call_order == CALL_ORDER_CALLER,
        .scratch = items + rows->count,
    };
    choose_criteria(&ordering, report, table);
    for (size_t i = 0; i < rows->count; i++)
        items[i].item = rows->items[i];
    sort_from(&ordering, 0, items, rows->count);
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i] = items[i].item;
    vector_release(&ordering.criteria);
}
