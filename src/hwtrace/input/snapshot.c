#include "hwtrace/input/snapshot.h"

#include <strings.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "hwtrace/frames.h"
#include "hwtrace/input/ini_file.h"

enum {
    MOST_DEVICES = 1024,
    MOST_BUFFERS = 256,
    /* A DSTREAM probe ends every block with a trailer of its own. */
    DSTREAM_BLOCK_SIZE = 512,
    DSTREAM_TRAILER_SIZE = 8,
};

struct reader {
    struct snapshot *snapshot;
    struct trace_input *input;
    ini_file index, trace;
    text_list buffers;                 /* the sections of `trace` that describe them */
    VECTOR(const char *) source_names; /* one for each unit */
};

bool snapshot_is_at(const char *directory)
{
    AUTO_FREE char *path = text_format("%s/snapshot.ini", directory);
    return access(path, F_OK) == 0;
}

/* A snapshot comes from elsewhere, and has no business naming files outside itself. */
static struct error *path_within(struct snapshot *snapshot, const char *name, const char **path)
{
    if (*name == '/' || text_starts_with(name, "../") || strstr(name, "/../"))
        return error_new("names %s, which is outside the snapshot; copy it inside", name);
    *path = arena_format(&snapshot->arena, "%s/%s", snapshot->directory, name);
    return NULL;
}

static struct error *read_ini(struct snapshot *snapshot, const char *name, ini_file *file)
{
    const char *path = NULL;
    TRY(error_prefix(path_within(snapshot, name, &path), "%s", snapshot->directory));
    CLEANUP(file_unmap) struct span text = {0};
    TRY(file_map(path, &text));
    return error_prefix(ini_file_parse(file, text, &snapshot->arena), "%s", path);
}

static struct error *map_file(struct snapshot *snapshot, const char *name, struct span *bytes)
{
    const char *path;
    TRY(path_within(snapshot, name, &path));
    TRY(file_map(path, bytes));
    vector_push(&snapshot->mapped_files, *bytes);
    return NULL;
}

/* Leaves `value` alone if the key is absent. */
static struct error *read_number(const ini_file *file, const char *section, const char *key,
                                 uint64_t *value)
{
    const char *text = ini_file_find(file, section, key);
    if (text && !number_parse(text, value))
        return error_new("%s is '%s', which is not a number; correct it", key, text);
    return NULL;
}

static struct error *read_dump(struct snapshot *snapshot, const ini_file *device,
                               const struct ini_setting *file, struct memory_dump *dump)
{
    uint64_t offset = 0, length = 0;
    TRY(read_number(device, file->section, "address", &dump->address));
    TRY(read_number(device, file->section, "offset", &offset));
    TRY(read_number(device, file->section, "length", &length));
    dump->name = text_printable(&snapshot->arena, file->value);
    /* Like a missing binary, a missing dump loses only the code that is in it. */
    struct span whole = {0};
    error_free(map_file(snapshot, file->value, &whole));
    if (offset < whole.size)
        dump->bytes =
            (struct span){whole.data + offset, MIN(whole.size - offset, length ?: SIZE_MAX)};
    dump->size = dump->bytes.size ?: length;
    return NULL;
}

static struct error *add_core(struct snapshot *snapshot, const ini_file *device, const char *name,
                              const char *type)
{
    struct snapshot_core *core =
        vector_push(&snapshot->cores, (struct snapshot_core){text_printable(&snapshot->arena, name),
                                                             !strncasecmp(type, "Cortex-M", 8) ||
                                                                 text_ends_with(type, "-M")});
    VECTOR_FOR_EACH (setting, device)
        if (!strncasecmp(setting->section, "dump", 4) && !strcasecmp(setting->key, "file"))
            TRY(read_dump(snapshot, device, setting,
                          vector_push(&core->dumps, (struct memory_dump){0})));
    return NULL;
}

static bool protocol_of(const char *type, enum trace_protocol *protocol)
{
    static const struct {
        const char *prefix;
        enum trace_protocol protocol;
    } types[] = {{"ETE", PROTOCOL_ETE},
                 {"ETM4", PROTOCOL_ETM4},
                 {"ETM3", PROTOCOL_ETM3},
                 {"PTM", PROTOCOL_PTM},
                 {"PFT", PROTOCOL_PTM}};
    for (size_t at = 0; at < ARRAY_COUNT(types); at++) {
        *protocol = types[at].protocol;
        if (!strncasecmp(type, types[at].prefix, strlen(types[at].prefix)))
            return true;
    }
    return false;
}

static struct error *add_source(struct reader *reader, const ini_file *device, const char *name,
                                enum trace_protocol protocol)
{
    struct trace_unit unit = {protocol, .sink = MOST_BUFFERS};
    uint32_t trace_id = 0;
    const struct {
        const char *key;
        uint32_t *value;
    } registers[] = {
        {"TRCCONFIGR", &unit.config}, {"TRCTRACEIDR", &trace_id}, {"TRCIDR0", &unit.idr0},
        {"TRCIDR1", &unit.idr1},      {"TRCIDR2", &unit.idr2},    {"TRCIDR8", &unit.idr8},
        {"ETMCR", &unit.config},      {"ETMTRACEIDR", &trace_id}, {"ETMIDR", &unit.idr},
        {"ETMCCER", &unit.ccer},
    };
    for (size_t at = 0; at < ARRAY_COUNT(registers); at++) {
        uint64_t value = *registers[at].value;
        TRY(read_number(device, "regs", registers[at].key, &value));
        *registers[at].value = (uint32_t)value;
    }
    unit.trace_id = trace_id & 0x7f;
    vector_push(&reader->input->units, unit);
    vector_push(&reader->source_names, name);
    return NULL;
}

static struct error *read_device(struct reader *reader, const char *file_name)
{
    AUTO_VECTOR ini_file device = {0};
    struct snapshot *snapshot = reader->snapshot;
    TRY(read_ini(snapshot, file_name, &device));
    const char *name = ini_file_find(&device, "device", "name") ?: "";
    const char *class = ini_file_find(&device, "device", "class") ?: "";
    const char *type = ini_file_find(&device, "device", "type") ?: "";
    struct error *error = NULL;
    enum trace_protocol protocol;
    if (!strcasecmp(class, "core"))
        error = add_core(snapshot, &device, name, type);
    else if (!strcasecmp(class, "trace_source") && protocol_of(type, &protocol))
        error = add_source(reader, &device, name, protocol);
    return error_prefix(error, "%s/%s", snapshot->directory, file_name);
}

/* A source that belongs to no listed core gets one without memory. */
static void find_core(struct reader *reader, struct trace_unit *unit, const char *source)
{
    struct snapshot *snapshot = reader->snapshot;
    const char *name = source;
    VECTOR_FOR_EACH (setting, &reader->trace)
        if (!strcasecmp(setting->section, "core_trace_sources") &&
            text_equal(setting->value, source))
            name = setting->key;
    name = text_printable(&snapshot->arena, name);
    while (unit->cpu < snapshot->cores.count &&
           !text_equal(snapshot->cores.items[unit->cpu].name, name))
        unit->cpu++;
    if (unit->cpu == snapshot->cores.count)
        vector_push(&snapshot->cores, (struct snapshot_core){name});
    unit->is_m_profile = snapshot->cores.items[unit->cpu].is_m_profile;
}

static struct span frames_of_dstream(struct snapshot *snapshot, struct span file)
{
    CLEANUP(buffer_release) struct buffer port = {0};
    for (size_t at = 0; at < file.size; at += DSTREAM_BLOCK_SIZE)
        buffer_append(&port, file.data + at,
                      MIN(file.size - at, DSTREAM_BLOCK_SIZE - DSTREAM_TRAILER_SIZE));
    struct buffer *frames = vector_push(&snapshot->port_frames, (struct buffer){0});
    frames_from_port((struct span){(uint8_t *)port.data, port.size}, frames);
    return (struct span){(uint8_t *)frames->data, frames->size};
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
        if (takes_all || (sink && text_equal(sink, name))) {
            reader->input->units.items[at].sink = number;
            last = &reader->input->units.items[at];
        }
    }
    return last;
}

static struct error *read_buffer(struct reader *reader, uint32_t number)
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
    TRY(map_file(reader->snapshot, file, &fragment.bytes));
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

static struct error *read_all(struct reader *reader)
{
    struct snapshot *snapshot = reader->snapshot;
    TRY(read_ini(snapshot, "snapshot.ini", &reader->index));
    const char *metadata = ini_file_find(&reader->index, "trace", "metadata");
    if (!metadata)
        return error_new("%s/snapshot.ini: has no metadata=FILE under [trace]; capture the "
                         "snapshot with its trace",
                         snapshot->directory);
    TRY(read_ini(snapshot, metadata, &reader->trace));
    text_split(&reader->buffers, ini_file_find(&reader->trace, "trace_buffers", "buffers") ?: "",
               ",");
    if (reader->index.count > MOST_DEVICES || reader->buffers.count > MOST_BUFFERS)
        return error_new("%s: lists more than %d devices or %d buffers; leave some out",
                         snapshot->directory, MOST_DEVICES, MOST_BUFFERS);
    VECTOR_FOR_EACH (setting, &reader->index)
        if (!strcasecmp(setting->section, "device_list"))
            TRY(read_device(reader, setting->value));
    if (!reader->input->units.count)
        return error_new("%s: has no ETM, ETE or PTM source; perch decodes only the trace of "
                         "processors",
                         snapshot->directory);
    for (size_t at = 0; at < reader->input->units.count; at++)
        find_core(reader, &reader->input->units.items[at], reader->source_names.items[at]);
    for (uint32_t number = 0; number < reader->buffers.count; number++)
        TRY(error_prefix(read_buffer(reader, number), "%s", snapshot->directory));
    return NULL;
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

/* There are no threads to look up: a task is a core, with the context ID if there is one. */
static struct task_span find_task(void *context, struct thread_id thread,
                                  struct thread_id otherwise, uint32_t cpu, struct moment when)
{
    const struct snapshot *snapshot = context;
    int32_t id = MAX(thread.tid, 0);
    const char *name = snapshot->cores.items[cpu].name;
    return (struct task_span){{id, id, .comm = name, .eventual_comm = name}, .until = LAST_MOMENT};
}

static struct code_place find_code(void *context, const struct trace_context *viewer,
                                   uint64_t address)
{
    const struct snapshot *snapshot = context;
    VECTOR_FOR_EACH (dump, &snapshot->cores.items[viewer->cpu].dumps) {
        uint64_t offset = address - dump->address;
        if (offset < dump->bytes.size)
            return (struct code_place){
                dump, offset, {dump->bytes.data + offset, dump->bytes.size - (size_t)offset}};
        if (offset < dump->size)
            return (struct code_place){dump, offset};
    }
    return (struct code_place){0};
}

struct trace_world snapshot_world(struct snapshot *snapshot)
{
    return (struct trace_world){snapshot, find_task, find_code};
}
