#include "pipeline/stat_replay.h"

#include "base/number.h"
#include "base/text.h"
#include "perfdata/recording.h"
#include "perfdata/records.h"

/* The most events, times CPUs or threads, that a table may have to hold. */
enum { MOST_CELLS = 1 << 22 };

/* perf lists the quantities that it measures itself as events of this type, without readings. */
#define PERF_TOOL_TYPE UINT32_C(0xfffffffe)

struct site_key {
    uint32_t counter, cpu, thread_index;
};
DEFINE_HASH_MAP(site_map, struct site_key, size_t, HASH_STRUCT, EQUAL_STRUCTS)

struct reader {
    const struct recording *recording;
    struct stat_replay *replay;
    stat_round_handler *handle;
    void *context;
    struct site_map sites;
    size_t round_count;
    struct error *error;
};

static struct error *start(void *context, const event_list *events, struct sink_needs *needs)
{
    struct reader *reader = context;
    VECTOR_FOR_EACH (at, events) {
        const struct event *event = *at;
        vector_push(&reader->replay->counts.counters,
                    (struct stat_counter){
                        .attr = event->attr,
                        .name = event->name,
                        .base_name = event->name,
                        .unit = "",
                        .scale = 1,
                        .origin = event->index,
                        .is_supported = event->ids.count > 0,
                        .is_optional = event->attr.type == PERF_TOOL_TYPE,
                    });
    }
    return NULL;
}

static struct stat_counter *find_counter(const struct reader *reader, uint64_t id)
{
    const struct event_id_map_entry *entry = event_id_map_find(&reader->recording->ids, id);
    struct stat_counts *counts = &reader->replay->counts;
    return entry && entry->value.event->index < counts->counters.count
               ? &counts->counters.items[entry->value.event->index]
               : NULL;
}

static bool read_update(struct reader *reader, struct cursor body)
{
    struct arena *arena = &reader->replay->counts.arena;
    uint64_t kind = cursor_u64(&body);
    struct stat_counter *counter = find_counter(reader, cursor_u64(&body));
    if (counter && kind == EVENT_UPDATE_UNIT) {
        counter->unit = text_printable(arena, arena_format(arena, "%.32s", cursor_text(&body)));
    } else if (counter && kind == EVENT_UPDATE_SCALE) {
        uint64_t bits = cursor_u64(&body);
        memcpy(&counter->scale, &bits, sizeof bits);
    }
    return !body.failed;
}

static bool find_cpu(const cpu_list *cpus, int *cpu)
{
    if (!cpus->count)
        *cpu = -1;
    else if (!cpu_list_contains(cpus, *cpu) && (size_t)*cpu < cpus->count)
        *cpu = cpus->items[*cpu];
    return *cpu == -1 || cpu_list_contains(cpus, *cpu);
}

static bool read_stat(struct reader *reader, const struct record *record)
{
    const struct stat_counts *counts = &reader->replay->counts;
    struct stat_record stat;
    if (!record_parse_stat(record, &stat))
        return false;
    /* perf writes empty readings, without an ID, for events that it could not open. */
    struct stat_counter *counter = find_counter(reader, stat.id);
    if (!counter)
        return true;
    if (stat.thread_index >= counts->threads.count || !find_cpu(&counts->cpus, &stat.cpu))
        return false;
    bool is_new;
    struct site_key key = {(uint32_t)counter->origin, (uint32_t)stat.cpu, stat.thread_index};
    struct site_map_entry *entry = site_map_insert(&reader->sites, key, &is_new);
    if (is_new) {
        entry->value = counter->sites.count;
        vector_push(&counter->sites, (struct stat_site){stat.cpu, stat.thread_index});
    }
    counter->sites.items[entry->value].total = stat.total;
    return true;
}

static bool read_round(struct reader *reader, const struct record *record)
{
    struct stat_counts *counts = &reader->replay->counts;
    struct stat_round_record round;
    if (!record_parse_stat_round(record, &round))
        return false;
    counts->elapsed_ns = round.elapsed_ns;
    reader->round_count++;
    size_t places = MAX(counts->cpus.count, counts->threads.count);
    if ((uint64_t)counts->counters.count * places > MOST_CELLS)
        reader->error = error_new("%s: has more than %d counters, which is perch's limit",
                                  reader->recording->name, MOST_CELLS);
    else
        reader->error = reader->handle(reader->context, reader->replay, round.is_final);
    stat_counts_begin_interval(counts);
    return true;
}

static bool read_record(struct reader *reader, const struct record *record)
{
    struct stat_replay *replay = reader->replay;
    struct cursor body = record_body(record);
    switch (record->type) {
    case RECORD_EVENT_UPDATE:
        return read_update(reader, body);
    case RECORD_THREAD_MAP: /* sites point into the maps, so those must come first */
        return !reader->sites.count && record_parse_thread_map(record, &replay->counts.threads);
    case RECORD_CPU_MAP:
        return !reader->sites.count && cpu_map_read(&body, &replay->counts.cpus);
    case RECORD_STAT_CONFIG:
        return record_parse_stat_config(record, &replay->config);
    case RECORD_STAT:
        return read_stat(reader, record);
    case RECORD_STAT_ROUND:
        return read_round(reader, record);
    default:
        return true;
    }
}

static void take_record(void *context, struct sink_worker *worker, const struct record *record,
                        const struct task *task)
{
    struct reader *reader = context;
    if (!reader->error && !read_record(reader, record))
        reader->error = error_new("%s: is damaged at byte %llu; record it again",
                                  reader->recording->name, (unsigned long long)record->position);
}

static struct error *stop_on_error(void *context)
{
    struct reader *reader = context;
    return TAKE(reader->error);
}

static void reader_release(struct reader *reader)
{
    site_map_release(&reader->sites);
    error_freep(&reader->error);
}

struct error *stat_replay_run(struct session *session, struct stat_replay *replay,
                              stat_round_handler *handle, void *context)
{
    CLEANUP(reader_release) struct reader reader = {session->recording, replay, handle, context};
    replay->config = (struct stat_config){STAT_GLOBAL, .scales = true};
    struct sink sink = {
        .context = &reader,
        .needs = {.order = true, .one_worker = true, .file_order = true},
        .start = start,
        .record = take_record,
        .pause = stop_on_error,
    };
    TRY(session_run(session, &sink));
    TRY(stop_on_error(&reader));
    if (!reader.round_count)
        return error_new("%s: has no counts; make them with `perch stat record`, or read samples "
                         "with `perch report`",
                         session->recording->name);
    return NULL;
}
