/* One worker's sites, by the addresses at which processes run them. */
#pragma once

#include "sample/task.h"
#include "unwind/site.h"

enum { SITE_CACHE_BITS = 13 };

struct recent_site {
    uint64_t address;
    const struct address_space *space;
    struct site *site;
};

struct site_cache {
    struct recent_site recent[2][1 << SITE_CACHE_BITS]; /* by is_return_address */
    struct site_map *sites;
    struct arena arena;
};

struct site_cache *site_cache_new(void);
void site_cache_free(struct site_cache *cache);

/* These give NULL where there is no code. */
struct site *site_cache_get(struct site_cache *cache, struct site_key key);
struct site *site_cache_look_up(struct site_cache *cache, const struct address_space *space,
                                uint64_t address, bool is_return_address);

static inline struct site *site_cache_find(struct site_cache *cache,
                                           const struct address_space *space, uint64_t address,
                                           bool is_return_address)
{
    uint64_t hash = (address + (uintptr_t)space * 33) * UINT64_C(0x9e3779b97f4a7c15);
    struct recent_site *recent = &cache->recent[is_return_address][hash >> (64 - SITE_CACHE_BITS)];
    if (UNLIKELY(recent->address != address || recent->space != space))
        *recent = (struct recent_site){
            address, space, site_cache_look_up(cache, space, address, is_return_address)};
    return recent->site;
}
