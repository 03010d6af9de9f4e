#include "base/memory.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

void memory_exhausted(void)
{
    fputs("perch: out of memory; narrow the work with filters or raise the limit\n", stderr);
    _exit(EXIT_FAILURE);
}

static void *checked(void *memory)
{
    if (!memory)
        memory_exhausted();
    return memory;
}

void *memory_zeroed(size_t count, size_t size, size_t alignment)
{
    count += count == 0;
    if (alignment <= _Alignof(max_align_t))
        return checked(calloc(count, size));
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
