#include "perfdata/stat_records.h"

#include "perfdata/records.h"

bool record_parse_thread_map(const struct record *record, stat_thread_list *threads)
{
    struct cursor body = record_body(record);
    threads->count = 0;
    for (uint64_t left = cursor_u64(&body); left && !body.failed; left--) {
        struct stat_thread thread = {.tid = (int32_t)cursor_u64(&body)};
        struct span comm = cursor_take(&body, STAT_COMM_SIZE);
        if (!body.failed) {
            memcpy(thread.comm, comm.data, comm.size);
            vector_push(threads, thread);
        }
    }
    return !body.failed;
}

static void read_cpu_mask(struct cursor *body, cpu_list *cpus)
{
    unsigned count = cursor_u16(body), word_bits = cursor_u16(body) == sizeof(uint32_t) ? 32 : 64;
    if (word_bits == 64)
        cursor_skip(body, sizeof(uint32_t));
    if (count * word_bits > CPU_LIMIT)
        cursor_fail(body);
    for (unsigned i = 0; i < count && !body->failed; i++) {
        uint64_t word = word_bits == 64 ? cursor_u64(body) : cursor_u32(body);
        for (; word; word &= word - 1)
            cpu_list_add(cpus, (int)(i * word_bits) + __builtin_ctzll(word));
    }
}

bool cpu_map_read(struct cursor *body, cpu_list *cpus)
{
    cpus->count = 0;
    switch (cursor_u16(body)) {
    case CPU_MAP_LIST:
        for (unsigned left = cursor_u16(body); left && !body->failed; left--) {
            uint16_t cpu = cursor_u16(body);
            if (cpu != CPU_MAP_ANY)
                cpu_list_add(cpus, cpu);
        }
        break;
    case CPU_MAP_MASK:
        read_cpu_mask(body, cpus);
        break;
    case CPU_MAP_RANGE: {
        cursor_skip(body, 2); /* whether "any CPU" is included too, and padding */
        int first = cursor_u16(body), last = cursor_u16(body);
        for (int cpu = first; cpu <= last && cpu != CPU_MAP_ANY; cpu++)
            cpu_list_add(cpus, cpu);
        break;
    }
    default:
        cursor_fail(body);
    }
    return !body->failed;
}

/* Versions of perf that know no cache level also lack two kinds of aggregation. */
static enum stat_aggregation read_aggregation(uint64_t number, bool knows_caches)
{
    if (!knows_caches && number >= STAT_BY_CLUSTER)
        number += STAT_BY_CORE - STAT_BY_CLUSTER;
    return number <= STAT_BY_THREAD || number == STAT_BY_NODE ? number : STAT_GLOBAL;
}

bool record_parse_stat_config(const struct record *record, struct stat_config *config)
{
    struct cursor body = record_body(record);
    uint64_t values[STAT_CONFIG_TAG_COUNT] = {STAT_GLOBAL, 0, true, 0};
    bool knows_caches = false;
    for (uint64_t left = cursor_u64(&body); left && !body.failed; left--) {
        uint64_t tag = cursor_u64(&body), value = cursor_u64(&body);
        if (tag < STAT_CONFIG_TAG_COUNT)
            values[tag] = value;
        knows_caches |= tag == STAT_CONFIG_CACHE_LEVEL;
    }
    uint64_t level = values[STAT_CONFIG_CACHE_LEVEL];
    *config = (struct stat_config){
        .aggregation = read_aggregation(values[STAT_CONFIG_AGGREGATION], knows_caches),
        .cache_level = level < STAT_CONFIG_LAST_CACHE ? (unsigned)level : 0,
        .interval_ms = (unsigned)values[STAT_CONFIG_INTERVAL],
        .scales = values[STAT_CONFIG_SCALE],
    };
    return !body.failed;
}

bool record_parse_stat(const struct record *record, struct stat_record *stat)
{
    struct cursor body = record_body(record);
    stat->id = cursor_u64(&body);
    stat->cpu = (int32_t)cursor_u32(&body);
    stat->thread_index = cursor_u32(&body);
    stat->total.value = cursor_u64(&body);
    stat->total.enabled = cursor_u64(&body);
    stat->total.running = cursor_u64(&body);
    return !body.failed;
}

bool record_parse_stat_round(const struct record *record, struct stat_round_record *round)
{
    struct cursor body = record_body(record);
    round->is_final = cursor_u64(&body) != 0;
    round->elapsed_ns = cursor_u64(&body);
    return !body.failed;
}
