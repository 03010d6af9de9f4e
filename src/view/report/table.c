#include "view/report/table.h"

#include "base/percent.h"
#include "view/report/steps.h"

/* By the keys of the levels down to `level` alone. */
static int compare_cells(const struct report_layout *layout, unsigned level,
                         const struct report_row *a, const struct report_row *b)
{
    LAYOUT_FOR_EACH (column, layout) {
        int order = column->key && column->level <= level
                        ? cell_compare(a->cells[column->cell], b->cells[column->cell])
                        : 0;
        if (order)
            return order;
    }
    return 0;
}

static int compare_parents(const void *first, const void *second, void *layout)
{
    const struct report_row *a = *(struct report_row *const *)first;
    return compare_cells(layout, a->level, a, *(struct report_row *const *)second);
}

/* Hands the rows, in their order, to their parents on the level above. */
static void adopt(struct report_table *table, const row_list *parents, const row_list *rows)
{
    if (!rows->count)
        return;
    struct report_layout *layout = &table->layout;
    AUTO_FREE struct report_row **by_cells =
        memory_copy(parents->items, parents->count * sizeof *by_cells);
    qsort_r(by_cells, parents->count, sizeof *by_cells, compare_parents, layout);
    AUTO_FREE struct report_row **parent_of = NEW_ARRAY(struct report_row *, rows->count);
    for (size_t i = 0; i < rows->count; i++) {
        const struct report_row *row = rows->items[i];
        parent_of[i] = by_cells[PARTITION_POINT(
            at, parents->count, compare_cells(layout, row->level - 1U, by_cells[at], row) < 0)];
        parent_of[i]->child_count++;
    }
    VECTOR_FOR_EACH (parent, parents) {
        (*parent)->children =
            ARENA_NEW_ARRAY(&table->arena, struct report_row *, (*parent)->child_count);
        (*parent)->child_count = 0;
    }
    for (size_t i = 0; i < rows->count; i++)
        parent_of[i]->children[parent_of[i]->child_count++] = rows->items[i];
}

void report_table_fill(const struct report *report, struct report_table *table)
{
    AUTO_VECTOR row_list below = {0};
    for (unsigned level = table->layout.level_count; level--;) {
        row_list rows = {0};
        report_table_group(report, table, level, &rows);
        report_table_sort(report, table, &rows);
        adopt(table, &rows, &below);
        vector_release(&below);
        below = rows;
    }
    table->rows = below;
    below = (row_list){0};
}

void report_table_release(struct report_table *table)
{
    VECTOR_FOR_EACH (event, &table->events)
        vector_release(&event->parts);
    vector_release(&table->events);
    vector_release(&table->entries);
    vector_release(&table->rows);
    vector_release(&table->members);
    arena_release(&table->arena);
}

bool report_row_is_shown(const struct report *report, const struct report_table *table,
                         const struct report_row *row)
{
    return percent_of(row->sums[0].children.period, table->events.items[0].period) >=
           report->options.percent_limit;
}
