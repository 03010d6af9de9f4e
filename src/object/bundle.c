#include "object/bundle.h"

#include "object/cache.h"
#include "object/host.h"
#include "object/private.h"

static struct error *add_file(struct bundle *bundle, const char *name, struct span bytes)
{
    if (!bytes.size || text_id_map_find(&bundle->files.ids, name))
        return NULL;
    text_pool_intern(&bundle->files, name, NULL);
    return archive_write_member(bundle->output,
                                &(struct archive_member){name, bytes, NULL, bundle->modified_at});
}

/* An ID has one directory, named by the first path that had it. perf relies on those names. */
static struct error *add_cached(struct bundle *bundle, const char *path, const struct build_id *id,
                                const char *leaf, struct span bytes)
{
    if (!bytes.size)
        return NULL;
    bool is_first;
    char **entry = &cache_entry_map_insert(&bundle->entries, *id, &is_first)->value;
    if (is_first) {
        *entry = cache_entry_name(path, id);
        AUTO_FREE char *link_name = cache_link_name(id);
        AUTO_FREE char *link = text_format(ARCHIVED_CACHE "/%s", link_name);
        AUTO_FREE char *target = text_format(CACHE_LINK_TO_ROOT "%s", *entry);
        TRY(archive_write_member(bundle->output,
                                 &(struct archive_member){link, {0}, target, bundle->modified_at}));
    }
    AUTO_FREE char *name = text_format(ARCHIVED_CACHE "/%s/%s", *entry, leaf);
    return add_file(bundle, name, bytes);
}

static struct error *add_at_path(struct bundle *bundle, const char *path, struct span bytes)
{
    AUTO_FREE char *confined = cache_confine(path);
    AUTO_FREE char *name = text_format(ARCHIVED_SYMFS "/%s", confined);
    return add_file(bundle, name, bytes);
}

/* Where the search will look for it: under the recorded ID if there is one, else under `path`. */
static struct error *add_findable(struct bundle *bundle, const struct object *object,
                                  const char *leaf, const char *path, struct span bytes)
{
    const char *name = text_equal(leaf, CACHED_KALLSYMS) ? KERNEL_NAME
                       : object->kind == OBJECT_VDSO     ? object->path
                                                         : path;
    return object->build_id.size ? add_cached(bundle, name, &object->build_id, leaf, bytes)
                                 : add_at_path(bundle, path, bytes);
}

/* What dwz moved out of the debug file. */
static struct error *add_shared_debug_file(struct bundle *bundle, struct object *object,
                                           const struct elf_file *debug)
{
    const struct elf_section *section = elf_file_section(debug, ".gnu_debugaltlink");
    if (!section)
        return NULL;
    struct cursor link = cursor_over(section->bytes, debug->swap);
    const char *path = cursor_text(&link);
    struct build_id id = build_id_from(cursor_take(&link, cursor_remaining(&link)));
    CLEANUP(elf_file_freep) struct elf_file *shared = object_open_related_file(object, &id, path);
    return shared ? add_cached(bundle, path, &id, CACHED_DEBUG_FILE, shared->bytes) : NULL;
}

static struct error *add_elf_files(struct bundle *bundle, struct object *object)
{
    const struct elf_file *binary = object_elf(object);
    const struct elf_file *debug = object_open_debug_file(object);
    AUTO_FREE char *path = search_name(object);
    if (binary)
        TRY(add_findable(bundle, object, object->kind == OBJECT_VDSO ? CACHED_VDSO : CACHED_BINARY,
                         path, binary->bytes));
    if (debug)
        TRY(add_shared_debug_file(bundle, object, debug));
    if (!debug || debug == binary)
        return NULL;
    if (debug->build_id.size)
        return add_cached(bundle, path, &debug->build_id, CACHED_DEBUG_FILE, debug->bytes);
    AUTO_FREE char *debug_path = text_format(DEBUG_ROOT "%s.debug", object->path);
    return add_at_path(bundle, debug_path, debug->bytes);
}

struct error *bundle_add(struct bundle *bundle, struct object *object)
{
    if (object_problem(object) > OBJECT_USABLE && object_problem(object) != OBJECT_STRIPPED)
        object->has_refused = true;
    if (object->kind == OBJECT_ANONYMOUS || object->kind == OBJECT_JITDUMP)
        return add_findable(bundle, object, CACHED_JIT_DATA, object->path, object->text.bytes);
    if (object->kind == OBJECT_KERNEL || object->kind == OBJECT_MODULE)
        TRY(add_findable(bundle, store_kernel(object->store), CACHED_KALLSYMS, HOST_KALLSYMS,
                         kernel_best_list(object->store)));
    return add_elf_files(bundle, object);
}

void bundle_release(struct bundle *bundle)
{
    HASH_MAP_FOR_EACH (entry, &bundle->entries)
        free(entry->value);
    cache_entry_map_release(&bundle->entries);
    text_pool_release(&bundle->files);
}
