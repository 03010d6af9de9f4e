/* A stable sort by 64-bit keys in linear time. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct keyed_item {
    uint64_t key;
    void *item;
};

/* Smallest key first. `scratch` has room for `count` too. */
void radix_sort(struct keyed_item *items, struct keyed_item *scratch, size_t count);
