#include "dwarf/source_text.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/hash_map.h"
#include "base/lock.h"
#include "base/log.h"

/* A path from a binary may name any file; one larger than this is not source code. */
enum { LARGEST_SOURCE_MIB = 64 };

typedef VECTOR(const char *) line_list;
DEFINE_HASH_MAP(source_file_map, const char *, line_list, hash_text, EQUAL_TEXTS)

struct remapping {
    const char *from, *to;
};

struct source_texts {
    VECTOR(const char *) directories;
    VECTOR(struct remapping) remappings;
    pthread_mutex_t mutex;
    struct source_file_map files;
    struct arena arena;
};

static const char *without_final_slashes(struct arena *arena, const char *path, size_t length)
{
    while (length && path[length - 1] == '/')
        length--;
    return arena_text(arena, path, length);
}

static struct error *copy_options(struct source_texts *texts,
                                  const struct source_text_options *options)
{
    VECTOR_FOR_EACH (directory, &options->directories) {
        struct stat status;
        if (stat(*directory, &status) != 0 || !S_ISDIR(status.st_mode))
            return error_new("%s: is not a directory; check --source-dir", *directory);
        vector_push(&texts->directories, arena_string(&texts->arena, *directory));
    }
    VECTOR_FOR_EACH (text, &options->remappings) {
        const char *equals = strchr(*text, '=');
        if (!equals || equals == *text || !equals[1])
            return error_new("--source-map %s: write it as OLD=NEW, with two directories", *text);
        struct remapping remapping = {
            without_final_slashes(&texts->arena, *text, (size_t)(equals - *text)),
            without_final_slashes(&texts->arena, equals + 1, strlen(equals + 1)),
        };
        vector_push(&texts->remappings, remapping);
    }
    return NULL;
}

struct error *source_texts_new(const struct source_text_options *options,
                               struct source_texts **texts)
{
    CLEANUP(source_texts_freep) struct source_texts *made = NEW(struct source_texts);
    if (options)
        TRY(copy_options(made, options));
    *texts = TAKE(made);
    return NULL;
}

void source_texts_free(struct source_texts *texts)
{
    HASH_MAP_FOR_EACH (file, &texts->files)
        vector_release(&file->value);
    source_file_map_release(&texts->files);
    vector_release(&texts->directories);
    vector_release(&texts->remappings);
    arena_release(&texts->arena);
    free(texts);
}

static void append_printable_with_tabs(struct buffer *out, struct span line)
{
    for (const uint8_t *tab; line.size && (tab = memchr(line.data, '\t', line.size));) {
        size_t length = (size_t)(tab - line.data);
        buffer_printable(out, (const char *)line.data, length);
        buffer_char(out, '\t');
        line = (struct span){tab + 1, line.size - length - 1};
    }
    buffer_printable(out, (const char *)line.data, line.size);
}

static bool read_lines(struct source_texts *texts, const char *head, const char *tail,
                       line_list *lines)
{
    AUTO_FREE char *path = text_format("%s%s%s", head, *head && *tail != '/' ? "/" : "", tail);
    CLEANUP(file_unmap) struct span contents = {0};
    CLEANUP(error_freep) struct error *error = file_map(path, &contents);
    if (error)
        return false;
    if (contents.size > (size_t)LARGEST_SOURCE_MIB << 20) {
        log_warning("%s: is larger than %d MiB, so its lines are not shown", path,
                    LARGEST_SOURCE_MIB);
        return true;
    }
    CLEANUP(buffer_release) struct buffer text = {0};
    struct text_lines rest = text_lines_of(contents);
    for (struct span line; text_next_line(&rest, &line); text.size = 0) {
        append_printable_with_tabs(&text, line);
        vector_push(lines, text.size ? arena_text(&texts->arena, text.data, text.size) : "");
    }
    return true;
}

static bool find_and_read(struct source_texts *texts, const char *path, line_list *lines)
{
    VECTOR_FOR_EACH (remapping, &texts->remappings) {
        size_t length = strlen(remapping->from);
        if (text_starts_with(path, remapping->from) && path[length] == '/' &&
            read_lines(texts, remapping->to, path + length, lines))
            return true;
    }
    /* The longest tail in any directory wins, since many files share a base name. */
    for (const char *tail = path; tail && *tail; tail = strchr(tail + 1, '/')) {
        VECTOR_FOR_EACH (directory, &texts->directories) {
            if (read_lines(texts, *directory, tail, lines))
                return true;
        }
        if (tail == path && read_lines(texts, "", path, lines))
            return true;
    }
    return false;
}

const char *source_texts_line(struct source_texts *texts, const char *path, uint32_t number)
{
    if (!path)
        return NULL;
    LOCK_SCOPE(&texts->mutex);
    bool added;
    struct source_file_map_entry *file = source_file_map_insert(&texts->files, path, &added);
    if (added) {
        file->key = arena_string(&texts->arena, path);
        if (!find_and_read(texts, path, &file->value))
            log_verbose("%s: source file not found; try --source-dir or --source-map", path);
    }
    return number && number <= file->value.count ? file->value.items[number - 1] : NULL;
}
