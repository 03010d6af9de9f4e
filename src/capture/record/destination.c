#include "capture/record/destination.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "base/number.h"
#include "linux/sysfs.h"

enum { PRIVATE_FILE = S_IRUSR | S_IWUSR };

static void remove_in(const char *directory, const char *name)
{
    AUTO_FREE char *path = text_format("%s/%s", directory, name);
    remove(path);
}

void destination_remove(const char *path)
{
    static const char *const kernel_files[] = {"kcore_dir/kcore", "kcore_dir/kallsyms",
                                               "kcore_dir/modules", "kcore_dir"};
    if (unlink(path) == 0 || errno != EISDIR)
        return;
    CLEANUP(text_list_release) text_list names = {0};
    sysfs_names(&names, path, ".");
    VECTOR_FOR_EACH (name, &names) {
        uint64_t part;
        if (text_equal(*name, "data") ||
            (text_starts_with(*name, "data.") && number_parse(*name + strlen("data."), &part)))
            remove_in(path, *name);
    }
    for (size_t i = 0; i < ARRAY_COUNT(kernel_files); i++)
        remove_in(path, kernel_files[i]);
    rmdir(path);
}

static bool holds_recording(const char *directory)
{
    AUTO_FREE char *path = text_format("%s/data", directory);
    AUTO_CLOSE int fd = -1;
    char magic[sizeof "PERFILE2"] = "";
    error_free(file_open_regular(path, &fd));
    return fd >= 0 && read(fd, magic, sizeof magic - 1) > 0 &&
           (text_equal(magic, "PERFILE2") || text_equal(magic, "2ELIFREP"));
}

static bool is_worth_keeping(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_size || S_ISDIR(status.st_mode));
}

static struct error *open_directory(struct destination *destination)
{
    AUTO_FREE char *staged = text_format("%s.%d-new", destination->path, getpid());
    if (mkdir(staged, S_IRWXU) != 0)
        return error_system(errno, "%s: cannot create it", destination->path);
    AUTO_FREE char *path = text_format("%s/data", staged);
    destination->staged_directory = TAKE(staged);
    return output_file_create(&destination->file, path, PRIVATE_FILE);
}

struct error *destination_open(struct destination *destination, const char *path, bool as_directory)
{
    struct stat status = {.st_mode = S_IFREG};
    bool is_stdout = text_equal(path, "-");
    bool exists = !is_stdout && stat(path, &status) == 0;
    bool is_directory = S_ISDIR(status.st_mode);
    *destination = (struct destination){
        .is_pipe_format = is_stdout || (!is_directory && !S_ISREG(status.st_mode)),
    };
    /* Replace a symbolic link's target, not the link. */
    bool is_link = exists && !destination->is_pipe_format && lstat(path, &status) == 0 &&
                   S_ISLNK(status.st_mode);
    destination->path = (is_link ? realpath(path, NULL) : NULL) ?: text_copy(path);
    if (is_directory && !holds_recording(path))
        return error_new("%s: is a directory; name a file", path);
    if (destination->is_pipe_format) {
        if (as_directory)
            return error_new("--kcore makes a directory, so it cannot write to a pipe");
        TRY(output_file_open(&destination->file, path, PRIVATE_FILE));
        if (isatty(destination->file.fd))
            return error_new("a recording is not text; send it to a pipe or a file");
        return NULL;
    }
    TRY(as_directory ? open_directory(destination)
                     : output_file_create(&destination->file, destination->path, PRIVATE_FILE));
    /* Freeing a large file takes long enough to lose samples, so it is not left until later. */
    AUTO_FREE char *old = text_format("%s.old", destination->path);
    if (is_worth_keeping(destination->path))
        destination_remove(old);
    return NULL;
}

void destination_borrow_pipe(struct destination *destination, int fd)
{
    /* Without a path, the output_file does not close its descriptor. */
    *destination = (struct destination){{fd}, text_copy("the pipe"), .is_pipe_format = true};
}

struct error *destination_publish(struct destination *destination)
{
    const char *path = destination->path;
    if (!destination->file.is_pending)
        return NULL;
    AUTO_FREE char *old = text_format("%s.old", path);
    if (!is_worth_keeping(path))
        unlink(path);
    else if (rename(path, old) != 0)
        return error_system(errno, "%s: cannot keep it as %s", path, old);
    TRY(output_file_commit(&destination->file));
    if (destination->staged_directory && rename(destination->staged_directory, path) != 0)
        return error_system(errno, "%s: cannot replace it", path);
    free(TAKE(destination->staged_directory));
    return NULL;
}

/* To a hundredth of a second, as perf does. */
static char *stamped_name(const char *path, uint64_t hundredths)
{
    char text[sizeof "YYYYmmddHHMMSS"] = "";
    time_t seconds = (time_t)(hundredths / 100);
    struct tm fields;
    strftime(text, sizeof text, "%Y%m%d%H%M%S", localtime_r(&seconds, &fields));
    return text_format("%s.%s%02u", path, text, (unsigned)(hundredths % 100));
}

struct error *destination_stamp(struct destination *destination)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    uint64_t hundredths =
        (uint64_t)now.tv_sec * 100 + (uint64_t)now.tv_nsec / (NANOSECONDS_PER_SECOND / 100);
    AUTO_FREE char *name = stamped_name(destination->path, hundredths);
    while (access(name, F_OK) == 0) {
        free(name);
        name = stamped_name(destination->path, ++hundredths);
    }
    if (rename(destination->path, name) != 0)
        return error_system(errno, "%s: cannot rename it to %s", destination->path, name);
    free(destination->path);
    destination->path = TAKE(name);
    return NULL;
}

void destination_release(struct destination *destination)
{
    output_file_release(&destination->file);
    if (destination->staged_directory)
        destination_remove(destination->staged_directory);
    free(destination->staged_directory);
    free(destination->path);
    *destination = (struct destination){0};
}
