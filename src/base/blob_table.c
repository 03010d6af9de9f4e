#include "base/blob_table.h"

#include "base/hash.h"
#include "base/number.h"

static uint32_t intern_hashed(struct blob_table *table, struct span blob, uint64_t hash)
{
    const struct span *blobs = table->blobs.items;
    uint32_t id = ID_INDEX_INTERN(&table->index, hash, known,
                                  blobs[known].size == blob.size &&
                                      memcmp(blobs[known].data, blob.data, blob.size) == 0);
    if (id == table->blobs.count) {
        blob.data = arena_copy(&table->arena, blob.data, blob.size);
        vector_push(&table->blobs, blob);
    }
    return id;
}

uint32_t blob_table_intern(struct blob_table *table, const void *data, size_t size)
{
    return intern_hashed(table, (struct span){data, size}, hash_bytes(data, size));
}

/* A look-up reads a slot, then a span, then the bytes. Each step is begun for all before the next.
 */
static void intern_batch(struct blob_table *table, const struct span *blobs, size_t count,
                         uint32_t *ids)
{
    uint64_t hashes[BLOB_BATCH_SIZE];
    id_index_reserve(&table->index, table->index.count + count);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_bytes(blobs[i].data, blobs[i].size);
        memory_prefetch(id_index_first_slot(&table->index, hashes[i]));
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = id_index_guess(&table->index, hashes[i]);
        if (ids[i] != NO_ID)
            memory_prefetch(&table->blobs.items[ids[i]]);
    }
    for (size_t i = 0; i < count; i++) {
        if (ids[i] != NO_ID)
            memory_prefetch(table->blobs.items[ids[i]].data);
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = intern_hashed(table, blobs[i], hashes[i]);
}

void blob_table_intern_all(struct blob_table *table, const struct span *blobs, size_t count,
                           uint32_t *ids)
{
    for (size_t done = 0; done < count; done += BLOB_BATCH_SIZE)
        intern_batch(table, blobs + done, MIN(count - done, (size_t)BLOB_BATCH_SIZE), ids + done);
}

void blob_table_release(struct blob_table *table)
{
    id_index_release(&table->index);
    vector_release(&table->blobs);
    arena_release(&table->arena);
}
