#include "base/text_pool.h"

const char *text_pool_intern(struct text_pool *pool, const char *text, uint32_t *id)
{
    bool added;
    struct text_id_map_entry *entry = text_id_map_insert(&pool->ids, text, &added);
    if (added) {
        entry->key = arena_string(&pool->arena, text);
        entry->value = (uint32_t)pool->ids.count - 1;
    }
    if (id)
        *id = entry->value;
    return entry->key;
}

void text_pool_release(struct text_pool *pool)
{
    text_id_map_release(&pool->ids);
    arena_release(&pool->arena);
}
