#include "output/export/firefox_thread.h"

#include "base/number.h"

enum { RESOURCE_LIBRARY = 1, MARKER_INTERVAL = 1, NO_ADDRESS = -1 };
enum { NANOSECONDS_PER_MICROSECOND = 1000, NANOSECONDS_PER_MILLISECOND = 1000000 };

/* Writes an array by running `statement` for each `i` below `count`. */
#define COLUMN(tables, key, count, statement) \
    do { \
        json_begin_array((tables)->json, key); \
        for (size_t i = 0; i < (count); i++) { \
            statement; \
            export_stream_drain((tables)->out); \
        } \
        json_end_array((tables)->json); \
    } while (0)

void firefox_tables_init(struct firefox_tables *tables, struct export_stream *out,
                         struct json *json, const struct stack_set *set)
{
    *tables = (struct firefox_tables){
        out,
        json,
        set,
        .nodes = {NEW_ARRAY(uint32_t, set->nodes.count)},
        .frames = {NEW_ARRAY(uint32_t, set->frames.count)},
        .functions = {NEW_ARRAY(uint32_t, set->functions.count)},
        .binaries = {NEW_ARRAY(uint32_t, set->binaries.count)},
    };
}

static void selection_release(struct selection *selection)
{
    free(selection->places);
    vector_release(&selection->ids);
}

void firefox_tables_release(struct firefox_tables *tables)
{
    selection_release(&tables->nodes);
    selection_release(&tables->frames);
    selection_release(&tables->functions);
    selection_release(&tables->binaries);
    vector_release(&tables->strings);
}

static uint32_t select_id(struct selection *selection, uint32_t id)
{
    if (!selection->places[id]) {
        vector_push(&selection->ids, id);
        selection->places[id] = (uint32_t)selection->ids.count;
    }
    return selection->places[id] - 1;
}

static void selection_clear(struct selection *selection)
{
    VECTOR_FOR_EACH (id, &selection->ids)
        selection->places[*id] = 0;
    selection->ids.count = 0;
}

/* A stack's prefix has to come before it. */
static uint32_t select_stack(struct firefox_tables *tables, uint32_t leaf)
{
    struct selection *nodes = &tables->nodes;
    const struct stack_node *all = tables->set->nodes.items;
    size_t count = nodes->ids.count;
    for (uint32_t node = leaf; node && !nodes->places[node]; node = all[node].parent)
        count++;
    vector_reserve(&nodes->ids, count);
    nodes->ids.count = count;
    for (uint32_t node = leaf; node && !nodes->places[node]; node = all[node].parent) {
        nodes->places[node] = (uint32_t)count;
        nodes->ids.items[--count] = node;
    }
    return nodes->places[leaf] - 1;
}

/* Writes a number that is one less, or null for 0. */
static void write_place(struct json *json, uint64_t place)
{
    if (place)
        json_unsigned(json, NULL, place - 1);
    else
        json_string(json, NULL, NULL);
}

static void write_string_id(struct firefox_tables *tables, const char *text)
{
    uint32_t id = NO_ID;
    const char *kept = text ? text_pool_intern(&tables->pool, text, &id) : NULL;
    if (id == tables->strings.count)
        vector_push(&tables->strings, kept);
    write_place(tables->json, id + 1);
}

static void write_constant(struct firefox_tables *tables, const char *key, size_t count,
                           const char *value)
{
    json_begin_array(tables->json, key);
    struct buffer *out = &tables->out->bytes;
    char item[8];
    size_t size = strlen(value) + 1;
    item[0] = ',';
    strncpy(item + 1, value, sizeof item - 1);
    buffer_text(out, count ? value : "");
    for (size_t i = 1; i < count; i++) {
        memcpy(buffer_room(out, sizeof item), item, sizeof item);
        out->size += size;
        export_stream_drain(tables->out);
    }
    json_end_array(tables->json);
}

static void begin_table(struct firefox_tables *tables, const char *key, size_t count)
{
    json_begin_object(tables->json, key);
    json_unsigned(tables->json, "length", count);
}

void firefox_milliseconds(struct json *json, const char *key, uint64_t nanoseconds)
{
    json_unsigned(json, key, nanoseconds / NANOSECONDS_PER_MILLISECOND);
    buffer_char(json->out, '.');
    buffer_zero_padded(json->out, nanoseconds % NANOSECONDS_PER_MILLISECOND, 6);
}

static void write_samples(struct firefox_tables *tables, const stack_spans *running,
                          bool periods_are_time)
{
    struct json *json = tables->json;
    const struct stack_span *spans = running->items;
    size_t count = running->count;
    begin_table(tables, "samples", count);
    json_string(json, "weightType", "samples");
    COLUMN(tables, "stack", count,
           json_unsigned(json, NULL, select_stack(tables, spans[i].sample->node)));
    COLUMN(tables, "time", count, firefox_milliseconds(json, NULL, spans[i].start));
    write_constant(tables, "weight", count, "1");
    COLUMN(
        tables, "threadCPUDelta", count,
        json_unsigned(json, NULL,
                      (periods_are_time ? spans[i].sample->period : spans[i].end - spans[i].start) /
                          NANOSECONDS_PER_MICROSECOND));
    json_end_object(json);
}

static void write_markers(struct firefox_tables *tables, const stack_spans *waiting)
{
    struct json *json = tables->json;
    const struct stack_span *spans = waiting->items;
    size_t count = waiting->count;
    begin_table(tables, "markers", count);
    COLUMN(tables, "name", count,
           write_string_id(tables, spans[i].is_preempted ? "Preempted" : "Waiting"));
    COLUMN(tables, "startTime", count, firefox_milliseconds(json, NULL, spans[i].start));
    COLUMN(tables, "endTime", count, firefox_milliseconds(json, NULL, spans[i].end));
    COLUMN(tables, "phase", count, json_unsigned(json, NULL, MARKER_INTERVAL));
    COLUMN(tables, "category", count, json_unsigned(json, NULL, CATEGORY_OTHER));
    write_constant(tables, "data", count, "null");
    json_end_object(json);
}

static void write_stacks(struct firefox_tables *tables)
{
    struct json *json = tables->json;
    const struct stack_node *nodes = tables->set->nodes.items;
    const uint32_t *ids = tables->nodes.ids.items;
    size_t count = tables->nodes.ids.count;
    begin_table(tables, "stackTable", count);
    COLUMN(tables, "prefix", count, write_place(json, tables->nodes.places[nodes[ids[i]].parent]));
    COLUMN(tables, "frame", count,
           json_unsigned(json, NULL, select_id(&tables->frames, nodes[ids[i]].frame)));
    COLUMN(tables, "category", count,
           json_unsigned(json, NULL,
                         FIRST_CODE_CATEGORY + stack_function_of(tables->set, ids[i])->kind));
    write_constant(tables, "subcategory", count, "0");
    json_end_object(json);
}

/* The profiler keeps addresses in 32 bits, from where their binary starts. */
static int64_t relative_address(const struct stack_set *set, const struct stack_frame *frame)
{
    uint32_t binary = set->functions.items[frame->function].binary;
    uint64_t address = frame->address - set->binaries.items[binary].base_address;
    return address <= INT32_MAX ? (int64_t)address : NO_ADDRESS;
}

static void write_frames(struct firefox_tables *tables)
{
    struct json *json = tables->json;
    const struct stack_set *set = tables->set;
    const struct stack_frame *frames = set->frames.items;
    const uint32_t *ids = tables->frames.ids.items;
    size_t count = tables->frames.ids.count;
    begin_table(tables, "frameTable", count);
    COLUMN(tables, "address", count,
           json_signed(json, NULL, relative_address(set, &frames[ids[i]])));
    COLUMN(tables, "inlineDepth", count, json_unsigned(json, NULL, frames[ids[i]].inline_depth));
    COLUMN(tables, "category", count,
           json_unsigned(json, NULL,
                         FIRST_CODE_CATEGORY + set->functions.items[frames[ids[i]].function].kind));
    write_constant(tables, "subcategory", count, "0");
    COLUMN(tables, "func", count,
           json_unsigned(json, NULL, select_id(&tables->functions, frames[ids[i]].function)));
    COLUMN(tables, "line", count,
           write_place(json, frames[ids[i]].line ? (uint64_t)frames[ids[i]].line + 1 : 0));
    static const char *const unused[] = {"nativeSymbol", "innerWindowID", "implementation",
                                         "column"};
    for (size_t i = 0; i < ARRAY_COUNT(unused); i++)
        write_constant(tables, unused[i], count, "null");
    json_end_object(json);
}

static void write_functions(struct firefox_tables *tables)
{
    struct json *json = tables->json;
    const struct stack_function *functions = tables->set->functions.items;
    const uint32_t *ids = tables->functions.ids.items;
    size_t count = tables->functions.ids.count;
    begin_table(tables, "funcTable", count);
    COLUMN(tables, "name", count, write_string_id(tables, functions[ids[i]].name));
    COLUMN(tables, "resource", count,
           json_unsigned(json, NULL, select_id(&tables->binaries, functions[ids[i]].binary)));
    COLUMN(tables, "fileName", count, write_string_id(tables, functions[ids[i]].file));
    write_constant(tables, "isJS", count, "false");
    write_constant(tables, "relevantForJS", count, "false");
    write_constant(tables, "lineNumber", count, "null");
    write_constant(tables, "columnNumber", count, "null");
    json_end_object(json);
}

static void write_resources(struct firefox_tables *tables)
{
    struct json *json = tables->json;
    const uint32_t *ids = tables->binaries.ids.items;
    size_t count = tables->binaries.ids.count;
    begin_table(tables, "resourceTable", count);
    COLUMN(tables, "lib", count, json_unsigned(json, NULL, ids[i]));
    COLUMN(tables, "name", count,
           write_string_id(tables, tables->set->binaries.items[ids[i]].name));
    COLUMN(tables, "type", count, json_unsigned(json, NULL, RESOURCE_LIBRARY));
    write_constant(tables, "host", count, "null");
    json_end_object(json);

    begin_table(tables, "nativeSymbols", 0);
    static const char *const columns[] = {"libIndex", "address", "name", "functionSize"};
    for (size_t i = 0; i < ARRAY_COUNT(columns); i++)
        write_constant(tables, columns[i], 0, "null");
    json_end_object(json);
}

void firefox_tables_write(struct firefox_tables *tables, const stack_spans *running,
                          const stack_spans *waiting, bool periods_are_time)
{
    /* Each table selects what the next one holds. */
    write_samples(tables, running, periods_are_time);
    write_markers(tables, waiting);
    write_stacks(tables);
    write_frames(tables);
    write_functions(tables);
    write_resources(tables);
    COLUMN(tables, "stringArray", tables->strings.count,
           json_string(tables->json, NULL, tables->strings.items[i]));
    selection_clear(&tables->nodes);
    selection_clear(&tables->frames);
    selection_clear(&tables->functions);
    selection_clear(&tables->binaries);
    text_pool_release(&tables->pool);
    tables->pool = (struct text_pool){0};
    tables->strings.count = 0;
}
