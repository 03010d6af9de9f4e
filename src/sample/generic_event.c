#include "sample/generic_event.h"

#include <strings.h>

#define HARDWARE(config) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config
#define SOFTWARE(config) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config

const struct generic_event generic_events[] = {
    {HARDWARE(CPU_CYCLES), "cycles", "cpu-cycles", "Clock cycles, at the core's current frequency"},
    {HARDWARE(INSTRUCTIONS), "instructions", NULL, "Instructions retired"},
    {HARDWARE(CACHE_REFERENCES), "cache-references", NULL, "Accesses, usually to the last cache"},
    {HARDWARE(CACHE_MISSES), "cache-misses", NULL, "Misses, usually in the last cache"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "branches", "branch-instructions", "Branches retired"},
    {HARDWARE(BRANCH_MISSES), "branch-misses", NULL, "Branches mispredicted"},
    {HARDWARE(BUS_CYCLES), "bus-cycles", NULL, "Cycles of the bus clock"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend",
     "Cycles in which nothing was issued"},
    {HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend",
     "Cycles in which nothing was retired"},
    {HARDWARE(REF_CPU_CYCLES), "ref-cycles", NULL, "Clock cycles, at a fixed frequency"},
    {SOFTWARE(CPU_CLOCK), "cpu-clock", NULL, "Time, by a timer on each CPU"},
    {SOFTWARE(TASK_CLOCK), "task-clock", NULL, "Time for which a task runs"},
    {SOFTWARE(PAGE_FAULTS), "page-faults", "faults", "Page faults"},
    {SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs", "Switches between tasks"},
    {SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations", "Moves of a task to another CPU"},
    {SOFTWARE(PAGE_FAULTS_MIN), "minor-faults", NULL, "Page faults served from memory"},
    {SOFTWARE(PAGE_FAULTS_MAJ), "major-faults", NULL, "Page faults that waited for I/O"},
    {SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults", NULL, "Unaligned accesses that were fixed up"},
    {SOFTWARE(EMULATION_FAULTS), "emulation-faults", NULL, "Instructions that the kernel emulated"},
    {SOFTWARE(DUMMY), "dummy", NULL, "Nothing; it carries records about tasks and mappings"},
    {SOFTWARE(BPF_OUTPUT), "bpf-output", NULL, "Data that BPF programs write"},
    {SOFTWARE(CGROUP_SWITCHES), "cgroup-switches", NULL, "Switches to a task of another cgroup"},
    {0},
};

/* The usual spelling comes first; for operations it is followed by the usual plural. */
enum { MOST_SPELLINGS = 5 };
typedef const char *const spellings[MOST_SPELLINGS];

static spellings caches[] = {
    [PERF_COUNT_HW_CACHE_L1D] = {"L1-dcache", "l1-d", "l1d", "L1-data"},
    [PERF_COUNT_HW_CACHE_L1I] = {"L1-icache", "l1-i", "l1i", "L1-instruction"},
    [PERF_COUNT_HW_CACHE_LL] = {"LLC", "L2"},
    [PERF_COUNT_HW_CACHE_DTLB] = {"dTLB", "d-tlb", "Data-TLB"},
    [PERF_COUNT_HW_CACHE_ITLB] = {"iTLB", "i-tlb", "Instruction-TLB"},
    [PERF_COUNT_HW_CACHE_BPU] = {"branch", "branches", "bpu", "btb", "bpc"},
    [PERF_COUNT_HW_CACHE_NODE] = {"node"},
};
static spellings operations[] = {
    [PERF_COUNT_HW_CACHE_OP_READ] = {"load", "loads", "read"},
    [PERF_COUNT_HW_CACHE_OP_WRITE] = {"store", "stores", "write"},
    [PERF_COUNT_HW_CACHE_OP_PREFETCH] = {"prefetch", "prefetches", "speculative-read",
                                         "speculative-load"},
};
static spellings results[] = {
    [PERF_COUNT_HW_CACHE_RESULT_ACCESS] = {"refs", "reference", "ops", "access"},
    [PERF_COUNT_HW_CACHE_RESULT_MISS] = {"misses", "miss"},
};

/* Code is never stored to, and only its cache is prefetched into. */
static bool cache_allows(uint64_t cache, uint64_t operation)
{
    if (cache == PERF_COUNT_HW_CACHE_ITLB || cache == PERF_COUNT_HW_CACHE_BPU)
        return operation == PERF_COUNT_HW_CACHE_OP_READ;
    return cache != PERF_COUNT_HW_CACHE_L1I || operation != PERF_COUNT_HW_CACHE_OP_WRITE;
}

/* If `*text` starts with one of the words, steps over it and its dash and gives its row. */
static bool take_word(const char **text, spellings *table, size_t count, unsigned *row)
{
    for (unsigned i = 0; i < count; i++) {
        for (size_t j = 0; j < MOST_SPELLINGS && table[i][j]; j++) {
            size_t length = strlen(table[i][j]);
            if (strncasecmp(*text, table[i][j], length) != 0)
                continue;
            const char *after = *text + length;
            if (!after[0] || (after[0] == '-' && after[1])) {
                *text = after + (after[0] == '-');
                *row = i;
                return true;
            }
        }
    }
    return false;
}

static bool parse_cache_event(const char *name, struct event_attr *attr)
{
    unsigned cache, operation = PERF_COUNT_HW_CACHE_OP_READ;
    unsigned result = PERF_COUNT_HW_CACHE_RESULT_ACCESS;
    if (!take_word(&name, caches, ARRAY_COUNT(caches), &cache))
        return false;
    bool has_operation = take_word(&name, operations, ARRAY_COUNT(operations), &operation);
    take_word(&name, results, ARRAY_COUNT(results), &result);
    if (!has_operation)
        take_word(&name, operations, ARRAY_COUNT(operations), &operation);
    if (*name || !cache_allows(cache, operation))
        return false;
    attr->type = PERF_TYPE_HW_CACHE;
    attr->config = generic_cache_config(cache, operation, result);
    return true;
}

bool generic_event_parse(const char *name, struct event_attr *attr)
{
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (!strcasecmp(name, event->name) || (event->alias && !strcasecmp(name, event->alias))) {
            attr->type = event->type;
            attr->config = event->config;
            return true;
        }
    }
    return parse_cache_event(name, attr);
}

bool generic_event_is(const struct event_attr *attr, const char *name)
{
    struct event_attr named;
    return generic_event_parse(name, &named) && attr->type == named.type &&
           (uint32_t)attr->config == named.config;
}

static bool name_cache_event(uint64_t config, struct buffer *out)
{
    uint64_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16;
    if (cache >= ARRAY_COUNT(caches) || operation >= ARRAY_COUNT(operations) ||
        result >= ARRAY_COUNT(results) || !cache_allows(cache, operation))
        return false;
    if (result == PERF_COUNT_HW_CACHE_RESULT_MISS)
        buffer_format(out, "%s-%s-misses", caches[cache][0], operations[operation][0]);
    else
        buffer_format(out, "%s-%s", caches[cache][0], operations[operation][1]);
    return true;
}

bool generic_event_name(uint32_t type, uint64_t config, struct buffer *out)
{
    if (type == PERF_TYPE_HW_CACHE)
        return name_cache_event(config, out);
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (event->type == type && event->config == config) {
            buffer_text(out, event->name);
            return true;
        }
    }
    return false;
}
