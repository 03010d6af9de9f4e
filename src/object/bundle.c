#include "object/bundle.h"

#include "object/cache.h"
#include "object/host.h"
#include "object/private.h"

static bool is_new(struct bundle *bundle, const char *name)
{
    size_t count = bundle->written.ids.count;
    text_pool_intern(&bundle->written, name, NULL);
    return bundle->written.ids.count > count;
}

static struct error *add_file(struct bundle *bundle, const char *name, struct span bytes)
{
    if (!bytes.size || !is_new(bundle, name))
        return NULL;
    bundle->file_count++;
    return archive_write_member(bundle->output,
                                &(struct archive_member){name, bytes, NULL, bundle->modified_at});
}

/* One ID may have been mapped under several paths, so its directory is named by the kind of file.
 */
static struct error *add_cached(struct bundle *bundle, const struct build_id *id, const char *leaf,
                                struct span bytes)
{
    if (!bytes.size)
        return NULL;
    AUTO_FREE char *entry = cache_entry_name("archived", id);
    AUTO_FREE char *name = text_format(ARCHIVED_CACHE "/%s/%s", entry, leaf);
    AUTO_FREE char *link_name = cache_link_name(id);
    AUTO_FREE char *link = text_format(ARCHIVED_CACHE "/%s", link_name);
    AUTO_FREE char *target = text_format(CACHE_LINK_TO_ROOT "%s", entry);
    TRY(add_file(bundle, name, bytes));
    if (!is_new(bundle, link))
        return NULL;
    return archive_write_member(bundle->output,
                                &(struct archive_member){link, {0}, target, bundle->modified_at});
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
    return object->build_id.size ? add_cached(bundle, &object->build_id, leaf, bytes)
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
    return shared ? add_cached(bundle, &id, CACHED_DEBUG_FILE, shared->bytes) : NULL;
}

static struct error *add_elf_files(struct bundle *bundle, struct object *object)
{
    const struct elf_file *binary = object_open_binary(object);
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
        return add_cached(bundle, &debug->build_id, CACHED_DEBUG_FILE, debug->bytes);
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
    text_pool_release(&bundle->written);
}
