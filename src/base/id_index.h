/*
 * Finds items that are kept elsewhere, numbered 0, 1, ..., by their hash. At 8 bytes a slot it
 * stays in cache where a hash map of the items themselves would not. A zeroed index is empty.
 */
#pragma once

#include <stdint.h>

#include "base/memory.h"

struct id_index {
    uint64_t *slots; /* 32 bits of the hash above the id plus 1, or 0 */
    size_t count, capacity;
};

/* Makes room for `count` ids in all. */
void id_index_reserve(struct id_index *index, size_t count);
void id_index_release(struct id_index *index);

#define NO_ID UINT32_MAX

/* For prefetching, in an index that has room: where a look-up starts, and what it may well find. */
static inline const uint64_t *id_index_first_slot(const struct id_index *index, uint64_t hash)
{
    return &index->slots[(uint32_t)hash & (index->capacity - 1)];
}

static inline uint32_t id_index_guess(const struct id_index *index, uint64_t hash)
{
    for (size_t at = (uint32_t)hash;; at++) {
        uint64_t slot = index->slots[at & (index->capacity - 1)];
        if (!slot || slot >> 32 == (uint32_t)hash)
            return (uint32_t)slot - 1;
    }
}

/*
 * Yields the id for which `matches`, an expression in `id`, is true. If there is none, it adds and
 * yields the next id, which the caller then gives an item.
 */
#define ID_INDEX_INTERN(index, hash, id, matches) \
    ({ \
        struct id_index *index_ = (index); \
        if (UNLIKELY(index_->count * 3 >= index_->capacity * 2)) \
            id_index_reserve(index_, index_->count * 2 + 1); \
        uint32_t tag_ = (uint32_t)(hash), id; \
        for (size_t at_ = tag_;; at_++) { \
            uint64_t *slot_ = &index_->slots[at_ & (index_->capacity - 1)]; \
            if (!*slot_) { \
                id = (uint32_t)index_->count++; \
                *slot_ = (uint64_t)tag_ << 32 | (id + 1); \
                break; \
            } \
            id = (uint32_t)*slot_ - 1; \
            if (*slot_ >> 32 == tag_ && (matches)) \
                break; \
        } \
        id; \
    })
