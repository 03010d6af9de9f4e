#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/number.h"
#include "base/text.h"

#define OWN_DESCRIPTORS "/proc/self/fd"

enum { READ_STEP = 64 << 10 };

struct error *file_open_regular(const char *path, int *fd)
{
    struct stat status;
    *fd = -1;
    if (stat(path, &status) != 0)
        return error_system(errno, "%s", path);
    if (!S_ISREG(status.st_mode))
        return error_new("%s: not a regular file", path);
    /* O_NONBLOCK covers a FIFO put in its place since the check. */
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return *fd < 0 ? error_system(errno, "%s", path) : NULL;
}

struct error *file_map_open(int fd, const char *path, struct span *contents)
{
    struct stat status;
    *contents = (struct span){0};
    if (fstat(fd, &status) != 0)
        return error_system(errno, "%s", path);
    if (status.st_size == 0)
        return NULL;
    void *data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (data == MAP_FAILED)
        return error_system(errno, "%s: cannot map it", path);
    *contents = (struct span){data, (size_t)status.st_size};
    return NULL;
}

struct error *file_map(const char *path, struct span *contents)
{
    AUTO_CLOSE int fd = -1;
    *contents = (struct span){0};
    TRY(file_open_regular(path, &fd));
    return file_map_open(fd, path, contents);
}

void file_unmap(struct span *contents)
{
    if (contents->size)
        munmap((void *)contents->data, contents->size);
    *contents = (struct span){0};
}

struct error *file_read_open(int fd, const char *name, struct buffer *contents)
{
    for (;;) {
        ssize_t got = TEMP_FAILURE_RETRY(read(fd, buffer_room(contents, READ_STEP), READ_STEP));
        if (got <= 0)
            return got < 0 ? error_system(errno, "%s: cannot read it", name) : NULL;
        contents->size += (size_t)got;
    }
}

struct error *file_read(const char *path, struct buffer *contents)
{
    AUTO_CLOSE int fd = -1;
    TRY(file_open_regular(path, &fd));
    return file_read_open(fd, path, contents);
}

struct error *file_write(int fd, const char *name, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(fd, (const char *)data + done, size - done));
        if (written < 0)
            return error_system(errno, "%s: cannot write", name);
        done += (size_t)written;
    }
    return NULL;
}

struct error *file_print(struct buffer *text)
{
    size_t size = text->size;
    text->size = 0;
    return file_write(STDOUT_FILENO, "standard output", text->data, size);
}

struct error *file_make_directories(const char *path, mode_t mode)
{
    AUTO_FREE char *prefix = text_format("%s/", path);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(prefix, mode) != 0 && errno != EEXIST)
            return error_system(errno, "%s: cannot create the directory", prefix);
        *slash = '/';
    }
    return NULL;
}

/* Replacing the file behind /dev/stdout would lose what others have written to it. */
static int standard_stream_of(const char *path)
{
    if (text_equal(path, "-") || text_equal(path, "/dev/stdout"))
        return STDOUT_FILENO;
    return text_equal(path, "/dev/stderr") ? STDERR_FILENO : -1;
}

static char *temporary_name(const char *path)
{
    AUTO_FREE char *directory = text_directory_name(path);
    return text_format("%s.perch-%d-%" PRIx64, directory, getpid(), clock_monotonic_ns());
}

struct error *output_file_create(struct output_file *file, const char *path, mode_t mode)
{
    struct stat earlier;
    if (stat(path, &earlier) == 0)
        mode &= earlier.st_mode | S_IRWXU;
    /* Replace a symbolic link's target, not the link. */
    *file = (struct output_file){-1, realpath(path, NULL) ?: text_copy(path), .is_pending = true};
    /* A file without a name goes however perch ends. Giving it one later takes procfs. */
    AUTO_FREE char *directory = text_directory_name(file->path);
    if (access(OWN_DESCRIPTORS, F_OK) == 0)
        file->fd = open(*directory ? directory : ".", O_RDWR | O_TMPFILE | O_CLOEXEC, mode);
    if (file->fd < 0) { /* NFS and FAT have no such files */
        file->temporary_path = temporary_name(file->path);
        file->fd = open(file->temporary_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    return file->fd < 0 ? error_system(errno, "%s: cannot create it", path) : NULL;
}

struct error *output_file_open(struct output_file *file, const char *path, mode_t mode)
{
    struct stat status;
    *file = (struct output_file){0};
    int stream = standard_stream_of(path);
    if (stream >= 0) {
        file->path = text_copy(stream == STDOUT_FILENO ? "standard output" : "standard error");
        file->fd = fcntl(stream, F_DUPFD_CLOEXEC, 0);
    } else if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        file->path = text_copy(path);
        file->fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    } else {
        return output_file_create(file, path, mode);
    }
    return file->fd < 0 ? error_system(errno, "%s: cannot create it", path) : NULL;
}

struct error *output_file_commit(struct output_file *file)
{
    if (!file->is_pending)
        return NULL;
    /* NFS tells of a full disk only when a descriptor is closed. */
    int copy = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
    if (copy >= 0 && close(copy) != 0)
        return error_system(errno, "%s: cannot write", file->path);
    /* A link cannot replace a file, so it too goes by way of a temporary name. */
    if (!file->temporary_path) {
        AUTO_FREE char *own = text_format(OWN_DESCRIPTORS "/%d", file->fd);
        AUTO_FREE char *name = temporary_name(file->path);
        if (linkat(AT_FDCWD, own, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
            return error_system(errno, "%s: cannot create it", file->path);
        file->temporary_path = TAKE(name);
    }
    if (rename(file->temporary_path, file->path) != 0)
        return error_system(errno, "%s: cannot replace it", file->path);
    free(TAKE(file->temporary_path));
    file->is_pending = false;
    return NULL;
}

void output_file_release(struct output_file *file)
{
    if (file->path && file->fd >= 0) {
        close(file->fd);
        if (file->temporary_path)
            unlink(file->temporary_path);
    }
    free(file->temporary_path);
    free(file->path);
    *file = (struct output_file){0};
}
