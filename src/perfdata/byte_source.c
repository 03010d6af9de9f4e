#include "perfdata/byte_source.h"

#include "base/number.h"

enum { BLOCK_SIZE = 1 << 20 };

struct byte_source byte_source_over(struct span bytes, uint64_t position)
{
    struct cursor cursor = cursor_over(bytes, false);
    return (struct byte_source){cursor.at, cursor.end, position, NO_BLOCK};
}

struct byte_source byte_source_filled_by(byte_source_fill *fill, void *context)
{
    return (struct byte_source){.block = NO_BLOCK, .fill = fill, .context = context};
}

/* Sizes follow the bytes that really arrived, never the size that the input claims. */
static void move_to_new_block(struct byte_source *source, struct block_pool *pool)
{
    size_t kept = byte_source_available(source);
    struct block block = {++pool->last_number, NULL, MAX((size_t)BLOCK_SIZE, 2 * kept), true};
    if (block.capacity == BLOCK_SIZE && pool->spares.count)
        block.data = pool->spares.items[--pool->spares.count];
    else
        block.data = memory_resize(NULL, block.capacity, 1);
    if (kept)
        memcpy(block.data, source->at, kept);

    size_t old =
        PARTITION_POINT(i, pool->blocks.count, pool->blocks.items[i].number < source->block);
    if (old < pool->blocks.count)
        pool->blocks.items[old].is_being_filled = false;
    vector_push(&pool->blocks, block);
    pool->bytes_held += block.capacity;

    source->at = block.data;
    source->end = block.data + kept;
    source->room = block.capacity - kept;
    source->block = block.number;
}

struct error *byte_source_gather(struct byte_source *source, struct block_pool *pool, uint64_t size)
{
    while (source->fill && byte_source_available(source) < size) {
        if (!source->room)
            move_to_new_block(source, pool);
        size_t got;
        TRY(source->fill(source->context, (uint8_t *)source->end, source->room, &got));
        if (!got)
            break;
        source->end += got;
        source->room -= got;
    }
    return NULL;
}

uint8_t *byte_source_end_after(struct byte_source *source, struct block_pool *pool, size_t size)
{
    source->end = source->at + size;
    source->fill = NULL;
    move_to_new_block(source, pool);
    return vector_last(&pool->blocks)->data;
}

void block_pool_release_before(struct block_pool *pool, uint64_t number)
{
    size_t kept = 0;
    VECTOR_FOR_EACH (block, &pool->blocks) {
        if (block->number >= number || block->is_being_filled) {
            pool->blocks.items[kept++] = *block;
            continue;
        }
        pool->bytes_held -= block->capacity;
        if (block->capacity == BLOCK_SIZE)
            vector_push(&pool->spares, block->data);
        else
            free(block->data);
    }
    pool->blocks.count = kept;
}

void block_pool_release(struct block_pool *pool)
{
    VECTOR_FOR_EACH (block, &pool->blocks)
        free(block->data);
    VECTOR_FOR_EACH (spare, &pool->spares)
        free(*spare);
    vector_release(&pool->blocks);
    vector_release(&pool->spares);
}
