#include "dwarf/source.h"

#include "base/hash_map.h"
#include "base/lock.h"
#include "base/text.h"
#include "dwarf/symbolizer.h"
#include "object/jitdump.h"
#include "object/object.h"

static const struct source_chain no_source = {0};

/* A JIT compiler's lines, each made into a chain once. */
DEFINE_HASH_MAP(jit_chain_map, const struct jit_line *, const struct source_chain *, hash_pointer,
                EQUAL_SCALARS)

struct jit_sources {
    pthread_mutex_t mutex;
    struct jit_chain_map chains;
    struct arena arena;
};

static void *make_jit_sources(struct object *object)
{
    return NEW(struct jit_sources);
}

static void destroy_jit_sources(void *attachment)
{
    struct jit_sources *sources = attachment;
    jit_chain_map_release(&sources->chains);
    arena_release(&sources->arena);
    free(sources);
}

static const struct source_chain *find_jit_source(struct object *object, uint64_t offset)
{
    const struct jit_line *line = object_jit_line(object, offset);
    if (!line)
        return &no_source;
    struct jit_sources *sources =
        object_attachment(object, OBJECT_SLOT_SOURCE, make_jit_sources, destroy_jit_sources);
    LOCK_SCOPE(&sources->mutex);
    struct jit_chain_map_entry *entry = jit_chain_map_insert(&sources->chains, line, NULL);
    if (!entry->value) {
        struct source_chain *chain =
            arena_alloc(&sources->arena, sizeof *chain + sizeof *chain->frames);
        chain->frames[chain->count++] = (struct source_frame){
            NULL, text_printable(&sources->arena, line->file), line->line, line->discriminator};
        entry->value = chain;
    }
    return entry->value;
}

static void *make_symbolizer(struct object *object)
{
    return symbolizer_new(object_dwarf_elf(object), object);
}

static void destroy_symbolizer(void *symbolizer)
{
    symbolizer_free(symbolizer);
}

const struct source_chain *object_find_source(struct object *object, uint64_t offset)
{
    if (object && object_kind(object) == OBJECT_JITDUMP)
        return find_jit_source(object, offset);
    uint64_t address;
    if (!object || !object_dwarf_elf(object) || !object_offset_to_address(object, offset, &address))
        return &no_source;
    return symbolizer_find(
        object_attachment(object, OBJECT_SLOT_SOURCE, make_symbolizer, destroy_symbolizer),
        address);
}

const struct source_chain *location_source(struct location *location)
{
    const struct source_chain *chain =
        atomic_load_explicit(&location->source_cache, memory_order_acquire);
    if (chain)
        return chain;
    struct location_key key = location->key;
    /* An odd return address on Arm has the Thumb bit. */
    if (key.is_return_address && key.object && object_machine(key.object).arch == ARCH_ARM)
        key.offset &= ~UINT64_C(1);
    chain = object_find_source(key.object, key.offset - key.is_return_address);
    atomic_store_explicit(&location->source_cache, chain, memory_order_release);
    return chain;
}
