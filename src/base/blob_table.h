/*
 * Interned byte strings: equal ones share a dense id. A zeroed table is empty. Blobs never move and
 * are aligned to 8 bytes. One thread at a time.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/id_index.h"
#include "base/vector.h"

struct blob_table {
    struct id_index index;
    VECTOR(struct span) blobs; /* by id */
    struct arena arena;
};

/* The blob's id: 0, 1, ... in order of first sight. `data` is never NULL. */
uint32_t blob_table_intern(struct blob_table *table, const void *data, size_t size);

/* The same for many. In a large table this is much faster, from BLOB_BATCH_SIZE blobs up. */
enum { BLOB_BATCH_SIZE = 32 };
void blob_table_intern_all(struct blob_table *table, const struct span *blobs, size_t count,
                           uint32_t *ids);

void blob_table_release(struct blob_table *table);
