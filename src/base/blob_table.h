/*
 * Interned byte strings: equal ones share a dense id. A zeroed table is empty. Blobs never move and
 * are aligned to 8 bytes. One thread at a time.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/hash_map.h"
#include "base/vector.h"

struct blob {
    const void *data;
    uint32_t size, id;
};

#define HASH_BLOB(blob) hash_bytes((blob).data, (blob).size)
#define EQUAL_BLOBS(a, b) ((a).size == (b).size && memcmp((a).data, (b).data, (a).size) == 0)
DEFINE_HASH_MAP(blob_map, struct blob, bool, HASH_BLOB, EQUAL_BLOBS)

struct blob_table {
    struct blob_map map;
    VECTOR(struct span) blobs; /* by id */
    struct arena arena;
};

/* The blob's id: 0, 1, ... in order of first sight. `data` is never NULL. */
uint32_t blob_table_intern(struct blob_table *table, const void *data, size_t size);
void blob_table_release(struct blob_table *table);
