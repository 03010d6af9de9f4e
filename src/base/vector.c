#include "base/vector.h"

#include "base/number.h"

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    *capacity = MAX(wanted, *capacity * 2 + 2);
    return memory_resize(items, *capacity, item_size);
}
