#include "object/cache.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/number.h"
#include "object/elf_file.h"
#include "object/host.h"
#include "object/symbol_text.h"

enum { DIRECTORY_MODE = 0755, KALLSYMS_SAMPLE_BYTES = 256 << 10 };

char *cache_directory(const char *given)
{
    if (!given)
        given = getenv("PERF_BUILDID_DIR");
    if (given && *given)
        return text_copy(given);
    const char *home = getenv("HOME");
    return text_format("%s/.debug", home ? home : ".");
}

char *cache_link_name(const struct build_id *id)
{
    struct build_id_text text = build_id_format(id);
    return text_format(".build-id/%.2s/%s", text.hex, text.hex + 2);
}

char *cache_confine(const char *name)
{
    struct buffer path = {0};
    for (const char *part = name; *(part += strspn(part, "/"));) {
        size_t length = strcspn(part, "/");
        bool is_dots = length <= 2 && strspn(part, ".") == length;
        if (path.size)
            buffer_char(&path, '/');
        if (is_dots || (!path.size && text_starts_with(part, ".build-id")))
            buffer_char(&path, '_');
        buffer_append(&path, part, length);
        part += length;
    }
    return (char *)buffer_string(&path);
}

char *cache_entry_name(const char *name, const struct build_id *id)
{
    AUTO_FREE char *confined = cache_confine(name);
    return text_format("%s/%s", confined, build_id_format(id).hex);
}

char *cache_path(const char *cache, const struct build_id *id, const char *leaf)
{
    AUTO_FREE char *link = cache_link_name(id);
    AUTO_FREE char *path = text_format("%s/%s", cache, link);
    /* Before Linux 4.8, perf linked to the file itself. */
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return TAKE(path);
    return text_format("%s/%s", path, leaf);
}

struct build_id file_build_id(const char *path)
{
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    error_free(elf_file_open(path, &file));
    return file ? file->build_id : (struct build_id){0};
}

/* Makes the ID's directory and link, unless it has them under any name. */
static struct error *make_entry(const char *cache, const char *name, const struct build_id *id)
{
    AUTO_FREE char *link_name = cache_link_name(id);
    AUTO_FREE char *link = text_format("%s/%s", cache, link_name);
    struct stat status;
    if (stat(link, &status) == 0 && S_ISDIR(status.st_mode))
        return NULL;
    AUTO_FREE char *entry = cache_entry_name(name, id);
    AUTO_FREE char *directory = text_format("%s/%s", cache, entry);
    AUTO_FREE char *links = text_directory_name(link);
    AUTO_FREE char *target = text_format(CACHE_LINK_TO_ROOT "%s", entry);
    unlink(directory);
    TRY(file_make_directories(directory, DIRECTORY_MODE));
    TRY(file_make_directories(links, DIRECTORY_MODE));
    unlink(link);
    if (symlink(target, link) != 0 && errno != EEXIST)
        return error_system(errno, "%s: cannot create the link", link);
    return NULL;
}

/* Copies are private: kallsyms and JIT data reveal addresses, and an original may be private. */
static struct error *write_copy(const char *path, struct span bytes)
{
    CLEANUP(output_file_release) struct output_file file = {0};
    unlink(path);
    TRY(output_file_open(&file, path, S_IRUSR | S_IWUSR));
    TRY(file_write(file.fd, path, bytes.data, bytes.size));
    return output_file_commit(&file);
}

static bool is_cached(const char *cache, const struct build_id *id, const char *leaf)
{
    AUTO_FREE char *path = cache_path(cache, id, leaf);
    return access(path, R_OK) == 0;
}

bool cache_has(const char *cache, const struct build_id *id)
{
    AUTO_FREE char *binary = cache_path(cache, id, CACHED_BINARY);
    struct build_id cached_id = file_build_id(binary);
    return build_id_equal(&cached_id, id) || is_cached(cache, id, CACHED_KALLSYMS) ||
           is_cached(cache, id, CACHED_VDSO) || is_cached(cache, id, CACHED_JIT_DATA);
}

void build_id_append_line(struct buffer *out, const struct build_id *id, const char *name)
{
    buffer_padded(out, build_id_format(id).hex, -2 * BUILD_ID_MOST_BYTES);
    buffer_char(out, ' ');
    buffer_printable_text(out, name);
    buffer_char(out, '\n');
}

static struct error *cache_add_bytes(const char *cache, const char *name, const struct build_id *id,
                                     const char *leaf, struct span bytes)
{
    if (is_cached(cache, id, leaf))
        return NULL;
    TRY(make_entry(cache, name, id));
    AUTO_FREE char *path = cache_path(cache, id, leaf);
    return write_copy(path, bytes);
}

struct error *cache_add_elf(const char *cache, const char *name, const struct build_id *id,
                            const char *leaf, const char *source)
{
    /* A linked file changes with its original when that is overwritten in place. */
    AUTO_FREE char *old_path = cache_path(cache, id, leaf);
    struct build_id cached_id = file_build_id(old_path);
    if (cached_id.size && build_id_equal(&cached_id, id))
        return NULL;
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    TRY(elf_file_open(source, &file));
    if (!file->build_id.size || !build_id_equal(&file->build_id, id))
        return error_new("%s: its build ID is not %s", source, build_id_format(id).hex);
    TRY(make_entry(cache, name, id));
    AUTO_FREE char *path = cache_path(cache, id, leaf);
    unlink(path);
    if (!file->storage.size && linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0)
        return NULL;
    return write_copy(path, file->bytes);
}

static bool shows_addresses(struct span text)
{
    CLEANUP(kallsyms_release) struct kallsyms kallsyms = {0};
    text.size = MIN(text.size, (size_t)KALLSYMS_SAMPLE_BYTES);
    kallsyms_parse(text, "", &kallsyms);
    return kallsyms.core.count > 0;
}

struct error *cache_add_kallsyms(const char *cache, const struct build_id *kernel_id)
{
    if (is_cached(cache, kernel_id, CACHED_KALLSYMS))
        return NULL;
    CLEANUP(buffer_release) struct buffer text = {0};
    TRY(file_read(HOST_KALLSYMS, &text));
    struct span bytes = buffer_bytes(&text);
    if (!shows_addresses(bytes))
        return error_new(HOST_KALLSYMS ": addresses are hidden; see kernel.kptr_restrict");
    return cache_add_bytes(cache, KERNEL_NAME, kernel_id, CACHED_KALLSYMS, bytes);
}

struct error *cache_add_vdso(const char *cache, enum abi_type abi, struct build_id *id)
{
    const char *name = vdso_name(machine_of_host().abi, abi);
    CLEANUP(buffer_release) struct buffer image = {0};
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    TRY(error_prefix(host_vdso(abi, &image), "%s", name));
    TRY(elf_file_adopt(&image, name, &file));
    *id = file->build_id;
    if (!id->size)
        return error_new("%s: it has no build ID", name);
    return cache ? cache_add_bytes(cache, name, id, CACHED_VDSO, file->bytes) : NULL;
}

struct error *cache_add_jit_data(const char *cache, const char *name, int fd, struct build_id *id)
{
    CLEANUP(file_unmap) struct span contents = {0};
    TRY(file_map_open(fd, name, &contents));
    if (!contents.size)
        return error_new("%s: is empty", name);
    uint64_t digest[] = {hash_bytes(contents.data, contents.size), hash_text(name),
                         hash_u64(contents.size)};
    *id = build_id_from((struct span){(const uint8_t *)digest, sizeof digest});
    return cache_add_bytes(cache, name, id, CACHED_JIT_DATA, contents);
}

/* From a link's target, "../../NAME/ID". */
static void add_listed_entry(char *target, cache_entries *entries)
{
    char *hex = (char *)text_base_name(target), *name = target + strlen(CACHE_LINK_TO_ROOT);
    struct cache_entry entry = {0};
    if (!text_starts_with(target, CACHE_LINK_TO_ROOT) || hex <= name)
        return;
    if (!build_id_parse(hex, strlen(hex), &entry.id) || !entry.id.size)
        return;
    *strrchr(name, '/') = '\0';
    entry.name = text_format("%s%s", name[0] == '[' || name[0] == '/' ? "" : "/", name);
    vector_push(entries, entry);
}

void cache_list(const char *cache, cache_entries *entries)
{
    CLEANUP(buffer_release) struct buffer pattern = {0};
    for (const char *at = cache; *at; at++)
        buffer_format(&pattern, "%s%c", strchr("\\*?[", *at) ? "\\" : "", *at);
    buffer_text(&pattern, "/.build-id/?"
                          "?/*");
    CLEANUP(globfree) glob_t links = {0};
    glob(buffer_string(&pattern), 0, NULL, &links);
    for (size_t i = 0; i < links.gl_pathc; i++) {
        char target[PATH_MAX] = "";
        if (readlink(links.gl_pathv[i], target, sizeof target - 1) > 0)
            add_listed_entry(target, entries);
    }
}

void cache_entries_release(cache_entries *entries)
{
    VECTOR_FOR_EACH (entry, entries)
        free(entry->name);
    vector_release(entries);
}

struct error *cache_remove(const char *cache, const struct cache_entry *entry)
{
    /* perf also keeps a list of probes there. */
    static const char *const leaves[] = {CACHED_BINARY, CACHED_DEBUG_FILE, CACHED_KALLSYMS,
                                         CACHED_VDSO,   CACHED_JIT_DATA,   "probes"};
    AUTO_FREE char *link_name = cache_link_name(&entry->id);
    AUTO_FREE char *link = text_format("%s/%s", cache, link_name);
    AUTO_FREE char *entry_name = cache_entry_name(entry->name, &entry->id);
    AUTO_FREE char *directory = text_format("%s/%s", cache, entry_name);
    if (unlink(link) != 0)
        return error_system(errno, "%s: cannot remove it", link);
    for (size_t i = 0; i < ARRAY_COUNT(leaves); i++) {
        AUTO_FREE char *path = text_format("%s/%s", directory, leaves[i]);
        unlink(path);
    }
    if (remove(directory) != 0 && errno != ENOENT)
        return error_system(errno, "%s: cannot remove it", directory);
    return NULL;
}
