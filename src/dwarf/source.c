#include "dwarf/source.h"

#include "dwarf/symbolizer.h"
#include "object/object.h"

static const struct source_chain no_source = {0};

static const char *demangle(void *object, const char *linkage_name)
{
    return object_demangle(object, linkage_name);
}

static void *make_symbolizer(struct object *object)
{

    return symbolizer_new(&(struct symbolizer_input){
        .debug_file = object_debug_file(object).elf,
        .binary_path = object_binary(object).path,
        .demangle = demangle,
        .context = object,
    });
}

static void destroy_symbolizer(void *symbolizer)
{
    symbolizer_free(symbolizer);
}

const struct source_chain *object_find_source(struct object *object, uint64_t offset)
{
    uint64_t address;
    if (!object || !object_debug_file(object).elf ||
        !object_offset_to_address(object, offset, &address))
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
