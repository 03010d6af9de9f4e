/* A snapshot's trace buffers, and which sources wrote to each. */
#include <strings.h>

#include "base/number.h"
#include "hwtrace/frames.h"
#include "hwtrace/input/snapshot_reader.h"

/* A DSTREAM probe ends every block with a trailer of its own. */
enum { DSTREAM_BLOCK_SIZE = 512, DSTREAM_TRAILER_SIZE = 8 };

static struct span frames_of_dstream(struct snapshot *snapshot, struct span file)
{
    CLEANUP(buffer_release) struct buffer port = {0};
    for (size_t at = 0; at < file.size; at += DSTREAM_BLOCK_SIZE)
        buffer_append(&port, file.data + at,
                      MIN(file.size - at, DSTREAM_BLOCK_SIZE - DSTREAM_TRAILER_SIZE));
    struct buffer *frames = vector_push(&snapshot->port_frames, (struct buffer){0});
    frames_from_port(buffer_bytes(&port), frames);
    return buffer_bytes(frames);
}

/* Returns the last of the units that write to the buffer, or NULL. */
static const struct trace_unit *connect_sources(struct reader *reader, uint32_t number)
{
    const char *name = ini_file_find(&reader->trace, reader->buffers.items[number], "name") ?: "";
    const struct trace_unit *last = NULL;
    bool takes_all = reader->buffers.count == 1;
    VECTOR_FOR_EACH (setting, &reader->trace)
        takes_all &= strcasecmp(setting->section, "source_buffers") != 0;
    for (size_t at = 0; at < reader->input->units.count; at++) {
        const char *sink =
            ini_file_find(&reader->trace, "source_buffers", reader->source_names.items[at]);
        if (takes_all || (sink && !strcasecmp(sink, name))) {
            reader->input->units.items[at].sink = number;
            last = &reader->input->units.items[at];
        }
    }
    return last;
}

struct error *snapshot_read_buffer(struct reader *reader, uint32_t number)
{
    const char *section = reader->buffers.items[number];
    const struct trace_unit *unit = connect_sources(reader, number);
    if (!unit)
        return NULL;
    struct trace_fragment fragment = {
        .sink = number, .position = number, .end = {0, number}, .thread = {-1, -1}};
    const char *file = ini_file_find(&reader->trace, section, "file");
    if (!file)
        return error_new("has no file=FILE for the buffer [%s]; add it", section);
    TRY(snapshot_map_file(reader->snapshot, file, &fragment.bytes));
    const char *format = ini_file_find(&reader->trace, section, "format") ?: "coresight";
    if (!strcasecmp(format, "source_data"))
        fragment.raw_unit = unit;
    else if (!strcasecmp(format, "dstream_coresight"))
        fragment.bytes = frames_of_dstream(reader->snapshot, fragment.bytes);
    else if (strcasecmp(format, "coresight") != 0)
        return error_new("has a buffer in format '%s'; perch reads coresight, dstream_coresight "
                         "and source_data",
                         format);
    trace_input_add_with_barriers(reader->input, fragment);
    return NULL;
}
