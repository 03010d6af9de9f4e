/* A snapshot's device files: cores with their memory dumps, and trace sources. */
#include <strings.h>

#include "base/number.h"
#include "hwtrace/input/snapshot_reader.h"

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
    error_free(snapshot_map_file(snapshot, file->value, &whole));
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

struct error *snapshot_read_device(struct reader *reader, const char *file_name)
{
    AUTO_VECTOR ini_file device = {0};
    struct snapshot *snapshot = reader->snapshot;
    TRY(snapshot_read_ini(snapshot, file_name, &device));
    const char *name = ini_file_find(&device, "device", "name") ?: "";
    const char *class = ini_file_find(&device, "device", "class") ?: "";
    const char *type = ini_file_find(&device, "device", "type") ?: "";
    vector_push(&reader->device_names, name);
    struct error *error = NULL;
    enum trace_protocol protocol;
    if (!strcasecmp(class, "core"))
        error = add_core(snapshot, &device, name, type);
    else if (!strcasecmp(class, "trace_source") && protocol_of(type, &protocol))
        error = add_source(reader, &device, name, protocol);
    return error_prefix(error, "%s/%s", snapshot->directory, file_name);
}

/* A source that belongs to no listed core gets one without memory. */
void snapshot_find_core(struct reader *reader, struct trace_unit *unit, const char *source)
{
    struct snapshot *snapshot = reader->snapshot;
    const char *name = source;
    VECTOR_FOR_EACH (setting, &reader->trace)
        if (!strcasecmp(setting->section, "core_trace_sources") &&
            !strcasecmp(setting->value, source))
            name = setting->key;
    name = text_printable(&snapshot->arena, name);
    while (unit->cpu < snapshot->cores.count &&
           strcasecmp(snapshot->cores.items[unit->cpu].name, name) != 0)
        unit->cpu++;
    if (unit->cpu == snapshot->cores.count)
        vector_push(&snapshot->cores, (struct snapshot_core){name});
    unit->is_m_profile = snapshot->cores.items[unit->cpu].is_m_profile;
}
