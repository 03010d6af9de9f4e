#include "capture/stat/saving.h"

#include "capture/host_features.h"
#include "perfdata/stat_records.h"

/* IDs only tie records to events, so one for each counter is enough. */
static uint64_t id_of(const struct stat_counts *counts, const struct stat_counter *counter)
{
    return (uint64_t)(counter - counts->counters.items) + 1;
}

static struct error *write_events(struct stat_saving *saving, const struct stat_counts *counts)
{
    CLEANUP(arena_release) struct arena arena = {0};
    AUTO_VECTOR event_list events = {0};
    VECTOR_FOR_EACH (counter, &counts->counters) {
        uint64_t id = id_of(counts, counter);
        if (!counter->is_supported && counter->is_optional)
            continue;
        struct event *event = ARENA_NEW(&arena, struct event);
        *event =
            (struct event){counter->attr, counter->name, (uint32_t)events.count, .leader = event};
        event->ids.items = arena_copy(&arena, &id, sizeof id);
        event->ids.count = counter->is_supported;
        vector_push(&events, event);
    }
    return writer_start(saving->writer, &events);
}

static size_t begin_update(struct encoder encoder, enum event_update_kind kind, uint64_t id)
{
    size_t start = encode_record_begin(encoder, RECORD_EVENT_UPDATE, 0);
    encode_u64(encoder, kind);
    encode_u64(encoder, id);
    return start;
}

static void encode_units(struct encoder encoder, const struct stat_counts *counts)
{
    VECTOR_FOR_EACH (counter, &counts->counters) {
        if (!counter->is_supported || (!*counter->unit && counter->scale == 1))
            continue;
        size_t start = begin_update(encoder, EVENT_UPDATE_UNIT, id_of(counts, counter));
        encode_padded_text(encoder, counter->unit, sizeof(uint64_t));
        encode_record_end(encoder, start);
        start = begin_update(encoder, EVENT_UPDATE_SCALE, id_of(counts, counter));
        encode_u64(encoder, load_u64(&counter->scale, false));
        encode_record_end(encoder, start);
    }
}

static bool encode_threads(struct encoder encoder, const stat_thread_list *threads)
{
    size_t start = encode_record_begin(encoder, RECORD_THREAD_MAP, 0);
    encode_u64(encoder, threads->count);
    VECTOR_FOR_EACH (thread, threads) {
        encode_u64(encoder, (uint64_t)thread->tid);
        buffer_append(encoder.out, thread->comm, STAT_COMM_SIZE);
    }
    return encode_record_end(encoder, start);
}

static bool encode_cpus(struct encoder encoder, const cpu_list *cpus)
{
    size_t start = encode_record_begin(encoder, RECORD_CPU_MAP, 0);
    encode_u16(encoder, CPU_MAP_LIST);
    encode_u16(encoder, (uint16_t)MAX(cpus->count, 1));
    VECTOR_FOR_EACH (cpu, cpus)
        encode_u16(encoder, (uint16_t)*cpu);
    if (!cpus->count)
        encode_u16(encoder, CPU_MAP_ANY);
    return encode_record_end(encoder, start);
}

static void encode_config(struct encoder encoder, const struct stat_config *config)
{
    const uint64_t values[STAT_CONFIG_TAG_COUNT] = {
        [STAT_CONFIG_AGGREGATION] = config->aggregation,
        [STAT_CONFIG_INTERVAL] = config->interval_ms,
        [STAT_CONFIG_SCALE] = config->scales,
        [STAT_CONFIG_CACHE_LEVEL] = config->cache_level ?: STAT_CONFIG_LAST_CACHE,
    };
    size_t start = encode_record_begin(encoder, RECORD_STAT_CONFIG, 0);
    encode_u64(encoder, STAT_CONFIG_TAG_COUNT);
    for (uint64_t tag = 0; tag < STAT_CONFIG_TAG_COUNT; tag++)
        encode_words(encoder, (uint64_t[]){tag, values[tag]}, 2);
    encode_record_end(encoder, start);
}

struct error *stat_saving_start(struct stat_saving *saving, const char *path,
                                const struct stat_counts *counts)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    struct encoder encoder = {&out};
    encode_units(encoder, counts);
    if (!encode_threads(encoder, &counts->threads) || !encode_cpus(encoder, &counts->cpus))
        return error_new("%s: %zu threads are more than a recording can list; watch fewer", path,
                         counts->threads.count);
    encode_config(encoder, &saving->config);

    struct destination *destination = &saving->destination;
    TRY(destination_open(destination, path, false));
    saving->writer = writer_new(
        (struct writer_options){destination->file.fd, path, destination->is_pipe_format});
    host_features_add(saving->writer, saving->kernel, &saving->selection->catalog,
                      saving->command_line);
    TRY(host_features_add_tracepoints(saving->writer, saving->selection));
    writer_feature(saving->writer, FEATURE_STAT);
    TRY(write_events(saving, counts));
    return writer_append(saving->writer, out.data, out.size);
}

struct error *stat_saving_add(struct stat_saving *saving, const struct stat_counts *counts,
                              bool is_final)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    struct encoder encoder = {&out};
    VECTOR_FOR_EACH (counter, &counts->counters) {
        VECTOR_FOR_EACH (site, &counter->sites) {
            size_t start = encode_record_begin(encoder, RECORD_STAT, 0);
            encode_u64(encoder, id_of(counts, counter));
            encode_u32(encoder, (uint32_t)site->cpu);
            encode_u32(encoder, site->thread);
            encode_u64(encoder, site->total.value);
            encode_u64(encoder, site->total.enabled);
            encode_u64(encoder, site->total.running);
            encode_record_end(encoder, start);
        }
    }
    size_t start = encode_record_begin(encoder, RECORD_STAT_ROUND, 0);
    encode_u64(encoder, is_final);
    encode_u64(encoder, counts->elapsed_ns);
    encode_record_end(encoder, start);
    TRY(writer_append(saving->writer, out.data, out.size));
    return destination_publish(&saving->destination);
}

struct error *stat_saving_finish(struct stat_saving *saving)
{
    return writer_finish(saving->writer);
}

void stat_saving_release(struct stat_saving *saving)
{
    writer_freep(&saving->writer);
    destination_release(&saving->destination);
}
