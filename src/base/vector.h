/*
 * A typed array that grows. A zeroed vector is empty. The macros take the vector's address and
 * evaluate it more than once.
 *
 *     AUTO_VECTOR VECTOR(int) numbers = {0};
 *     vector_push(&numbers, 7);
 *     VECTOR_FOR_EACH (number, &numbers)
 *         use(*number);
 */
#pragma once

#include "base/memory.h"

#define VECTOR(type) \
    struct { \
        __typeof__(type) *items; \
        size_t count, capacity; \
    }

/* `items` is the first member, so freeing at the vector's address frees them. */
#define AUTO_VECTOR AUTO_FREE

#define VECTOR_ITEM_SIZE(vector) sizeof(__typeof__(*(vector)->items))

#define vector_reserve(vector, wanted) \
    ((void)(UNLIKELY((wanted) > (vector)->capacity) && \
            ((vector)->items = vector_grow((vector)->items, &(vector)->capacity, wanted, \
                                           VECTOR_ITEM_SIZE(vector)))))

/* Appends the value and yields its address. */
#define vector_push(vector, ...) \
    ({ \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__); \
        vector_reserve(vector, (vector)->count + 1); \
        (vector)->items[(vector)->count] = pushed_; \
        &(vector)->items[(vector)->count++]; \
    })

/* Lengthens the vector with zeroed items until `index` is valid, and yields that item's address. */
#define vector_at_grown(vector, index) \
    ({ \
        size_t index_ = (index); \
        if (UNLIKELY(index_ >= (vector)->count)) { \
            vector_reserve(vector, index_ + 1); \
            __builtin_memset((vector)->items + (vector)->count, 0, \
                             (index_ + 1 - (vector)->count) * VECTOR_ITEM_SIZE(vector)); \
            (vector)->count = index_ + 1; \
        } \
        &(vector)->items[index_]; \
    })

#define vector_last(vector) (&(vector)->items[(vector)->count - 1])

#define vector_sort(vector, compare) \
    ((vector)->count > 1 \
         ? qsort((vector)->items, (vector)->count, VECTOR_ITEM_SIZE(vector), compare) \
         : (void)0)

#define vector_release(vector) \
    (free((vector)->items), (vector)->items = NULL, \
     (void)((vector)->count = (vector)->capacity = 0))

#define VECTOR_FOR_EACH(item, vector) \
    for (__typeof__(*(vector)->items) *item = (vector)->items; \
         (vector)->count && item < (vector)->items + (vector)->count; item++)

/*
 * Binary search: how many leading indexes of [0, count) satisfy `condition`, an expression in
 * `index` that is true up to some point and false after it.
 */
#define PARTITION_POINT(index, count, condition) \
    ({ \
        size_t low_ = 0, high_ = (count); \
        while (low_ < high_) { \
            size_t index = low_ + (high_ - low_) / 2; \
            if (condition) \
                low_ = index + 1; \
            else \
                high_ = index; \
        } \
        low_; \
    })

NEVER_NULL void *vector_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);
