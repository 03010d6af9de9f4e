#include "base/range_table.h"

#include "base/number.h"

/* Ranges overlap only where a linker folded code, so a search need not look far back. */
enum { MOST_OVERLAPS = 16 };

static int compare_ranges(const void *first, const void *second)
{
    const struct address_range *a = first, *b = second;
    return COMPARE(a->start, b->start) ?: COMPARE(b->value, a->value);
}

void range_table_sort(range_table *table)
{
    for (size_t i = 1; i < table->count; i++) {
        if (compare_ranges(&table->items[i - 1], &table->items[i]) > 0) {
            vector_sort(table, compare_ranges);
            return;
        }
    }
}

const struct address_range *range_table_find(const range_table *table, uint64_t address)
{
    size_t after = PARTITION_POINT(i, table->count, table->items[i].start <= address);
    for (size_t back = 1; back <= MIN(after, (size_t)MOST_OVERLAPS); back++) {
        if (address < table->items[after - back].end)
            return &table->items[after - back];
    }
    return NULL;
}
