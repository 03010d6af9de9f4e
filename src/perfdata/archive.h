/*
 * An archive is a tar file that holds a recording and the files that name it. It is read in place,
 * as if it were a directory, so its members' names never reach the file system.
 *
 *     perf.data          the recording: a file, or a directory
 *     .debug/            a build-ID cache
 *     symfs/PATH         files that have no build ID
 */
#pragma once

#include "base/file.h"

#define ARCHIVED_RECORDING "perf.data"
#define ARCHIVED_CACHE ".debug"
#define ARCHIVED_SYMFS "symfs"

struct archive;

bool archive_has_magic(struct span bytes);

/* `bytes` must outlive the archive. `path` is what it was opened as. */
struct error *archive_open(struct span bytes, const char *path, struct archive **result);
void archive_free(struct archive *archive);

const char *archive_path(const struct archive *archive);

/* Looks up "ARCHIVE-PATH/MEMBER". False for any other path, and if `archive` is NULL. */
bool archive_find(const struct archive *archive, const char *path, struct span *bytes);

struct archive_member {
    const char *name;
    struct span bytes;
    const char *link_target; /* makes it a symbolic link */
    int64_t modified_at;
};

struct error *archive_write_member(const struct output_file *file,
                                   const struct archive_member *member);
struct error *archive_write_end(const struct output_file *file);
