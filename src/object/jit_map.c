#include "object/cache.h"
#include "object/private.h"

static bool load_map(struct object *object)
{
    struct object_store *store = object->store;
    AUTO_FREE char *rooted = search_symfs_path(store, object->path);
    return contents_load_cached(store, &object->build_id, CACHED_JIT_DATA, &object->text) ||
           (store->symfs && contents_load(store, rooted, &object->text)) ||
           (!object->is_foreign && contents_load(store, object->path, &object->text));
}

void jit_map_add_symbols(struct object *object)
{
    if (load_map(object))
        jit_map_parse(object->text.bytes, &object->symbols.entries);
    else
        object->problem = OBJECT_NO_JIT_MAP;
}
