#include "sample/location.h"

#include "base/hash.h"
#include "base/lock.h"

enum { SHARD_BITS = 5, CHUNK_BITS = 16, CHUNK_COUNT = 1 << 16, FIRST_INDEX_SIZE = 64 };

/* Open addressing. A slot holds 32 bits of the hash above the id, or 0. */
struct index {
    size_t mask;
    struct index *outgrown; /* kept, since readers take no lock and may still be in it */
    _Atomic uint64_t slots[];
};

struct shard {
    _Alignas(CACHE_LINE) _Atomic(struct index *) index;
    _Alignas(CACHE_LINE) pthread_mutex_t mutex;
    size_t count;
};

struct location_table {
    _Atomic(struct location *) *chunks;
    _Alignas(CACHE_LINE) _Atomic location_id limit;
    struct shard shards[1 << SHARD_BITS];
};

static struct index *index_new(size_t size)
{
    struct index *index = memory_zeroed(1, sizeof *index + size * sizeof(uint64_t), 1);
    index->mask = size - 1;
    return index;
}

struct location_table *location_table_new(void)
{
    struct location_table *table = NEW(struct location_table);
    table->chunks = NEW_ARRAY(_Atomic(struct location *), CHUNK_COUNT);
    table->chunks[0] = NEW_ARRAY(struct location, 1 << CHUNK_BITS);
    table->limit = NO_LOCATION + 1;
    for (size_t i = 0; i < ARRAY_COUNT(table->shards); i++)
        table->shards[i].index = index_new(FIRST_INDEX_SIZE);
    return table;
}

struct location *location_table_get(const struct location_table *table, location_id id)
{
    struct location *chunk =
        atomic_load_explicit(&table->chunks[id >> CHUNK_BITS], memory_order_acquire);
    return &chunk[id & ((1 << CHUNK_BITS) - 1)];
}

location_id location_table_limit(const struct location_table *table)
{
    return table->limit;
}

static location_id index_find(const struct location_table *table, const struct index *index,
                              const struct location_key *key, uint32_t tag)
{
    for (size_t at = tag;; at++) {
        uint64_t slot = atomic_load_explicit(&index->slots[at & index->mask], memory_order_acquire);
        if (!slot)
            return NO_LOCATION;
        if (slot >> 32 != tag)
            continue;
        const struct location_key *found = &location_table_get(table, (location_id)slot)->key;
        if (found->offset == key->offset && found->object == key->object &&
            found->cpu_mode == key->cpu_mode && found->is_return_address == key->is_return_address)
            return (location_id)slot;
    }
}

static void index_add(struct index *index, uint64_t slot)
{
    size_t at = slot >> 32;
    while (atomic_load_explicit(&index->slots[at & index->mask], memory_order_relaxed))
        at++;
    atomic_store_explicit(&index->slots[at & index->mask], slot, memory_order_release);
}

static void shard_grow(struct shard *shard)
{
    struct index *old = shard->index, *grown = index_new((old->mask + 1) * 4);
    for (size_t at = 0; at <= old->mask; at++)
        if (old->slots[at])
            index_add(grown, old->slots[at]);
    grown->outgrown = old;
    shard->index = grown;
}

static location_id add_location(struct location_table *table, const struct location_key *key)
{
    location_id id = table->limit++;
    if (!table->chunks[id >> CHUNK_BITS]) {
        struct location *none = NULL, *chunk = NEW_ARRAY(struct location, 1 << CHUNK_BITS);
        if (!atomic_compare_exchange_strong(&table->chunks[id >> CHUNK_BITS], &none, chunk))
            free(chunk);
    }
    location_table_get(table, id)->key = *key;
    return id;
}

location_id location_table_intern(struct location_table *table, struct location_key key)
{
    uint64_t hash = hash_pair((uintptr_t)key.object + key.is_return_address, key.offset);
    uint32_t tag = (uint32_t)hash;
    struct shard *shard = &table->shards[hash >> (64 - SHARD_BITS)];
    location_id id = index_find(table, shard->index, &key, tag);
    if (id)
        return id;

    LOCK_SCOPE(&shard->mutex);
    id = index_find(table, shard->index, &key, tag);
    if (id)
        return id;
    if (++shard->count * 3 > shard->index->mask * 2)
        shard_grow(shard);
    id = add_location(table, &key);
    index_add(shard->index, (uint64_t)tag << 32 | id);
    return id;
}

void location_table_free(struct location_table *table)
{
    for (size_t i = 0; i < ARRAY_COUNT(table->shards); i++) {
        for (struct index *index = table->shards[i].index, *next; index; index = next) {
            next = index->outgrown;
            free(index);
        }
    }
    for (size_t i = 0; i <= table->limit >> CHUNK_BITS; i++)
        free(table->chunks[i]);
    free((void *)table->chunks);
    free(table);
}
