#include "base/blob_table.h"

#include "base/hash.h"

uint32_t blob_table_intern(struct blob_table *table, const void *data, size_t size)
{
    const struct span *blobs = table->blobs.items;
    uint32_t id =
        ID_INDEX_INTERN(&table->index, hash_bytes(data, size), known,
                        blobs[known].size == size && memcmp(blobs[known].data, data, size) == 0);
    if (id == table->blobs.count)
        vector_push(&table->blobs, (struct span){arena_copy(&table->arena, data, size), size});
    return id;
}

void blob_table_release(struct blob_table *table)
{
    id_index_release(&table->index);
    vector_release(&table->blobs);
    arena_release(&table->arena);
}
