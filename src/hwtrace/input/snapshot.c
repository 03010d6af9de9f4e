#include "hwtrace/input/snapshot.h"

#include <strings.h>

#include "base/file.h"
#include "hwtrace/input/snapshot_reader.h"

bool snapshot_is_at(const char *directory)
{
    AUTO_FREE char *path = text_format("%s/snapshot.ini", directory);
    return access(path, F_OK) == 0;
}

/* A snapshot comes from elsewhere, and has no business naming files outside itself. */
static struct error *path_within(struct snapshot *snapshot, const char *name, const char **path)
{
    if (!*name)
        return error_new("has a setting whose file name is empty; fill it in or remove it");
    if (*name == '/' || text_starts_with(name, "../") || strstr(name, "/../"))
        return error_new("names %s, which is outside the snapshot; copy it inside", name);
    *path = arena_format(&snapshot->arena, "%s/%s", snapshot->directory, name);
    return NULL;
}

struct error *snapshot_read_ini(struct snapshot *snapshot, const char *name, ini_file *file)
{
    const char *path = NULL;
    TRY(error_prefix(path_within(snapshot, name, &path), "%s", snapshot->directory));
    CLEANUP(file_unmap) struct span text = {0};
    TRY(file_map(path, &text));
    return error_prefix(ini_file_parse(file, text, &snapshot->arena), "%s", path);
}

struct error *snapshot_map_file(struct snapshot *snapshot, const char *name, struct span *bytes)
{
    const char *path = NULL;
    TRY(path_within(snapshot, name, &path));
    TRY(file_map(path, bytes));
    vector_push(&snapshot->mapped_files, *bytes);
    return NULL;
}

/* The first name under [source_buffers] that no device has, or NULL. */
static const char *find_unknown_source(const struct reader *reader)
{
    VECTOR_FOR_EACH (setting, &reader->trace) {
        bool is_known = strcasecmp(setting->section, "source_buffers") != 0;
        VECTOR_FOR_EACH (name, &reader->device_names)
            is_known = is_known || !strcasecmp(*name, setting->key);
        if (!is_known)
            return setting->key;
    }
    return NULL;
}

/* Debuggers also list sources that were off, so one may lack a buffer if it is given none. */
static struct error *check_connections(const struct reader *reader)
{
    const char *unknown = find_unknown_source(reader);
    bool has_any = false;
    for (size_t at = 0; at < reader->input->units.count; at++) {
        const char *source = reader->source_names.items[at];
        const char *buffer = ini_file_find(&reader->trace, "source_buffers", source);
        bool is_connected = reader->input->units.items[at].sink != MOST_BUFFERS;
        if (buffer && !is_connected)
            return error_new("%s writes to '%s', but no buffer has that name; correct it", source,
                             buffer);
        if (unknown && !is_connected)
            return error_new("gives a buffer to '%s', which is no device, and none to %s; correct "
                             "or remove that line",
                             unknown, source);
        has_any |= is_connected;
    }
    return has_any
               ? NULL
               : error_new("gives no processor's trace source a buffer; add SOURCE=BUFFER under "
                           "[source_buffers]");
}

static struct error *read_all(struct reader *reader)
{
    struct snapshot *snapshot = reader->snapshot;
    TRY(snapshot_read_ini(snapshot, "snapshot.ini", &reader->index));
    const char *metadata = ini_file_find(&reader->index, "trace", "metadata");
    if (!metadata)
        return error_new("%s/snapshot.ini: has no metadata=FILE under [trace]; capture the "
                         "snapshot with its trace",
                         snapshot->directory);
    TRY(snapshot_read_ini(snapshot, metadata, &reader->trace));
    text_split(&reader->buffers, ini_file_find(&reader->trace, "trace_buffers", "buffers") ?: "",
               ",");
    if (reader->index.count > MOST_DEVICES || reader->buffers.count > MOST_BUFFERS)
        return error_new("%s: lists more than %d devices or %d buffers; leave some out",
                         snapshot->directory, MOST_DEVICES, MOST_BUFFERS);
    VECTOR_FOR_EACH (setting, &reader->index)
        if (!strcasecmp(setting->section, "device_list"))
            TRY(snapshot_read_device(reader, setting->value));
    if (!reader->input->units.count)
        return error_new("%s: has no ETM, ETE or PTM source; perch decodes only the trace of "
                         "processors",
                         snapshot->directory);
    for (size_t at = 0; at < reader->input->units.count; at++)
        snapshot_find_core(reader, &reader->input->units.items[at], reader->source_names.items[at]);
    for (uint32_t number = 0; number < reader->buffers.count; number++)
        TRY(error_prefix(snapshot_read_buffer(reader, number), "%s", snapshot->directory));
    return error_prefix(check_connections(reader), "%s/%s", snapshot->directory, metadata);
}

struct error *snapshot_read(struct snapshot *snapshot, const char *directory,
                            struct trace_input *input)
{
    snapshot->directory = text_copy(directory);
    struct reader reader = {snapshot, input};
    struct error *error = read_all(&reader);
    vector_release(&reader.index);
    vector_release(&reader.trace);
    text_list_release(&reader.buffers);
    vector_release(&reader.source_names);
    vector_release(&reader.device_names);
    return error;
}

void snapshot_release(struct snapshot *snapshot)
{
    VECTOR_FOR_EACH (core, &snapshot->cores)
        vector_release(&core->dumps);
    VECTOR_FOR_EACH (file, &snapshot->mapped_files)
        file_unmap(file);
    VECTOR_FOR_EACH (frames, &snapshot->port_frames)
        buffer_release(frames);
    vector_release(&snapshot->cores);
    vector_release(&snapshot->mapped_files);
    vector_release(&snapshot->port_frames);
    arena_release(&snapshot->arena);
    free(snapshot->directory);
}
