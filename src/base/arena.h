/* Many small allocations that never move and are freed together. A zeroed arena is empty. */
#pragma once

#include "base/memory.h"

struct arena {
    struct arena_block *newest;
    char *next;
    size_t room;
};

#define ARENA_NEW(arena, type) ARENA_NEW_ARRAY(arena, type, 1)
#define ARENA_NEW_ARRAY(arena, type, count) ((type *)arena_alloc(arena, (count) * sizeof(type)))

/* Zeroed memory, aligned to 8 bytes. */
NEVER_NULL void *arena_alloc(struct arena *arena, size_t size);
NEVER_NULL void *arena_copy(struct arena *arena, const void *data, size_t size);

/* A terminated copy of `length` bytes. */
NEVER_NULL char *arena_text(struct arena *arena, const char *text, size_t length);
NEVER_NULL char *arena_string(struct arena *arena, const char *text);
NEVER_NULL PRINTF_LIKE(2) char *arena_format(struct arena *arena, const char *format, ...);

void arena_release(struct arena *arena);
