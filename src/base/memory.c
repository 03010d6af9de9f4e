#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { SMALLEST_PAGE = 4096 };

void memory_exhausted(void)
{
    fputs("perch: out of memory; narrow the work with filters or raise the limit\n", stderr);
    quick_exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (!memory)
        memory_exhausted();
    return memory;
}

/*
 * Tables are probed before they are written. Reading fresh memory first would map the shared zero
 * page, and every later write would then fault and interrupt the other workers.
 */
static void *written_first(void *memory, size_t size)
{
    volatile char *bytes = memory;
    for (size_t at = 0; at < size; at += SMALLEST_PAGE)
        bytes[at] = 0;
    return memory;
}

void *memory_zeroed(size_t count, size_t size, size_t alignment)
{
    count += count == 0;
    if (alignment <= _Alignof(max_align_t))
        return written_first(checked(calloc(count, size)), count * size);
    size_t total;
    if (__builtin_mul_overflow(count, size, &total))
        memory_exhausted();
    return memset(checked(aligned_alloc(alignment, total)), 0, total);
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size));
}

void *memory_copy(const void *memory, size_t size)
{
    void *copy = memory_resize(NULL, size, 1);
    return size ? memcpy(copy, memory, size) : copy;
}
