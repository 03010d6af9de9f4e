/*
 * Allocation that cannot fail, and scope-exit cleanup. Callers check sizes that come from input
 * against that input, so running out of memory ends the program with one message.
 */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define ARRAY_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* Data that different threads write is kept this far apart. */
#define CACHE_LINE 64

/* Starts loading a cache line. */
static inline void memory_prefetch(const void *address)
{
    __builtin_prefetch(address);
    /* Otherwise gcc finds that a function which only prefetches has no effect, and drops it. */
    __asm__ volatile("");
}

/* The same for an object of up to a line's size, which may lie across two. */
static inline void memory_prefetch_whole(const void *start, size_t size)
{
    memory_prefetch(start);
    memory_prefetch((const char *)start + size - 1);
}

#define CLEANUP(function) __attribute__((cleanup(function)))
#define AUTO_FREE CLEANUP(memory_free_at)

/* Lets `CLEANUP(NAME_freep) struct NAME *x` call NAME_free(x) unless x is NULL. */
#define DEFINE_CLEANUP(name) \
    static inline void name##_freep(struct name **pointer) \
    { \
        if (*pointer) \
            name##_free(*pointer); \
    }

/* Takes a pointer out of a variable, so that its cleanup leaves the object alone. */
#define TAKE(variable) \
    ({ \
        __typeof__(variable) taken_ = (variable); \
        (variable) = NULL; \
        taken_; \
    })

/* A zeroed object or array, aligned for its type. Release it with free(). */
#define NEW(type) NEW_ARRAY(type, 1)
#define NEW_ARRAY(type, count) ((type *)memory_zeroed(count, sizeof(type), _Alignof(type)))

NEVER_NULL void *memory_zeroed(size_t count, size_t size, size_t alignment);
NEVER_NULL void *memory_resize(void *memory, size_t count, size_t size);
NEVER_NULL void *memory_copy(const void *memory, size_t size);
_Noreturn void memory_exhausted(void);

static inline void memory_free_at(void *pointer)
{
    free(*(void **)pointer);
}
