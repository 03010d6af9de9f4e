#include "base/id_index.h"

#include <string.h>

enum { LEAST_CAPACITY = 16 };

void id_index_reserve(struct id_index *index, size_t count)
{
    size_t capacity = index->capacity ? index->capacity : LEAST_CAPACITY;
    while (capacity * 2 <= count * 3)
        capacity *= 2;
    if (capacity <= index->capacity)
        return;
    /* Reading a fresh page before writing it would fault twice. */
    uint64_t *slots = memory_resize(NULL, capacity, sizeof *slots);
    explicit_bzero(slots, capacity * sizeof *slots);
    for (size_t i = 0; i < index->capacity; i++) {
        if (!index->slots[i])
            continue;
        size_t at = index->slots[i] >> 32;
        while (slots[at & (capacity - 1)])
            at++;
        slots[at & (capacity - 1)] = index->slots[i];
    }
    free(index->slots);
    index->slots = slots;
    index->capacity = capacity;
}

void id_index_release(struct id_index *index)
{
    free(index->slots);
    *index = (struct id_index){0};
}
