#include "object/cache_files.h"

#include <unistd.h>

#include "base/log.h"
#include "object/cache.h"
#include "object/private.h"

/* The kernel records paths with their links resolved. */
static char *recorded_name(const struct cache_editor *editor, const char *path)
{
    char *name = *editor->root ? NULL : realpath(path, NULL);
    return name ? name : text_copy(path);
}

static struct error *open_identified(const struct cache_editor *editor, const char *path,
                                     struct elf_file **file)
{
    AUTO_FREE char *source = text_format("%s%s%s", editor->root, *editor->root ? "/" : "", path);
    TRY(elf_file_open(source, file));
    if (!(*file)->build_id.size)
        return error_new("%s: has no build ID; link it with -Wl,--build-id", path);
    return NULL;
}

static struct error *add_debug_file(const struct cache_editor *editor, const char *name,
                                    const struct build_id *id)
{
    AUTO_FREE char *link = cache_link_name(id);
    AUTO_FREE char *installed = text_format("%s" DEBUG_ROOT "/%s.debug", editor->root, link);
    AUTO_FREE char *source =
        access(installed, R_OK) == 0
            ? TAKE(installed)
            : debuginfod_fetch(editor->servers, DEBUGINFOD_DEBUG_FILE, id, name);
    return source ? cache_add_elf(editor->cache, name, id, CACHED_DEBUG_FILE, source) : NULL;
}

struct error *cache_add_file(const struct cache_editor *editor, const char *path)
{
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    TRY(open_identified(editor, path, &file));
    AUTO_FREE char *name = recorded_name(editor, path);
    log_verbose("adding %s %s", build_id_format(&file->build_id).hex, name);
    /* A file without code, or an unstripped twin of the cached binary, is that binary's debug file.
     */
    AUTO_FREE char *cached = cache_path(editor->cache, &file->build_id, CACHED_BINARY);
    struct stat status;
    bool is_twin = stat(cached, &status) == 0 && (size_t)status.st_size < file->bytes.size;
    bool is_debug_file =
        is_twin || (file->sections.count && !elf_file_section(file, ".text") && file->has_dwarf);
    TRY(cache_add_elf(editor->cache, name, &file->build_id,
                      is_debug_file ? CACHED_DEBUG_FILE : CACHED_BINARY, file->path));
    return file->has_debug_info ? NULL : add_debug_file(editor, name, &file->build_id);
}

/* Removes the entries with this ID or name; with neither, all. */
static struct error *remove_entries(const char *cache, const struct build_id *id, const char *name,
                                    size_t *count)
{
    CLEANUP(cache_entries_release) cache_entries entries = {0};
    cache_list(cache, &entries);
    VECTOR_FOR_EACH (entry, &entries) {
        if ((id && !build_id_equal(id, &entry->id)) || (name && !text_equal(name, entry->name)))
            continue;
        log_verbose("removing %s %s", build_id_format(&entry->id).hex, entry->name);
        TRY(cache_remove(cache, entry));
        ++*count;
    }
    return NULL;
}

static struct error *remove_by_id(const struct cache_editor *editor, const char *path,
                                  size_t *count)
{
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    TRY(open_identified(editor, path, &file));
    return remove_entries(editor->cache, &file->build_id, NULL, count);
}

struct error *cache_update_file(const struct cache_editor *editor, const char *path)
{
    size_t count = 0;
    TRY(remove_by_id(editor, path, &count));
    return cache_add_file(editor, path);
}

struct error *cache_remove_file(const struct cache_editor *editor, const char *path)
{
    size_t count = 0;
    TRY(remove_by_id(editor, path, &count));
    if (!count)
        log_warning("%s was not in the cache", path);
    return NULL;
}

struct error *cache_purge(const struct cache_editor *editor, const char *path)
{
    size_t count = 0;
    AUTO_FREE char *name = path ? recorded_name(editor, path) : NULL;
    TRY(remove_entries(editor->cache, NULL, name, &count));
    if (path && !count)
        log_warning("%s was not in the cache", path);
    return NULL;
}
