#include "perfdata/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "perfdata/archive.h"
#include "perfdata/header.h"
#include "perfdata/record_reader.h"
#include "sample/event_name.h"

enum { MAGIC_SIZE = 8 };

struct event *recording_add_event(struct recording *recording, const struct event_attr *attr,
                                  const char *name)
{
    struct event *event = ARENA_NEW(&recording->arena, struct event);
    *event = (struct event){.attr = *attr, .index = (uint32_t)recording->events.count};
    event->leader = event;
    CLEANUP(buffer_release) struct buffer generic = {0};
    event_name_from_attr(&generic, attr);
    header_name_event(recording, event, name && *name ? name : buffer_string(&generic));
    return *vector_push(&recording->events, event);
}

static struct recording *recording_new(const char *name)
{
    struct recording *recording = NEW(struct recording);
    recording->name = arena_string(&recording->arena, name);
    recording->reader = record_reader_new();
    return recording;
}

void recording_free(struct recording *recording)
{
    VECTOR_FOR_EACH (event, &recording->events)
        vector_release(&(*event)->ids);
    vector_release(&recording->events);
    vector_release(&recording->build_ids);
    buffer_release(&recording->pieces);
    event_id_map_release(&recording->ids);
    archive_free(recording->archive);
    record_reader_free(recording->reader);
    arena_release(&recording->arena);
    free(recording);
}

static struct error *read_magic(struct recording *recording, const struct byte_source *source)
{
    size_t size = byte_source_available(source);
    if (!size)
        return error_new("is empty; record it again");
    bool is_big_endian = size >= MAGIC_SIZE && memcmp(source->at, "2ELIFREP", MAGIC_SIZE) == 0;
    bool is_old = size >= MAGIC_SIZE && memcmp(source->at, "PERFFILE", MAGIC_SIZE) == 0;
    if (!is_big_endian && !is_old &&
        (size < MAGIC_SIZE || memcmp(source->at, "PERFILE2", MAGIC_SIZE) != 0))
        return error_new(
            "is not a perf.data file; name one from perch, perf or simpleperf with -i");
    if (size < PIPE_HEADER_SIZE)
        return error_new("is cut short in its header; copy or record it again");
    /* The first magic is the same in both byte orders; the header's small size tells them apart. */
    is_big_endian |= is_old && source->at[MAGIC_SIZE] == 0;
    recording->machine.big_endian = is_big_endian;
    recording->swap = recording->reader->swap = is_big_endian != HOST_IS_BIG_ENDIAN;
    recording->is_pipe_format =
        load_u64(source->at + MAGIC_SIZE, recording->swap) == PIPE_HEADER_SIZE;
    return NULL;
}

static void add_part(struct recording *recording, struct byte_source source, const char *name,
                     bool may_end_anywhere)
{
    vector_push(&recording->reader->parts, (struct input_part){source, name, may_end_anywhere});
    if (!source.fill)
        recording->reader->total_size += byte_source_available(&source);
}

/* A file's header points to its end, so one that comes through a pipe is read whole first. */
static struct error *read_to_end(struct recording *recording, struct byte_source *source)
{
    struct record_reader *reader = recording->reader;
    while (source->fill) {
        size_t size = byte_source_available(source);
        TRY(byte_source_gather(source, &reader->blocks, size + 1));
        block_pool_release_before(&reader->blocks, NO_BLOCK);
        if (byte_source_available(source) == size)
            source->fill = NULL;
    }
    file_close_at(&reader->fd);
    reader->fd = -1;
    return NULL;
}

static struct error *read_header(struct recording *recording, struct byte_source source)
{
    TRY(byte_source_gather(&source, &recording->reader->blocks, PIPE_HEADER_SIZE));
    TRY(read_magic(recording, &source));
    if (recording->is_pipe_format) {
        byte_source_skip(&source, PIPE_HEADER_SIZE);
        add_part(recording, source, recording->name, true);
        return NULL;
    }
    TRY(read_to_end(recording, &source));
    struct span data;
    TRY(header_read_file(recording, (struct span){source.at, byte_source_available(&source)},
                         &data));
    add_part(recording, byte_source_over(data, recording->data_offset), recording->name,
             recording->is_unfinished);
    return NULL;
}

static struct error *finish_opening(struct recording *opened, struct byte_source source,
                                    struct recording **recording)
{
    CLEANUP(recording_freep) struct recording *owned = opened;
    TRY(error_prefix(read_header(owned, source), "%s", owned->name));
    *recording = TAKE(owned);
    return NULL;
}

struct error *recording_open_memory(struct span bytes, const char *name,
                                    struct recording **recording)
{
    return finish_opening(recording_new(name), byte_source_over(bytes, 0), recording);
}

/* The recording in an archive is a file, or a directory as open_directory() describes. */
static struct error *open_archived(struct recording *opened, struct span bytes,
                                   struct recording **recording)
{
    CLEANUP(recording_freep) struct recording *owned = opened;
    TRY(archive_open(bytes, owned->name, &owned->archive));
    const char *path = arena_format(&owned->arena, "%s/" ARCHIVED_RECORDING, owned->name);
    if (!archive_find(owned->archive, path, &bytes)) {
        owned->directory = path;
        if (!archive_find(owned->archive, arena_format(&owned->arena, "%s/data", path), &bytes))
            return error_new("%s: is a tar file without a " ARCHIVED_RECORDING
                             "; make one with perch archive",
                             owned->name);
    }
    TRY(finish_opening(TAKE(owned), byte_source_over(bytes, 0), recording));
    for (unsigned number = 0;; number++) {
        const char *name = arena_format(&opened->arena, "%s/data.%u", path, number);
        if (!archive_find(opened->archive, name, &bytes))
            return NULL;
        add_part(opened, byte_source_over(bytes, 0), name, true);
    }
}

struct error *recording_open_fd(int fd, const char *name, struct recording **recording)
{
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        struct recording *stream = recording_new(name);
        return finish_opening(stream, record_reader_stream(stream->reader, fd), recording);
    }
    AUTO_CLOSE int owned = fd;
    struct span bytes;
    TRY(file_map_open(owned, name, &bytes));
    struct recording *file = recording_new(name);
    file->modified_at = status.st_mtime;
    vector_push(&file->reader->mapped_files, bytes);
    if (archive_has_magic(bytes))
        return open_archived(file, bytes, recording);
    return finish_opening(file, byte_source_over(bytes, 0), recording);
}

/* perf record --threads writes the header to DIR/data and each thread's records to DIR/data.N. */
static struct error *open_directory(const char *path, struct recording **recording)
{
    AUTO_FREE char *header_path = text_format("%s/data", path);
    CLEANUP(recording_freep) struct recording *opened = NULL;
    int fd;
    struct error *error = file_open_regular(header_path, &fd);
    if (error) {
        error_free(error);
        return error_new("%s: is a directory without a recording; name a perf.data file with -i",
                         path);
    }
    TRY(recording_open_fd(fd, header_path, &opened));
    opened->directory = arena_string(&opened->arena, path);
    for (unsigned number = 0;; number++) {
        const char *name = arena_format(&opened->arena, "%s/data.%u", path, number);
        if (access(name, F_OK) != 0)
            break;
        struct span bytes;
        TRY(file_map(name, &bytes));
        vector_push(&opened->reader->mapped_files, bytes);
        add_part(opened, byte_source_over(bytes, 0), name, true);
    }
    *recording = TAKE(opened);
    return NULL;
}

struct error *recording_open(const char *path, struct recording **recording)
{
    bool is_standard_input = text_equal(path, "-");
    if (is_standard_input && isatty(STDIN_FILENO))
        return error_new("standard input is a terminal; pipe a recording in, or name one with -i");
    struct stat status;
    if (!is_standard_input && stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return open_directory(path, recording);
    int fd = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                               : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    if (fd < 0 && errno == ENOENT)
        return error_new("%s: no such file; make one with perch record, or name one with -i", path);
    if (fd < 0)
        return error_system(errno, "%s: cannot open it", path);
    return recording_open_fd(fd, is_standard_input ? "standard input" : path, recording);
}
