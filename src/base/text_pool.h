/* Interned strings: equal texts share one address. A zeroed pool is empty. One thread at a time. */
#pragma once

#include "base/arena.h"
#include "base/hash_map.h"

DEFINE_HASH_MAP(text_id_map, const char *, uint32_t, hash_text, EQUAL_TEXTS)

struct text_pool {
    struct text_id_map ids;
    struct arena arena;
};

/* The pool's copy. `id`, unless NULL, gets its number: 0, 1, ... in order of first sight. */
const char *text_pool_intern(struct text_pool *pool, const char *text, uint32_t *id);
void text_pool_release(struct text_pool *pool);
