/*
 * pprof's profile.proto, gzipped. A mapping is a whole binary and an address is an offset in it,
 * so that processes and machines share locations. A location's id is its innermost frame's plus 1.
 */
#include <libdeflate.h>

#include "base/number.h"
#include "base/protobuf.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "output/export/formats.h"

enum {
    PPROF_SAMPLE_TYPE = 1,
    PPROF_SAMPLE,
    PPROF_MAPPING,
    PPROF_LOCATION,
    PPROF_FUNCTION,
    PPROF_STRING,
    PPROF_DURATION = 10,
    PPROF_PERIOD_TYPE,
    PPROF_PERIOD,
    PPROF_DEFAULT_SAMPLE_TYPE = 14,
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT, LABEL_NUMBER };
enum {
    MAPPING_ID = 1,
    MAPPING_START,
    MAPPING_LIMIT,
    MAPPING_OFFSET,
    MAPPING_PATH,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_FILES,
    MAPPING_HAS_LINES,
    MAPPING_HAS_INLINES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };

enum { COMPRESSION_LEVEL = 1 };

DEFINE_HASH_MAP(function_map, uint64_t, uint32_t, hash_u64, EQUAL_SCALARS)

struct mapping_facts {
    uint64_t limit;
    bool has_functions, has_lines;
};

struct pprof {
    const struct stack_set *set;
    struct buffer bytes, function_bytes;
    struct text_pool pool;
    VECTOR(const char *) strings;
    struct function_map functions; /* pprof's have one file each */
    struct mapping_facts *mappings;
};

static uint32_t string_id(struct pprof *pprof, const char *text)
{
    uint32_t id;
    const char *kept = text_pool_intern(&pprof->pool, text ?: "", &id);
    if (id == pprof->strings.count)
        vector_push(&pprof->strings, kept);
    return id;
}

/* With one event, the names are those of Go's own CPU profiles, which servers recognise. */
static uint32_t period_name(struct pprof *pprof, const struct stack_event *event)
{
    bool is_cpu = pprof->set->events.count == 1 && event->counts_nanoseconds;
    return string_id(pprof, is_cpu ? "cpu" : event->name);
}

static void write_type(struct pprof *pprof, unsigned field, uint32_t name, bool is_time)
{
    size_t type = protobuf_begin(&pprof->bytes, field);
    protobuf_number(&pprof->bytes, TYPE_NAME, name);
    protobuf_number(&pprof->bytes, TYPE_UNIT, string_id(pprof, is_time ? "nanoseconds" : "count"));
    protobuf_end(&pprof->bytes, type);
}

static void write_summary(struct pprof *pprof, const struct stack_event *chosen)
{
    const struct stack_set *set = pprof->set;
    VECTOR_FOR_EACH (event, &set->events) {
        AUTO_FREE char *name = text_format("%s_samples", event->name);
        write_type(pprof, PPROF_SAMPLE_TYPE,
                   string_id(pprof, set->events.count > 1 ? name : "samples"), false);
        write_type(pprof, PPROF_SAMPLE_TYPE, period_name(pprof, event), event->counts_nanoseconds);
    }
    write_type(pprof, PPROF_PERIOD_TYPE, period_name(pprof, chosen), chosen->counts_nanoseconds);
    protobuf_number(&pprof->bytes, PPROF_PERIOD,
                    chosen->total.period / MAX(chosen->total.count, 1U));
    protobuf_number(&pprof->bytes, PPROF_DEFAULT_SAMPLE_TYPE, period_name(pprof, chosen));
    uint64_t duration = 0;
    VECTOR_FOR_EACH (input, &set->inputs)
        duration += input->last_time - input->first_time;
    protobuf_number(&pprof->bytes, PPROF_DURATION, duration);
}

static void write_label(struct buffer *out, uint32_t key, unsigned field, uint64_t value)
{
    size_t label = protobuf_begin(out, SAMPLE_LABEL);
    protobuf_number(out, LABEL_KEY, key);
    protobuf_number(out, field, value);
    protobuf_end(out, label);
}

static void write_labels(struct pprof *pprof, struct buffer *out, const struct stack_thread *thread)
{
    const char *hostname = pprof->set->inputs.items[thread->input].hostname;
    uint32_t comm = string_id(pprof, thread->comm), host = string_id(pprof, hostname);
    write_label(out, string_id(pprof, "comm"), LABEL_TEXT, comm);
    if (host)
        write_label(out, string_id(pprof, "host"), LABEL_TEXT, host);
    write_label(out, string_id(pprof, "pid"), LABEL_NUMBER, (uint64_t)(int64_t)thread->pid);
    write_label(out, string_id(pprof, "tid"), LABEL_NUMBER, (uint64_t)(int64_t)thread->tid);
}

static uint32_t function_id(struct pprof *pprof, const struct stack_frame *frame)
{
    uint32_t name = string_id(pprof, pprof->set->functions.items[frame->function].name);
    uint32_t file = string_id(pprof, frame->file);
    uint32_t *id =
        &function_map_insert(&pprof->functions, (uint64_t)name << 32 | file, NULL)->value;
    if (*id)
        return *id;
    *id = (uint32_t)pprof->functions.count;
    struct buffer *out = &pprof->function_bytes;
    size_t function = protobuf_begin(out, PPROF_FUNCTION);
    protobuf_number(out, FUNCTION_ID, *id);
    protobuf_number(out, FUNCTION_NAME, name);
    protobuf_number(out, FUNCTION_SYSTEM_NAME, name);
    protobuf_number(out, FUNCTION_FILE, file);
    protobuf_end(out, function);
    return *id;
}

static void write_location(struct pprof *pprof, uint32_t node)
{
    const struct stack_set *set = pprof->set;
    const struct stack_node *nodes = set->nodes.items;
    const struct stack_frame *innermost = &set->frames.items[nodes[node].frame];
    uint32_t binary = stack_function_of(set, node)->binary;
    struct mapping_facts *mapping = &pprof->mappings[binary];
    mapping->limit = MAX(mapping->limit, MAX(innermost->offset + 1, innermost->offset));

    struct buffer *out = &pprof->bytes;
    size_t location = protobuf_begin(out, PPROF_LOCATION);
    protobuf_number(out, LOCATION_ID, nodes[node].frame + 1);
    protobuf_number(out, LOCATION_MAPPING, binary + 1);
    protobuf_number(out, LOCATION_ADDRESS, innermost->offset);
    for (uint32_t i = 0; i <= innermost->inline_depth && node; i++, node = nodes[node].parent) {
        const struct stack_frame *frame = &set->frames.items[nodes[node].frame];
        if (!set->functions.items[frame->function].is_named)
            continue;
        mapping->has_functions = true;
        mapping->has_lines |= frame->line != 0;
        size_t line = protobuf_begin(out, LOCATION_LINE);
        protobuf_number(out, LINE_FUNCTION, function_id(pprof, frame));
        protobuf_number(out, LINE_NUMBER, frame->line);
        protobuf_end(out, line);
    }
    protobuf_end(out, location);
}

/* By node: the one that called its real frame. */
static uint32_t *find_callers(const struct stack_set *set)
{
    uint32_t *callers = NEW_ARRAY(uint32_t, set->nodes.count);
    for (size_t id = 1; id < set->nodes.count; id++) {
        const struct stack_node *node = &set->nodes.items[id];
        callers[id] =
            set->frames.items[node->frame].inline_depth ? callers[node->parent] : node->parent;
    }
    return callers;
}

static void write_samples(struct pprof *pprof)
{
    const struct stack_set *set = pprof->set;
    AUTO_FREE uint32_t *callers = find_callers(set);
    AUTO_FREE uint32_t *node_of_location = NEW_ARRAY(uint32_t, set->frames.count);
    AUTO_FREE struct buffer *labels = NEW_ARRAY(struct buffer, set->threads.count);
    struct buffer *out = &pprof->bytes;
    VECTOR_FOR_EACH (weight, &set->weights) {
        size_t sample = protobuf_begin(out, PPROF_SAMPLE);
        size_t list = protobuf_begin(out, SAMPLE_LOCATIONS);
        for (uint32_t node = weight->node; node; node = callers[node]) {
            node_of_location[set->nodes.items[node].frame] = node;
            protobuf_varint(out, set->nodes.items[node].frame + 1);
        }
        protobuf_end(out, list);
        list = protobuf_begin(out, SAMPLE_VALUES);
        for (uint32_t event = 0; event < set->events.count; event++) {
            protobuf_varint(out, event == weight->event ? weight->weight.count : 0);
            protobuf_varint(out, event == weight->event ? weight->weight.period : 0);
        }
        protobuf_end(out, list);
        struct buffer *own_labels = &labels[weight->thread];
        if (!own_labels->size)
            write_labels(pprof, own_labels, &set->threads.items[weight->thread]);
        buffer_append(out, own_labels->data, own_labels->size);
        protobuf_end(out, sample);
    }
    for (size_t i = 0; i < set->threads.count; i++)
        buffer_release(&labels[i]);
    for (size_t frame = 0; frame < set->frames.count; frame++) {
        if (node_of_location[frame])
            write_location(pprof, node_of_location[frame]);
    }
}

static void write_mapping(struct pprof *pprof, uint32_t id)
{
    const struct stack_binary *binary = &pprof->set->binaries.items[id];
    const struct mapping_facts *facts = &pprof->mappings[id];
    if (!facts->limit)
        return;
    struct buffer *out = &pprof->bytes;
    size_t mapping = protobuf_begin(out, PPROF_MAPPING);
    protobuf_number(out, MAPPING_ID, id + 1);
    protobuf_number(out, MAPPING_LIMIT, facts->limit);
    protobuf_number(out, MAPPING_PATH, string_id(pprof, binary->path));
    protobuf_number(out, MAPPING_BUILD_ID,
                    string_id(pprof, build_id_format(&binary->build_id).hex));
    protobuf_number(out, MAPPING_HAS_FUNCTIONS, facts->has_functions);
    protobuf_number(out, MAPPING_HAS_FILES, facts->has_lines);
    protobuf_number(out, MAPPING_HAS_LINES, facts->has_lines);
    protobuf_number(out, MAPPING_HAS_INLINES, facts->has_lines);
    protobuf_end(out, mapping);
}

/* Readers take the first mapping for the program: here the heaviest binary that is no library. */
static void write_mappings(struct pprof *pprof)
{
    const struct stack_set *set = pprof->set;
    AUTO_FREE uint64_t *samples = NEW_ARRAY(uint64_t, set->binaries.count);
    VECTOR_FOR_EACH (weight, &set->weights) {
        const struct stack_function *function = stack_function_of(set, weight->node);
        samples[function->binary] += function->kind == CODE_USER ? weight->weight.count : 0;
    }
    uint32_t program = 0;
    for (uint32_t id = 0; id < set->binaries.count; id++) {
        const char *name = set->binaries.items[id].name;
        if (name[0] == '[' || strstr(name, ".so"))
            samples[id] = 0;
        if (samples[id] > samples[program])
            program = id;
    }
    write_mapping(pprof, program);
    for (uint32_t id = 0; id < set->binaries.count; id++) {
        if (id != program)
            write_mapping(pprof, id);
    }
}

static void append_gzipped(struct buffer *out, const struct buffer *plain)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        memory_exhausted();
    size_t most = libdeflate_gzip_compress_bound(compressor, plain->size);
    char *room = buffer_room(out, most);
    out->size += libdeflate_gzip_compress(compressor, plain->data, plain->size, room, most);
    libdeflate_free_compressor(compressor);
}

void pprof_write(struct export_stream *out, const struct stack_set *set, uint32_t event)
{
    AUTO_FREE struct mapping_facts *mappings = NEW_ARRAY(struct mapping_facts, set->binaries.count);
    struct pprof pprof = {set, .mappings = mappings};
    string_id(&pprof, "");
    write_summary(&pprof, &set->events.items[event]);
    write_samples(&pprof);
    write_mappings(&pprof);
    buffer_append(&pprof.bytes, pprof.function_bytes.data, pprof.function_bytes.size);
    VECTOR_FOR_EACH (text, &pprof.strings)
        protobuf_text(&pprof.bytes, PPROF_STRING, *text);
    append_gzipped(&out->bytes, &pprof.bytes);
    buffer_release(&pprof.bytes);
    buffer_release(&pprof.function_bytes);
    text_pool_release(&pprof.pool);
    vector_release(&pprof.strings);
    function_map_release(&pprof.functions);
}
