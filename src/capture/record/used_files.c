#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/record/used_files_state.h"
#include "perfdata/records.h"

/* Well within the usual limit on descriptors. Past it, files are looked for by name at the end. */
enum { MOST_HELD_FILES = 512 };

/* 0 if the process has gone. */
static uint64_t mount_namespace_of(const struct kernel *kernel, int32_t pid)
{
    AUTO_FREE char *path = text_format("%s/%d/ns/mnt", kernel->procfs, pid);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

struct used_files *used_files_new(const struct kernel *kernel)
{
    struct used_files *files = NEW(struct used_files);
    files->kernel = kernel;
    files->own_mount_namespace = mount_namespace_of(kernel, getpid());
    files->last_sampled_pid = INT32_MIN;
    return files;
}

void used_files_free(struct used_files *files)
{
    VECTOR_FOR_EACH (file, &files->files)
        file_close_at(&file->fd);
    HASH_MAP_FOR_EACH (entry, &files->temporary_fds)
        if (entry->value)
            close((int)entry->value);
    HASH_MAP_FOR_EACH (entry, &files->processes)
        vector_release(&entry->value.files);
    vector_release(&files->files);
    used_index_map_release(&files->file_indexes);
    used_index_map_release(&files->temporary_fds);
    used_process_map_release(&files->processes);
    text_pool_release(&files->paths);
    free(files);
}

static struct used_process *process_of(struct used_files *files, int32_t pid)
{
    return &used_process_map_insert(&files->processes, pid, NULL)->value;
}

static uint32_t intern_file(struct used_files *files, const struct mmap_record *mmap,
                            bool in_kernel)
{
    struct used_file file = {
        .path = text_pool_intern(&files->paths, mmap->path, NULL),
        .id = mmap->build_id,
        .inode = mmap->has_build_id ? 0 : mmap->inode,
        .fd = -1,
        .is_in_kernel = in_kernel,
        .is_compat_vdso = text_equal(mmap->path, "[vdso]") && mmap->start <= UINT32_MAX,
    };
    uint64_t digest = hash_pair(hash_pair(hash_pointer(file.path), HASH_STRUCT(file.id)),
                                file.inode + file.is_compat_vdso);
    bool added;
    uint32_t *index = &used_index_map_insert(&files->file_indexes, digest, &added)->value;
    if (added) {
        *index = (uint32_t)files->files.count;
        vector_push(&files->files, file);
    }
    return *index;
}

/* A runtime writes its JIT map to its own /tmp, under its own idea of its pid. */
static void hold_temporary_directory(struct used_files *files, int32_t pid, uint64_t namespace)
{
    struct procfs_thread thread;
    if (!procfs_read_thread(files->kernel->procfs, pid, &thread) ||
        (namespace == files->own_mount_namespace && thread.own_pid == pid))
        return;
    uint32_t *fd = &used_index_map_insert(&files->temporary_fds, namespace, NULL)->value;
    if (!*fd && files->held_count < MOST_HELD_FILES) {
        AUTO_FREE char *path = text_format("%s/%d/root/tmp", files->kernel->procfs, pid);
        int opened = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        *fd = opened > 0 ? (uint32_t)opened : 0;
        files->held_count += opened > 0;
    }
    process_of(files, pid)->temporary_fd = (int)*fd;
    process_of(files, pid)->own_pid = thread.own_pid;
}

/* Holding every file would keep the host's file systems from being unmounted. */
static void hold_if_private(struct used_files *files, struct used_file *file,
                            const struct mmap_record *mmap, uint64_t namespace)
{
    if (file->fd >= 0 || files->held_count >= MOST_HELD_FILES ||
        (namespace == files->own_mount_namespace && !text_ends_with(file->path, " (deleted)")))
        return;
    AUTO_FREE char *path = procfs_mapped_file(files->kernel->procfs, mmap->pid, mmap->path,
                                              mmap->start, mmap->start + mmap->length);
    error_free(file_open_regular(path, &file->fd));
    files->held_count += file->fd >= 0;
}

static void note_mapping(struct used_files *files, const struct record *record)
{
    struct mmap_record mmap;
    if ((record->misc & PERF_RECORD_MISC_MMAP_DATA) || !record_parse_mmap(record, &mmap))
        return;
    bool in_kernel = (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == CPU_MODE_KERNEL;
    uint32_t index = intern_file(files, &mmap, in_kernel);
    if (in_kernel)
        return;
    struct used_process *process = process_of(files, mmap.pid);
    VECTOR_FOR_EACH (known, &process->files)
        if (*known == index)
            return;
    vector_push(&process->files, index);
    uint64_t namespace = mount_namespace_of(files->kernel, mmap.pid);
    if (!namespace)
        return;
    if (!process->temporary_fd)
        hold_temporary_directory(files, mmap.pid, namespace);
    if (mmap.path[0] == '/' && mmap.path[1] != '/')
        hold_if_private(files, &files->files.items[index], &mmap, namespace);
}

void used_files_note_record(struct used_files *files, const struct record *record)
{
    struct fork_record fork;
    if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
        note_mapping(files, record);
    else if (record->type == PERF_RECORD_FORK && record_parse_fork(record, &fork) &&
             fork.pid != fork.parent_pid && !(record->misc & PERF_RECORD_MISC_FORK_EXEC))
        process_of(files, fork.pid)->parent = fork.parent_pid;
}

void used_files_note_sample(struct used_files *files, const struct sample *sample)
{
    files->has_kernel_samples |= sample->cpu_mode == CPU_MODE_KERNEL;
    if (sample->origin.pid != files->last_sampled_pid) {
        files->last_sampled_pid = sample->origin.pid;
        process_of(files, sample->origin.pid)->is_sampled = true;
    }
}

void used_files_list_processes(const struct used_files *files, pid_list *pids)
{
    HASH_MAP_FOR_EACH (entry, &files->processes)
        if (entry->key > 0)
            vector_push(pids, entry->key);
}
