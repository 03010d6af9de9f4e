#include "pipeline/kernel_namer.h"

const char *kernel_lookup_name(void *context, uint64_t address, uint64_t *offset)
{
    const struct kernel_lookup *lookup = context;
    location_id id = resolver_locate(lookup->resolver, lookup->task, CPU_MODE_KERNEL, address);
    struct location *location = location_table_get(lookup->locations, id);
    const struct symbol *symbol = location_symbol(location);
    if (!symbol)
        return NULL;
    *offset = location->key.offset - symbol->start;
    return symbol_name(symbol);
}
