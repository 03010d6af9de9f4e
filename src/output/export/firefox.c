/* The Firefox Profiler's processed format. The profiler upgrades this version when it loads it. */
#include "base/number.h"
#include "base/text.h"
#include "output/export/firefox_thread.h"

enum { PROCESSED_VERSION = 49, GECKO_VERSION = 24 };

static void write_empty_array(struct json *json, const char *key)
{
    json_begin_array(json, key);
    json_end_array(json);
}

static void write_categories(struct json *json)
{
    static const char *const categories[][2] = {
        [CATEGORY_OTHER] = {"Other", "grey"},
        [FIRST_CODE_CATEGORY + CODE_USER] = {"User", "yellow"},
        [FIRST_CODE_CATEGORY + CODE_KERNEL] = {"Kernel", "orange"},
        [FIRST_CODE_CATEGORY + CODE_JIT] = {"JIT", "green"},
    };
    json_begin_array(json, "categories");
    for (size_t i = 0; i < ARRAY_COUNT(categories); i++) {
        json_begin_object(json, NULL);
        json_string(json, "name", categories[i][0]);
        json_string(json, "color", categories[i][1]);
        json_begin_array(json, "subcategories");
        json_string(json, NULL, "Other");
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_meta(struct json *json, const struct stack_set *set, uint64_t interval)
{
    CLEANUP(buffer_release) struct buffer title = {0};
    export_title(&title, set);
    json_begin_object(json, "meta");
    json_unsigned(json, "version", GECKO_VERSION);
    json_unsigned(json, "preprocessedProfileVersion", PROCESSED_VERSION);
    json_string(json, "product", buffer_string(&title));
    json_string(json, "importedFrom", "perch");
    firefox_milliseconds(json, "interval", interval);
    json_unsigned(json, "startTime", 0);
    json_unsigned(json, "processType", 0);
    json_unsigned(json, "stackwalk", 1);
    json_bool(json, "symbolicated", true);
    json_bool(json, "usesOnlyOneStackType", true);
    json_bool(json, "doesNotUseFrameImplementation", true);
    json_bool(json, "sourceCodeIsNotOnSearchfox", true);
    json_begin_object(json, "sampleUnits");
    json_string(json, "time", "ms");
    json_string(json, "eventDelay", "ms");
    json_string(json, "threadCPUDelta", "\u00b5s");
    json_end_object(json);
    write_categories(json);
    write_empty_array(json, "markerSchema");
    json_end_object(json);
}

/* The first 16 bytes of the build ID, read as a little-endian GUID, and an age of 0. */
static void write_breakpad_id(struct json *json, const struct build_id *id)
{
    static const uint8_t order[] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    CLEANUP(buffer_release) struct buffer text = {0};
    for (size_t i = 0; i < sizeof order; i++)
        buffer_format(&text, "%02X", id->bytes[order[i]]);
    buffer_char(&text, '0');
    json_string(json, "breakpadId", buffer_string(&text));
}

static void write_libraries(struct json *json, const struct stack_set *set)
{
    json_begin_array(json, "libs");
    VECTOR_FOR_EACH (binary, &set->binaries) {
        struct build_id_text code_id = build_id_format(&binary->build_id);
        json_begin_object(json, NULL);
        json_string(json, "name", binary->name);
        json_string(json, "path", binary->path);
        json_string(json, "debugName", binary->name);
        json_string(json, "debugPath", binary->path);
        write_breakpad_id(json, &binary->build_id);
        json_string(json, "codeId", binary->build_id.size ? code_id.hex : NULL);
        json_string(json, "arch", NULL);
        json_end_object(json);
    }
    json_end_array(json);
}

/* Ids must be unique, so one that comes again is written as "ID.N". */
static void write_id(struct json *json, const char *key, int32_t id, size_t repetition)
{
    AUTO_FREE char *text =
        repetition ? text_format("%d.%zu", id, repetition) : text_format("%d", id);
    json_string(json, key, text);
}

static void write_identity(struct json *json, const struct stack_thread *thread,
                           const char *process_name, size_t repetition)
{
    json_string(json, "name", thread->comm);
    json_string(json, "processName", process_name);
    json_string(json, "processType", "default");
    json_bool(json, "isMainThread", thread->tid == thread->pid && thread->comm == process_name);
    write_id(json, "pid", thread->pid, thread->input);
    write_id(json, "tid", thread->tid, repetition);
    json_unsigned(json, "processStartupTime", 0);
    json_string(json, "processShutdownTime", NULL);
    json_unsigned(json, "registerTime", 0);
    json_string(json, "unregisterTime", NULL);
    write_empty_array(json, "pausedRanges");
}

DEFINE_HASH_MAP(use_map, uint64_t, size_t, hash_u64, EQUAL_SCALARS)

/* Returns how long a sample lasts on average. */
static uint64_t write_threads(struct export_stream *out, struct json *json,
                              const struct stack_set *set, uint32_t event)
{
    AUTO_FREE const char **process_names = stack_set_process_names(set);
    AUTO_VECTOR stack_spans running = {0};
    AUTO_VECTOR stack_spans waiting = {0};
    CLEANUP(use_map_release) struct use_map tids = {0};
    CLEANUP(firefox_tables_release) struct firefox_tables tables;
    firefox_tables_init(&tables, out, json, set);
    uint64_t time = 0;
    json_begin_array(json, "threads");
    VECTOR_FOR_EACH (thread, &set->threads) {
        stack_thread_running(set, thread, event, &running);
        stack_thread_waiting(set, thread, &waiting);
        if (!running.count && !waiting.count)
            continue;
        VECTOR_FOR_EACH (span, &running)
            time += span->end - span->start;
        json_begin_object(json, NULL);
        write_identity(json, thread, process_names[thread - set->threads.items],
                       use_map_insert(&tids, (uint32_t)thread->tid, NULL)->value++);
        firefox_tables_write(&tables, &running, &waiting,
                             set->events.items[event].counts_nanoseconds);
        json_end_object(json);
    }
    json_end_array(json);
    return MAX(time / MAX(set->events.items[event].total.count, 1U), 1U);
}

void firefox_write(struct export_stream *out, const struct stack_set *set, uint32_t event)
{
    struct json json = {&out->bytes};
    json_begin_object(&json, NULL);
    write_libraries(&json, set);
    uint64_t interval = write_threads(out, &json, set, event);
    write_meta(&json, set, interval);
    write_empty_array(&json, "pages");
    write_empty_array(&json, "counters");
    json_end_object(&json);
    buffer_char(&out->bytes, '\n');
}
