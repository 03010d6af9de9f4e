#include <errno.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "object/cache.h"
#include "object/debuginfod.h"
#include "object/private.h"
#include "perfdata/archive.h"

static struct error *set_symfs(struct object_store *store, const char *option)
{
    store->symfs = text_copy(option);
    char *layout = strrchr(store->symfs, ',');
    store->is_symfs_flat = layout && text_equal(layout, ",flat");
    if (store->is_symfs_flat || (layout && text_equal(layout, ",hierarchy")))
        *layout = '\0';
    struct stat status;
    if (stat(store->symfs, &status) != 0)
        return error_system(errno, "--symfs %s", store->symfs);
    if (!S_ISDIR(status.st_mode))
        return error_new("--symfs %s: not a directory", store->symfs);
    return NULL;
}

static struct error *check_options(const struct object_store_options *options)
{
    AUTO_CLOSE int fd = -1;
    CLEANUP(elf_file_freep) struct elf_file *image = NULL;
    if (options->kallsyms)
        TRY(error_prefix(file_open_regular(options->kallsyms, &fd), "--kallsyms"));
    if (options->vmlinux)
        TRY(error_prefix(elf_file_open(options->vmlinux, &image), "--vmlinux"));
    return NULL;
}

static bool contradicts(const char *recorded, const char *actual)
{
    return recorded && *recorded && !text_equal(recorded, actual);
}

static void compare_with_host(struct object_store *store)
{
    const struct recording *recording = store->recording;
    struct utsname host = {0};
    uname(&host);
    store->machine = recording->machine;
    store->os_release = recording->os_release;
    store->recorded_at = recording->is_pipe_format ? 0 : recording->modified_at;
    store->is_foreign = contradicts(recording->hostname, host.nodename) ||
                        (store->machine.arch && store->machine.arch != machine_of_host().arch) ||
                        recording->swap;
    store->lacks_origin = !recording->hostname && !recording->os_release;
    store->has_host_release =
        !store->is_foreign && !contradicts(recording->os_release, host.release);
}

static struct error *choose_sources(struct object_store *store)
{
    const struct object_store_options *options = &store->options;
    const struct archive *archive = store->recording->archive;
    if (archive)
        vector_push(&store->caches, text_format("%s/" ARCHIVED_CACHE, archive_path(archive)));
    if (options->symfs) {
        TRY(set_symfs(store, options->symfs));
        vector_push(&store->caches, text_format("%s/.debug", store->symfs));
    } else if (archive) {
        store->symfs = text_format("%s/" ARCHIVED_SYMFS, archive_path(archive));
    }
    if (!options->symfs || options->build_id_directory)
        vector_push(&store->caches, cache_directory(options->build_id_directory));
    object_store_update_build_ids(store);
    simpleperf_list_files(store);
    return options->debuginfod_urls ? debuginfod_new(options->debuginfod_urls, &store->debuginfod)
                                    : NULL;
}

struct error *object_store_new(const struct object_store_options *options,
                               const struct recording *recording, struct object_store **result)
{
    TRY(check_options(options));
    struct object_store *store = NEW(struct object_store);
    store->options = *options;
    store->recording = recording;
    compare_with_host(store);
    struct error *error = choose_sources(store);
    if (error)
        object_store_free(store);
    else
        *result = store;
    return error;
}

void object_store_free(struct object_store *store)
{
    if (!store)
        return;
    VECTOR_FOR_EACH (object, &store->objects)
        object_free(*object);
    vector_release(&store->objects);
    object_map_release(&store->newest_by_key);
    listed_id_map_release(&store->listed_ids);
    kernel_symbols_release(&store->saved_symbols);
    kernel_symbols_release(&store->live_symbols);
    code_range_map_release(&store->jit_ranges);
    span_map_release(&store->embedded_files);
    debuginfod_free(store->debuginfod);
    text_list_release(&store->caches);
    arena_release(&store->arena);
    free(store->symfs);
    free(store);
}

size_t object_store_count(const struct object_store *store)
{
    LOCK_SCOPE((pthread_mutex_t *)&store->mutex);
    return store->objects.count;
}

struct object *object_store_at(const struct object_store *store, size_t index)
{
    LOCK_SCOPE((pthread_mutex_t *)&store->mutex);
    return store->objects.items[index];
}
