/* Finding the separate file that holds what was stripped from a binary. */
#include <inttypes.h>
#include <zlib.h>

#include "base/log.h"
#include "base/number.h"
#include "object/cache.h"
#include "object/debuginfod.h"
#include "object/private.h"

struct debug_search {
    struct object *object;
    struct build_id id;
    bool has_checksum; /* from .gnu_debuglink; it decides where there is no ID */
    uint32_t checksum;
    bool takes_any; /* whatever sections it has */
    struct elf_file *best;
};

static bool is_finished(const struct debug_search *search)
{
    return search->best && (search->takes_any || search->best->has_debug_info);
}

static bool belongs(const struct debug_search *search, const struct elf_file *file)
{
    if (search->id.size)
        return build_id_equal(&search->id, &file->build_id);
    return search->has_checksum &&
           crc32_z(0, file->bytes.data, file->bytes.size) == search->checksum;
}

static void try_path(struct debug_search *search, const char *path)
{
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    if (is_finished(search))
        return;
    error_free(search_open_elf(search->object->store, path, &file));
    if (!file)
        return;
    bool adds_something =
        search->takes_any || file->has_debug_info ||
        (!search->best && (file->has_dwarf || elf_file_section_of_type(file, SHT_SYMTAB)));
    if (adds_something && belongs(search, file)) {
        log_verbose("%s: using %s", search->object->name, path);
        elf_file_free(search->best);
        search->best = TAKE(file);
    }
}

/* Tries a path of the recorded machine: under --symfs, here, or in the process's container. */
static PRINTF_LIKE(2) void try_rooted(struct debug_search *search, const char *format, ...)
{
    const struct object *object = search->object;
    AUTO_FREE char *path = TEXT_FORMAT_ARGUMENTS(format);
    AUTO_FREE char *rooted = search_symfs_path(object->store, path);
    try_path(search, rooted);
    if (object->store->recording->archive)
        try_path(search, path);
    if (object->binary && text_starts_with(object->binary->path, "/proc/")) {
        AUTO_FREE char *inside = text_format("/proc/%" PRId32 "/root%s", object->pid, path);
        try_path(search, inside);
    }
}

static void try_by_build_id(struct debug_search *search)
{
    AUTO_FREE char *link = cache_link_name(&search->id);
    try_rooted(search, DEBUG_ROOT "/%s.debug", link);
    VECTOR_FOR_EACH (cache, &search->object->store->caches) {
        AUTO_FREE char *debug_file = cache_path(*cache, &search->id, CACHED_DEBUG_FILE);
        AUTO_FREE char *unstripped = cache_path(*cache, &search->id, CACHED_BINARY);
        try_path(search, debug_file);
        try_path(search, unstripped);
    }
}

static void try_by_link(struct debug_search *search, const struct elf_file *binary)
{
    const struct elf_section *section = elf_file_section(binary, ".gnu_debuglink");
    if (!section)
        return;
    struct cursor link = cursor_over(section->bytes, binary->swap);
    const char *name = cursor_text(&link), *path = search->object->path;
    cursor_skip(&link, align_up(strlen(name) + 1, 4) - (strlen(name) + 1));
    search->checksum = cursor_u32(&link);
    search->has_checksum = !link.failed;
    int directory = (int)(text_base_name(path) - path);
    try_rooted(search, "%.*s%s", directory, path, name);
    try_rooted(search, "%.*s.debug/%s", directory, path, name);
    try_rooted(search, DEBUG_ROOT "%.*s%s", directory, path, name);
}

static void try_servers(struct debug_search *search)
{
    if (is_finished(search))
        return;
    AUTO_FREE char *path =
        debuginfod_fetch(search->object->store->debuginfod, DEBUGINFOD_DEBUG_FILE, &search->id,
                         search->object->short_name);
    if (path)
        try_path(search, path);
}

struct elf_file *object_open_related_file(struct object *object, const struct build_id *id,
                                          const char *path)
{
    struct debug_search search = {object, *id, .takes_any = true};
    const struct elf_file *referrer = object_open_debug_file(object);
    if (!id->size || !referrer)
        return NULL;
    AUTO_FREE char *real_path = realpath(referrer->path, NULL);
    AUTO_FREE char *directory = text_directory_name(real_path ? real_path : referrer->path);
    AUTO_FREE char *beside = text_format("%s%s", directory, path);
    if (path[0] == '/')
        try_rooted(&search, "%s", path);
    else
        try_path(&search, beside);
    try_by_build_id(&search);
    try_servers(&search);
    return search.best;
}

struct elf_file *search_debug_file(struct object *object, const struct elf_file *binary)
{
    struct debug_search search = {object, binary ? binary->build_id : object->build_id};
    if (search.id.size)
        try_by_build_id(&search);
    if (binary)
        try_by_link(&search, binary);
    if (object->path[0] == '/') {
        try_rooted(&search, DEBUG_ROOT "%s.debug", object->path);
        try_rooted(&search, DEBUG_ROOT "%s", object->path);
    }
    try_servers(&search);
    return search.best;
}
