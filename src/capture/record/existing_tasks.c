#include <fcntl.h>
#include <fts.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/file.h"
#include "capture/record/existing.h"
#include "linux/procfs.h"
#include "object/cache.h"

static void describe_namespaces(const struct existing *existing, int32_t pid, int32_t tid)
{
    struct encoder encoder = existing->encoder;
    size_t start = encode_record_begin(encoder, PERF_RECORD_NAMESPACES, 0);
    encode_u32(encoder, (uint32_t)pid);
    encode_u32(encoder, (uint32_t)tid);
    encode_u64(encoder, NAMESPACE_COUNT);
    for (size_t i = 0; i < NAMESPACE_COUNT; i++) {
        AUTO_FREE char *path =
            text_format("%s/%d/ns/%s", existing->kernel->procfs, tid, namespace_names[i]);
        struct stat status;
        bool is_known = stat(path, &status) == 0;
        encode_u64(encoder, is_known ? status.st_dev : 0);
        encode_u64(encoder, is_known ? status.st_ino : 0);
    }
    encode_stamped_end(encoder, start, &existing->stamp);
}

static void identify_file(const struct existing *existing, struct mmap_record *mmap)
{
    struct inode_key key = {(uint64_t)mmap->major << 32 | mmap->minor, mmap->inode};
    bool added;
    struct build_id *id = &inode_id_map_insert(existing->build_ids, key, &added)->value;
    if (added || !id->size) {
        AUTO_FREE char *path = procfs_mapped_file(existing->kernel->procfs, mmap->pid, mmap->path,
                                                  mmap->start, mmap->start + mmap->length);
        *id = file_build_id(path);
        /* For a process in a chroot, procfs gives the path as perch sees it. */
        struct stat status;
        if (!id->size && stat(mmap->path, &status) == 0 && status.st_ino == mmap->inode)
            *id = file_build_id(mmap->path);
    }
    mmap->build_id = *id;
    mmap->has_build_id = id->size;
}

static void describe_mapping(const struct existing *existing, int32_t pid,
                             const struct procfs_mapping *mapping)
{
    AUTO_FREE char *path = text_copy_part((const char *)mapping->path.data, mapping->path.size);
    struct mmap_record mmap = {
        .pid = pid,
        .tid = pid,
        .start = mapping->start,
        .length = mapping->end - mapping->start,
        .offset = mapping->offset,
        .major = mapping->major,
        .minor = mapping->minor,
        .inode = mapping->inode,
        .protection = mapping->protection,
        .flags = mapping->is_shared ? MAP_SHARED : MAP_PRIVATE,
        .path = *path && !text_starts_with(path, "[anon:") ? path : "//anon",
    };
    bool is_code = mapping->protection & PROT_EXEC;
    if (is_code && mmap.inode && existing->tracker->build_id)
        identify_file(existing, &mmap);
    encode_mmap(existing->encoder, &mmap,
                PERF_RECORD_MISC_USER | (is_code ? 0 : PERF_RECORD_MISC_MMAP_DATA),
                &existing->stamp);
}

/* Any live thread shows the mappings; the first one may have exited before the others. */
static void describe_mappings(const struct existing *existing, int32_t pid, int32_t live_tid)
{
    AUTO_FREE char *path = text_format("%s/%d/maps", existing->kernel->procfs, live_tid);
    CLEANUP(buffer_release) struct buffer maps = {0};
    error_free(file_read(path, &maps));
    uint32_t wanted = PROT_EXEC | (existing->tracker->mmap_data ? PROT_READ : 0);
    struct procfs_mapping mapping;
    for (struct span rest = buffer_bytes(&maps), line; text_next_part(&rest, '\n', &line);)
        if (procfs_parse_mapping(line, &mapping) && (mapping.protection & wanted))
            describe_mapping(existing, pid, &mapping);
}

/* Returns whether the thread has memory. */
static bool describe_thread(const struct existing *existing, int32_t pid, int32_t tid)
{
    struct procfs_thread thread;
    if (!procfs_read_thread(existing->kernel->procfs, tid, &thread) || thread.pid != pid)
        return false;
    int32_t parent = tid == pid ? thread.parent_pid : pid;
    encode_existing_thread(existing->encoder, &(struct fork_record){pid, parent, tid, parent},
                           &existing->stamp);
    encode_comm(existing->encoder, &(struct comm_record){pid, tid, .comm = thread.comm},
                &existing->stamp);
    if (existing->tracker->namespaces)
        describe_namespaces(existing, pid, tid);
    return thread.has_memory;
}

void existing_describe_process(const struct existing *existing, int32_t pid)
{
    AUTO_VECTOR pid_list tids = {0};
    procfs_threads(existing->kernel->procfs, pid, &tids);
    int32_t live_tid = describe_thread(existing, pid, pid) ? pid : 0;
    VECTOR_FOR_EACH (tid, &tids)
        if (*tid != pid && describe_thread(existing, pid, *tid) && !live_tid)
            live_tid = *tid;
    if (live_tid && !existing->omits_mappings)
        describe_mappings(existing, pid, live_tid);
}

/* A cgroup's ID is the file handle of its directory. */
static void describe_cgroup(const struct existing *existing, const char *path, const char *name)
{
    union {
        struct file_handle header;
        uint8_t room[sizeof(struct file_handle) + sizeof(uint64_t)];
    } handle = {.header.handle_bytes = sizeof(uint64_t)};
    int mount_id;
    if (name_to_handle_at(AT_FDCWD, path, &handle.header, &mount_id, 0) != 0)
        return;
    size_t start = encode_record_begin(existing->encoder, PERF_RECORD_CGROUP, 0);
    encode_u64(existing->encoder, load_u64(handle.room + sizeof handle.header, false));
    encode_padded_text(existing->encoder, *name ? name : "/", sizeof(uint64_t));
    encode_stamped_end(existing->encoder, start, &existing->stamp);
}

void existing_describe_cgroups(const struct existing *existing)
{
    AUTO_FREE char *mount = procfs_cgroup_mount(existing->kernel->procfs);
    FTS *walk =
        mount ? fts_open((char *[]){mount, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL)
              : NULL;
    if (!walk)
        return;
    for (const FTSENT *entry; (entry = fts_read(walk));)
        if (entry->fts_info == FTS_D)
            describe_cgroup(existing, entry->fts_path, entry->fts_path + strlen(mount));
    fts_close(walk);
}
