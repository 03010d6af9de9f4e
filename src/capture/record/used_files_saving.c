#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"
#include "capture/record/used_files_state.h"
#include "object/cache.h"
#include "object/elf_file.h"
#include "object/host.h"
#include "object/jitdump.h"
#include "perfdata/record_encoding.h"

struct saver {
    struct used_files *files;
    struct saving saving;
    VECTOR(struct recorded_build_id) listed;
    struct error *first_error;
};

static void note_error(struct saver *saver, struct error *error)
{
    if (saver->first_error)
        error_free(error);
    else
        saver->first_error = error;
}

static void list(struct saver *saver, const char *path, struct build_id id, enum cpu_mode mode)
{
    if (id.size)
        vector_push(&saver->listed,
                    (struct recorded_build_id){text_pool_intern(&saver->files->paths, path, NULL),
                                               id, mode, -1});
}

/* A forked process runs its ancestors' code until it execs. */
static void mark_used(struct used_files *files, bool takes_all)
{
    HASH_MAP_FOR_EACH (entry, &files->processes) {
        struct used_process_map_entry *ancestor = entry;
        while (entry->value.is_sampled && ancestor->value.parent &&
               (ancestor = used_process_map_find(&files->processes, ancestor->value.parent)) &&
               !ancestor->value.is_sampled)
            ancestor->value.is_sampled = true;
    }
    HASH_MAP_FOR_EACH (entry, &files->processes)
        if (entry->value.is_sampled || takes_all)
            VECTOR_FOR_EACH (index, &entry->value.files)
                files->files.items[*index].is_used = true;
}

static void save_vdso(struct saver *saver, enum abi_type abi, bool must_exist)
{
    struct build_id id = {0};
    struct error *error = cache_add_vdso(saver->saving.cache, abi, &id);
    if (must_exist)
        note_error(saver, error);
    else
        error_free(error);
    list(saver, vdso_name(machine_of_host().abi, abi), id, CPU_MODE_USER);
}

static void save_vdsos(struct saver *saver, const struct used_file *file)
{
    struct machine host = machine_of_host();
    if (!file->is_compat_vdso || host.abi == ABI_32) {
        save_vdso(saver, host.abi, true);
        return;
    }
    /* Its low address does not tell the two kinds of 32-bit process apart. */
    save_vdso(saver, ABI_32, false);
    save_vdso(saver, ABI_X32, false);
}

static void save_jit_data(struct saver *saver, const char *name, int fd)
{
    struct build_id id = {0};
    if (saver->saving.cache)
        error_free(cache_add_jit_data(saver->saving.cache, name, fd, &id));
    list(saver, name, id, CPU_MODE_USER);
}

static void save_jit_map(struct saver *saver, int32_t pid, const struct used_process *process)
{
    AUTO_FREE char *inner_name = text_format("perf-%d.map", process->own_pid);
    AUTO_FREE char *name = text_format("/tmp/perf-%d.map", pid);
    /* A link in a container could lead to any of the host's files. */
    struct stat status;
    if (fstatat(process->temporary_fd, inner_name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISREG(status.st_mode))
        return;
    AUTO_CLOSE int fd =
        openat(process->temporary_fd, inner_name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0)
        save_jit_data(saver, name, fd);
}

static void save_binary(struct saver *saver, const struct used_file *file)
{
    AUTO_FREE char *source =
        file->fd >= 0 ? text_format("/proc/self/fd/%d", file->fd) : text_copy(file->path);
    CLEANUP(elf_file_freep) struct elf_file *elf = NULL;
    error_free(elf_file_open(source, &elf));
    struct build_id id = file->id;
    if (!id.size && elf && (file->fd >= 0 || elf->status.st_ino == file->inode))
        id = elf->build_id;
    list(saver, file->path, id, CPU_MODE_USER);
    /* One that has gone or been replaced is explained when the recording is read. */
    if (saver->saving.cache && id.size && elf && build_id_equal(&id, &elf->build_id))
        note_error(saver,
                   cache_add_elf(saver->saving.cache, file->path, &id, CACHED_BINARY, source));
}

static void save_file(struct saver *saver, const struct used_file *file)
{
    bool is_jitdump = jitdump_is_path(file->path);
    if (text_equal(file->path, "[vdso]"))
        save_vdsos(saver, file);
    else if (is_jitdump && file->fd >= 0)
        save_jit_data(saver, file->path, file->fd);
    else if (!is_jitdump && mmap_path_is_file(file->path))
        save_binary(saver, file);
}

/* Modules are named from kallsyms, so they are listed but not copied. */
static void save_kernel(struct saver *saver)
{
    struct build_id id = host_kernel_build_id();
    list(saver, KERNEL_NAME, id, CPU_MODE_KERNEL);
    bool is_mapped = false;
    VECTOR_FOR_EACH (file, &saver->files->files) {
        is_mapped |= file->is_in_kernel;
        if (file->is_in_kernel && !text_starts_with(file->path, KERNEL_NAME))
            list(saver, file->path, file->id, CPU_MODE_KERNEL);
    }
    if (is_mapped && id.size && saver->saving.cache)
        note_error(saver, cache_add_kallsyms(saver->saving.cache, &id));
}

/* The kernel first, as perf has it. */
static int compare_listed(const void *first, const void *second)
{
    const struct recorded_build_id *a = first, *b = second;
    return COMPARE(a->cpu_mode, b->cpu_mode) ?: strcmp(a->path, b->path);
}

/* A path that stood for several files is left to the IDs in their mappings. */
static void encode_unambiguous(struct saver *saver, struct encoder encoder)
{
    vector_sort(&saver->listed, compare_listed);
    const struct recorded_build_id *listed = saver->listed.items;
    for (size_t first = 0, next; first < saver->listed.count; first = next) {
        bool agree = true;
        for (next = first; next < saver->listed.count && listed[next].path == listed[first].path;)
            agree &= build_id_equal(&listed[first].id, &listed[next++].id);
        if (agree)
            encode_build_id(encoder, &listed[first]);
    }
}

void used_files_save(struct used_files *files, struct saving saving, struct encoder build_ids)
{
    struct saver saver = {files, saving};
    mark_used(files, saving.takes_all);
    if (files->has_kernel_samples || saving.has_kernel)
        save_kernel(&saver);
    VECTOR_FOR_EACH (file, &files->files)
        if (file->is_used)
            save_file(&saver, file);
    HASH_MAP_FOR_EACH (entry, &files->processes)
        if (entry->value.temporary_fd && (entry->value.is_sampled || saving.takes_all))
            save_jit_map(&saver, entry->key, &entry->value);
    encode_unambiguous(&saver, build_ids);
    if (saver.first_error)
        log_warning("the build-ID cache is incomplete (-N leaves it alone): %s",
                    saver.first_error->message);
    error_free(saver.first_error);
    vector_release(&saver.listed);
}
