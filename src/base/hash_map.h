/*
 * A typed hash map with open addressing. A zeroed map is empty. Entries move when the map grows or
 * loses one, and their order means nothing: sort before showing them.
 *
 *     DEFINE_HASH_MAP(count_map, uint64_t, int, hash_u64, EQUAL_SCALARS)
 *     CLEANUP(count_map_release) struct count_map counts = {0};
 *     count_map_insert(&counts, key, NULL)->value++;
 */
#pragma once

#include "base/hash.h"
#include "base/memory.h"

#define HASH_MAP_FOR_EACH(entry, map) \
    for (__typeof__(*(map)->entries) *entry = (map)->entries; \
         (map)->count && entry < (map)->entries + (map)->capacity; entry++) \
        if (entry->tag)

#define HASH_MAP_FUNCTION static inline __attribute__((unused))

#define DEFINE_HASH_MAP(name, key_type, value_type, hash, equal) \
    struct name##_entry { \
        key_type key; \
        value_type value; \
        uint32_t tag; /* the hash with its top bit set, or 0 in a free slot */ \
    }; \
    struct name { \
        struct name##_entry *entries; \
        size_t count, capacity; \
    }; \
    HASH_MAP_FUNCTION struct name##_entry *name##_probe(const struct name *map, key_type key, \
                                                        uint32_t tag) \
    { \
        for (size_t at = tag;; at++) { \
            struct name##_entry *entry = &map->entries[at & (map->capacity - 1)]; \
            if (!entry->tag || (entry->tag == tag && equal(entry->key, key))) \
                return entry; \
        } \
    } \
    static __attribute__((unused, noinline)) void name##_grow(struct name *map) \
    { \
        size_t capacity = map->capacity ? map->capacity * 2 : 16; \
        struct name##_entry *entries = NEW_ARRAY(struct name##_entry, capacity); \
        HASH_MAP_FOR_EACH (entry, map) { \
            size_t at = entry->tag & (capacity - 1); \
            while (entries[at].tag) \
                at = (at + 1) & (capacity - 1); \
            entries[at] = *entry; \
        } \
        free(map->entries); \
        map->entries = entries; \
        map->capacity = capacity; \
    } \
    /* Starts loading the place where the key will be looked for. */ \
    HASH_MAP_FUNCTION void name##_prefetch(const struct name *map, key_type key) \
    { \
        if (map->capacity) \
            memory_prefetch_whole(&map->entries[(uint32_t)hash(key) & (map->capacity - 1)], \
                                  sizeof *map->entries); \
    } \
    /* NULL if the key is absent. */ \
    HASH_MAP_FUNCTION struct name##_entry *name##_find(const struct name *map, key_type key) \
    { \
        if (!map->count) \
            return NULL; \
        struct name##_entry *entry = name##_probe(map, key, (uint32_t)hash(key) | 1U << 31); \
        return entry->tag ? entry : NULL; \
    } \
    /* The key's entry, added with a zeroed value if absent. `added` may be NULL. */ \
    HASH_MAP_FUNCTION struct name##_entry *name##_insert(struct name *map, key_type key, \
                                                         bool *added) \
    { \
        if (UNLIKELY(map->count * 8 >= map->capacity * 5)) \
            name##_grow(map); \
        uint32_t tag = (uint32_t)hash(key) | 1U << 31; \
        struct name##_entry *entry = name##_probe(map, key, tag); \
        if (added) \
            *added = !entry->tag; \
        if (!entry->tag) { \
            *entry = (struct name##_entry){.key = key, .tag = tag}; \
            map->count++; \
        } \
        return entry; \
    } \
    HASH_MAP_FUNCTION void name##_remove(struct name *map, struct name##_entry *entry) \
    { \
        size_t mask = map->capacity - 1, hole = (size_t)(entry - map->entries); \
        for (size_t at = (hole + 1) & mask; map->entries[at].tag; at = (at + 1) & mask) { \
            if (((at - map->entries[at].tag) & mask) >= ((at - hole) & mask)) { \
                map->entries[hole] = map->entries[at]; \
                hole = at; \
            } \
        } \
        map->entries[hole].tag = 0; \
        map->count--; \
    } \
    HASH_MAP_FUNCTION void name##_release(struct name *map) \
    { \
        free(map->entries); \
        *map = (struct name){0}; \
    }
