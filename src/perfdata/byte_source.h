/*
 * Bytes to cut records from: a mapped file, or a stream that is read or decompressed on demand.
 * A stream's bytes live in numbered blocks, which stay in place until their owner releases them.
 */
#pragma once

#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"

struct block {
    uint64_t number;
    uint8_t *data;
    size_t capacity;
    bool is_being_filled;
};

struct block_pool {
    VECTOR(struct block) blocks; /* by rising number */
    VECTOR(uint8_t *) spares;
    uint64_t last_number;
    size_t bytes_held;
};

/* Mapped bytes belong to no block and never have to be kept. */
#define NO_BLOCK UINT64_MAX

/* Produces up to `room` bytes; 0 means that there are no more for now. */
typedef struct error *byte_source_fill(void *context, uint8_t *to, size_t room, size_t *got);

struct byte_source {
    const uint8_t *at, *end;
    uint64_t position; /* of `at` */
    uint64_t block;
    size_t room;            /* in the block, after `end` */
    byte_source_fill *fill; /* NULL if all bytes are there from the start */
    void *context;
};

static inline size_t byte_source_available(const struct byte_source *source)
{
    return (size_t)(source->end - source->at);
}

static inline void byte_source_skip(struct byte_source *source, size_t size)
{
    source->at += size;
    source->position += size;
}

struct byte_source byte_source_over(struct span bytes, uint64_t position);
struct byte_source byte_source_filled_by(byte_source_fill *fill, void *context);

/* Makes `size` bytes available in one piece, or as many as there are. They may move. */
struct error *byte_source_gather(struct byte_source *source, struct block_pool *pool,
                                 uint64_t size);

/* Ends the source after `size` of the available bytes, which move to where they may be changed. */
uint8_t *byte_source_end_after(struct byte_source *source, struct block_pool *pool, size_t size);

void block_pool_release_before(struct block_pool *pool, uint64_t number);
void block_pool_release(struct block_pool *pool);
