#include "unwind/site_cache.h"

#include "base/hash_map.h"
#include "task/address_space.h"

#define HASH_KEY(key) hash_pair((uintptr_t)(key).object + (key).is_return_address, (key).offset)
#define EQUAL_KEYS(a, b) \
    ((a).object == (b).object && (a).offset == (b).offset && \
     (a).is_return_address == (b).is_return_address)
DEFINE_HASH_MAP(site_map, struct site_key, struct site *, HASH_KEY, EQUAL_KEYS)

struct site_cache *site_cache_new(void)
{
    struct site_cache *cache = NEW(struct site_cache);
    cache->sites = NEW(struct site_map);
    return cache;
}

void site_cache_free(struct site_cache *cache)
{
    site_map_release(cache->sites);
    free(cache->sites);
    arena_release(&cache->arena);
    free(cache);
}

struct site *site_cache_get(struct site_cache *cache, struct site_key key)
{
    bool added;
    struct site_map_entry *entry = site_map_insert(cache->sites, key, &added);
    if (added && site_key_may_be_code(key))
        entry->value = site_new(key, &cache->arena);
    return entry->value;
}

struct site *site_cache_look_up(struct site_cache *cache, const struct address_space *space,
                                uint64_t address, bool is_return_address)
{
    const struct mapping *mapping = address_space_find(space, address);
    if (!mapping)
        return NULL;
    uint64_t offset = address - mapping->start + mapping->offset;
    return site_cache_get(cache, (struct site_key){mapping->object, offset, is_return_address});
}
