#include "base/vector.h"

#include "base/number.h"

void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    *capacity = MAX(wanted, *capacity * 2 + 2);
    /* Whole cache lines, so that a worker's small vector shares none with what others read. */
    size_t size;
    if (__builtin_mul_overflow(*capacity, item_size, &size))
        memory_exhausted();
    return memory_resize(items, (size - 1) / CACHE_LINE + 1, CACHE_LINE);
}
