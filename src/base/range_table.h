/* Address ranges, each with a number: add them, sort once, then search. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

struct address_range {
    uint64_t start, end;
    size_t value;
};

typedef VECTOR(struct address_range) range_table;

void range_table_sort(range_table *table);

/* Of the ranges around `address`, the one that starts last, and then has the lowest value. */
const struct address_range *range_table_find(const range_table *table, uint64_t address);
