#include "sample/location.h"

#include "base/hash.h"
#include "base/lock.h"

enum { SHARD_BITS = 5, CHUNK_BITS = 16, CHUNK_COUNT = 1 << 16, FIRST_INDEX_SIZE = 512 };

/* It repeats the key, so that a look-up waits for memory once. Storing `id` publishes it. */
struct slot {
    uint64_t offset;
    struct object *object;
    _Atomic location_id id;
    uint32_t variant; /* the rest of the key */
};

/* Open addressing. */
struct index {
    size_t mask;
    struct index *outgrown; /* kept, since readers take no lock and may still be in it */
    struct slot slots[];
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
    struct index *index = memory_zeroed(1, sizeof *index + size * sizeof(struct slot), 1);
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

static struct slot slot_for(struct location_key key)
{
    return (struct slot){key.offset, key.object, NO_LOCATION,
                         key.cpu_mode * 2U + key.is_return_address};
}

static uint64_t slot_hash(const struct slot *slot)
{
    return hash_pair((uintptr_t)slot->object + slot->variant, slot->offset);
}

static location_id slot_id(const struct slot *slot)
{
    return atomic_load_explicit(&slot->id, memory_order_acquire);
}

static inline location_id index_find(const struct index *index, const struct slot *wanted,
                                     uint64_t hash)
{
    for (;; hash++) {
        const struct slot *slot = &index->slots[hash & index->mask];
        location_id id = slot_id(slot);
        if (!id || (slot->offset == wanted->offset && slot->object == wanted->object &&
                    slot->variant == wanted->variant))
            return id;
    }
}

static void index_add(struct index *index, const struct slot *added, location_id id)
{
    uint64_t at = slot_hash(added);
    while (slot_id(&index->slots[at & index->mask]))
        at++;
    struct slot *slot = &index->slots[at & index->mask];
    slot->offset = added->offset;
    slot->object = added->object;
    slot->variant = added->variant;
    atomic_store_explicit(&slot->id, id, memory_order_release);
}

static void shard_grow(struct shard *shard)
{
    struct index *old = shard->index, *grown = index_new((old->mask + 1) * 2);
    for (const struct slot *slot = old->slots; slot <= old->slots + old->mask; slot++)
        if (slot_id(slot))
            index_add(grown, slot, slot_id(slot));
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

void location_table_prefetch(const struct location_table *table, struct location_key key)
{
    struct slot wanted = slot_for(key);
    uint64_t hash = slot_hash(&wanted);
    const struct index *index = table->shards[hash >> (64 - SHARD_BITS)].index;
    const struct slot *slot = &index->slots[hash & index->mask];
    memory_prefetch_whole(slot, 2 * sizeof *slot);
}

location_id location_table_intern(struct location_table *table, struct location_key key)
{
    struct slot wanted = slot_for(key);
    uint64_t hash = slot_hash(&wanted);
    struct shard *shard = &table->shards[hash >> (64 - SHARD_BITS)];
    location_id id = index_find(shard->index, &wanted, hash);
    if (id)
        return id;

    LOCK_SCOPE(&shard->mutex);
    id = index_find(shard->index, &wanted, hash);
    if (id)
        return id;
    if (++shard->count * 3 > shard->index->mask * 2)
        shard_grow(shard);
    id = add_location(table, &key);
    index_add(shard->index, &wanted, id);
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
