#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/record/used_files_state.h"
#include "object/elf_file.h"
#include "perfdata/records.h"

/* Well within the usual limit on descriptors. Past it, files are looked for by name at the end. */
enum { MOST_HELD_FILES = 512 };
/* Reused pids can make ancestry a circle. */
enum { MOST_GENERATIONS = 32 };

/* Which file an entry of the process's directory leads to; 0 if the process has gone. */
static uint64_t identity_of(const struct kernel *kernel, int32_t pid, const char *entry)
{
    AUTO_FREE char *path = text_format("%s/%d/%s", kernel->procfs, pid, entry);
    struct stat status;
    return stat(path, &status) == 0 ? hash_pair(status.st_dev, status.st_ino) : 0;
}

/* Equal for processes to which paths mean the same; 0 if it has gone. */
static uint64_t view_of(const struct kernel *kernel, int32_t pid)
{
    uint64_t mounts = identity_of(kernel, pid, "ns/mnt");
    return mounts ? hash_pair(mounts, identity_of(kernel, pid, "root")) : 0;
}

struct used_files *used_files_new(const struct kernel *kernel)
{
    struct used_files *files = NEW(struct used_files);
    files->kernel = kernel;
    files->own_view = view_of(kernel, getpid());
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
    vector_release(&files->orphans);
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
static void hold_temporary_directory(struct used_files *files, int32_t pid, bool has_own_view)
{
    struct used_process *process = process_of(files, pid);
    struct procfs_thread thread;
    if (!process->own_pid && procfs_read_thread(files->kernel->procfs, pid, &thread))
        process->own_pid = thread.own_pid;
    uint64_t identity =
        has_own_view || process->own_pid != pid ? identity_of(files->kernel, pid, "root/tmp") : 0;
    if (!identity)
        return;
    uint32_t *fd = &used_index_map_insert(&files->temporary_fds, identity, NULL)->value;
    if (!*fd && files->held_count < MOST_HELD_FILES) {
        AUTO_FREE char *path = text_format("%s/%d/root/tmp", files->kernel->procfs, pid);
        int opened = open(path, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        *fd = opened > 0 ? (uint32_t)opened : 0;
        files->held_count += opened > 0;
    }
    process->temporary_fd = (int)*fd;
}

static void hold_file(struct used_files *files, struct used_file *file,
                      const struct mmap_record *mmap)
{
    if (file->fd >= 0 || files->held_count >= MOST_HELD_FILES)
        return;
    AUTO_FREE char *path = procfs_mapped_file(files->kernel->procfs, mmap->pid, mmap->path,
                                              mmap->start, mmap->start + mmap->length);
    error_free(file_open_regular(path, &file->fd));
    files->held_count += file->fd >= 0;
}

static void note_orphan(struct used_files *files, uint32_t index, int32_t pid)
{
    struct used_file *file = &files->files.items[index];
    if (file->was_seen_in_use || file->fd >= 0 || !mmap_path_is_file(file->path))
        return;
    if (!file->ended_user)
        vector_push(&files->orphans, index);
    file->ended_user = pid;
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
    uint64_t view = view_of(files->kernel, mmap.pid);
    if (!view) {
        note_orphan(files, index, mmap.pid);
        return;
    }
    files->files.items[index].was_seen_in_use = true;
    hold_temporary_directory(files, mmap.pid, view != files->own_view);
    /* Holding every file would keep the host's file systems from being unmounted. */
    if (mmap_path_is_file(mmap.path) &&
        (view != files->own_view || text_ends_with(mmap.path, " (deleted)")))
        hold_file(files, &files->files.items[index], &mmap);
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

/* The nearest living ancestor, if it is in a container; else 0. */
static int32_t contained_ancestor(const struct used_files *files, int32_t pid)
{
    for (unsigned generation = 0; generation < MOST_GENERATIONS; generation++) {
        const struct used_process_map_entry *entry = used_process_map_find(&files->processes, pid);
        pid = entry ? entry->value.parent : 0;
        if (!pid)
            break;
        uint64_t view = view_of(files->kernel, pid);
        if (view)
            return view == files->own_view ? 0 : pid;
    }
    return 0;
}

/* The path may mean another file to the ancestor, so the file has to prove itself. */
static void hold_orphan(struct used_files *files, struct used_file *file, int32_t ancestor)
{
    AUTO_FREE char *path = text_format("%s/%d/root%s", files->kernel->procfs, ancestor, file->path);
    AUTO_CLOSE int fd = -1;
    error_free(file_open_regular(path, &fd));
    AUTO_FREE char *held = text_format("/proc/self/fd/%d", fd);
    CLEANUP(elf_file_freep) struct elf_file *elf = NULL;
    error_free(elf_file_open(held, &elf));
    if (!elf || !(file->id.size ? build_id_equal(&file->id, &elf->build_id)
                                : file->inode == elf->status.st_ino))
        return;
    file->fd = fd;
    fd = -1;
    files->held_count++;
}

void used_files_end_pass(struct used_files *files)
{
    VECTOR_FOR_EACH (index, &files->orphans) {
        struct used_file *file = &files->files.items[*index];
        int32_t ancestor = contained_ancestor(files, file->ended_user);
        if (ancestor && file->fd < 0 && files->held_count < MOST_HELD_FILES)
            hold_orphan(files, file, ancestor);
        file->ended_user = 0;
    }
    files->orphans.count = 0;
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
