/* What used_files.c gathers, and used_files_saving.c puts away. */
#pragma once

#include "base/text_pool.h"
#include "capture/record/used_files.h"
#include "sample/build_id.h"

struct used_file {
    const char *path; /* interned */
    struct build_id id;
    uint64_t inode;     /* where the record has no build ID */
    int fd;             /* held open, or -1 */
    int32_t ended_user; /* among the orphans: a process that mapped it */
    bool is_in_kernel;  /* a module */
    bool is_compat_vdso, was_seen_in_use, is_used;
};

struct used_process {
    int32_t parent;   /* whose mappings it started with, or 0 */
    int32_t own_pid;  /* in its own pid namespace */
    int temporary_fd; /* its /tmp, if it is in a container; 0 otherwise. Not owned. */
    bool is_sampled;
    VECTOR(uint32_t) files;
};

DEFINE_HASH_MAP(used_process_map, int32_t, struct used_process, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(used_index_map, uint64_t, uint32_t, hash_u64, EQUAL_SCALARS)

struct used_files {
    const struct kernel *kernel;
    uint64_t own_view;
    struct text_pool paths;
    VECTOR(struct used_file) files;
    VECTOR(uint32_t) orphans; /* this pass's files that only ended processes have mapped */
    struct used_index_map file_indexes;  /* by a digest of path and identity */
    struct used_index_map temporary_fds; /* by the directory's identity */
    struct used_process_map processes;
    size_t held_count;
    int32_t last_sampled_pid;
    bool has_kernel_samples;
};
