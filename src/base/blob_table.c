#include "base/blob_table.h"

uint32_t blob_table_intern(struct blob_table *table, const void *data, size_t size)
{
    bool added;
    struct blob *blob =
        &blob_map_insert(&table->map, (struct blob){data, (uint32_t)size}, &added)->key;
    if (added) {
        blob->data = size ? arena_copy(&table->arena, data, size) : "";
        blob->id = (uint32_t)table->blobs.count;
        vector_push(&table->blobs, (struct span){blob->data, size});
    }
    return blob->id;
}

void blob_table_release(struct blob_table *table)
{
    blob_map_release(&table->map);
    vector_release(&table->blobs);
    arena_release(&table->arena);
}
