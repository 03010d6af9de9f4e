#include "base/arena.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

enum { FIRST_BLOCK_SIZE = 1024, LARGEST_BLOCK_SIZE = 1 << 20 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    char data[];
};

static void arena_grow(struct arena *arena, size_t needed)
{
    size_t size = FIRST_BLOCK_SIZE;
    if (arena->newest)
        size = MIN(arena->newest->size * 2, (size_t)LARGEST_BLOCK_SIZE);
    size = MAX(size, needed);
    struct arena_block *block = memory_zeroed(1, sizeof *block + size, 1);
    block->older = arena->newest;
    block->size = size;
    *arena = (struct arena){block, block->data, size};
}

void *arena_alloc(struct arena *arena, size_t size)
{
    size = align_up(size ? size : 1, 8);
    if (UNLIKELY(size > arena->room))
        arena_grow(arena, size);
    void *memory = arena->next;
    arena->next += size;
    arena->room -= size;
    return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_text(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return arena_text(arena, text, strlen(text));
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    AUTO_FREE char *text = TEXT_FORMAT_ARGUMENTS(format);
    return arena_string(arena, text);
}

void arena_release(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
