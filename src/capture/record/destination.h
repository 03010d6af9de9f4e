/*
 * Where a recording goes. A file is private to its owner, and takes its name only once recording
 * is under way; the previous one then becomes NAME.old. Anything else gets the format of a pipe.
 */
#pragma once

#include "base/file.h"

struct destination {
    struct output_file file; /* write to its `fd` */
    char *path;              /* as the user knows it */
    char *staged_directory;  /* a directory's name until it is published, else NULL */
    bool is_pipe_format;
};

/* "-" is standard output. `as_directory` makes PATH/data, with room for other files beside it. */
struct error *destination_open(struct destination *destination, const char *path,
                               bool as_directory);

/* A pipe that stays the caller's. */
void destination_borrow_pipe(struct destination *destination, int fd);

struct error *destination_publish(struct destination *destination);

/* Appends the time of day to the name of a published recording. */
struct error *destination_stamp(struct destination *destination);

/* Removes a recording, which may be a directory. Anything that perch or perf did not put there
 * stays. */
void destination_remove(const char *path);

/* An unpublished one is removed. A zeroed one is fine. */
void destination_release(struct destination *destination);
