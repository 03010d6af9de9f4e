/* Reading files whose names may come from a recording, and writing without losing the old file. */
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"

#define AUTO_CLOSE CLEANUP(file_close_at)

static inline void file_close_at(const int *fd)
{
    if (*fd >= 0)
        close(*fd);
}

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Opens a regular file to read. Anything else, such as a FIFO or a device, is refused unopened. */
struct error *file_open_regular(const char *path, int *fd);

/* Maps a whole regular file, read-only. An empty one gives an empty span. */
struct error *file_map(const char *path, struct span *contents);
struct error *file_map_open(int fd, const char *path, struct span *contents);
void file_unmap(struct span *contents);

/* Appends a regular file's contents; unlike file_map, this works in procfs and sysfs. */
struct error *file_read(const char *path, struct buffer *contents);

/* Appends all that can be read from `fd`. `name` is for the error. */
struct error *file_read_open(int fd, const char *name, struct buffer *contents);

struct error *file_write(int fd, const char *name, const void *data, size_t size);

/* Writes the buffer to standard output and empties it. */
struct error *file_print(struct buffer *text);

/* Like mkdir -p. */
struct error *file_make_directories(const char *path, mode_t mode);

/*
 * An output that takes its name only when it is complete. "-" is standard output; a device, a FIFO
 * and /dev/stdout are written directly. Releasing an uncommitted output removes what was written.
 */
struct output_file {
    int fd;
    char *path;
    bool is_pending;      /* a new file that has yet to take `path` */
    char *temporary_path; /* its name meanwhile, if it needs one */
};

/* Others get no more access than `mode` and the earlier file both give them. */
struct error *output_file_open(struct output_file *file, const char *path, mode_t mode);

/* The same, but always a new file, whatever is at `path`. */
struct error *output_file_create(struct output_file *file, const char *path, mode_t mode);

struct error *output_file_commit(struct output_file *file);
void output_file_release(struct output_file *file);
