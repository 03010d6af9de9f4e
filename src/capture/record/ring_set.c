#include "capture/record/ring_set.h"

#include <errno.h>
#include <unistd.h>

#include "base/hash_map.h"
#include "base/log.h"
#include "base/number.h"
#include "base/quantity.h"
#include "capture/record/coresight.h"
#include "linux/procfs.h"

enum {
    USUAL_RING_SIZE = 512 << 10, /* what the kernel's default limit allows each CPU */
    SECONDS_IN_RING = 2,         /* a busy disk can hold a write up for about a second */
    MOST_DEFAULT_RING_SIZE = 16 << 20,
    LEAST_DEFAULT_RING_SIZE = 64 << 10,
    DEFAULT_AUX_SIZE = 4 << 20,
    DEFAULT_TOTAL_SIZE = 256 << 20,
    MOST_RING_SIZE = 1 << 30,
};

DEFINE_HASH_MAP(slot_map, uint64_t, size_t, hash_u64, EQUAL_SCALARS)

static size_t power_of_two_from(size_t least)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    while (size < least)
        size *= 2;
    return size;
}

static struct error *parse_size(const char *text, size_t *size)
{
    uint64_t bytes;
    if (!*text)
        return NULL;
    if (number_parse(text, &bytes))
        bytes = MIN(bytes, MOST_RING_SIZE) * (uint64_t)sysconf(_SC_PAGESIZE);
    else if (!quantity_parse_bytes(text, &bytes))
        bytes = 0;
    if (!bytes || bytes > MOST_RING_SIZE)
        return error_new("'%s' is not a number of pages or a size such as 8M, up to 1G", text);
    *size = power_of_two_from((size_t)bytes);
    return NULL;
}

struct error *ring_sizes_parse(const char *text, struct ring_sizes *sizes)
{
    size_t length = strcspn(text, ",");
    AUTO_FREE char *first = text_copy_part(text, length);
    TRY(parse_size(first, &sizes->records));
    return text[length] ? parse_size(text + length + 1, &sizes->aux) : NULL;
}

uint32_t ring_index_of(const struct target *target, const struct event_descriptor *descriptor)
{
    const cpu_list *cpus = &target->online_cpus;
    if (descriptor->cpu < 0)
        return (uint32_t)descriptor->thread;
    return (uint32_t)PARTITION_POINT(at, cpus->count, cpus->items[at] < descriptor->cpu);
}

static void assign_slots(struct ring_set *set, const struct open_events *events)
{
    CLEANUP(slot_map_release) struct slot_map known = {0};
    const struct target *target = events->target;
    VECTOR_FOR_EACH (event, &events->events) {
        bool overwrites = event->selected->attr.write_backward;
        VECTOR_FOR_EACH (descriptor, &event->descriptors) {
            uint32_t index = ring_index_of(target, descriptor);
            bool added;
            size_t *at = &slot_map_insert(&known, 2ULL * index + overwrites, &added)->value;
            if (added) {
                *at = set->slots.count;
                vector_push(&set->slots,
                            (struct ring_slot){.index = index,
                                               .cpu = descriptor->cpu,
                                               .tid = target->threads.items[descriptor->thread].tid,
                                               .overwrites = overwrites,
                                               .trace_fd = -1});
            }
            struct ring_slot *slot = &set->slots.items[*at];
            vector_push(&slot->fds, descriptor->fd);
            if (event_is_coresight(event->selected) && slot->trace_fd < 0)
                slot->trace_fd = descriptor->fd;
        }
    }
}

/* A rough guess of what a busy CPU gives. */
static uint64_t bytes_each_second(const struct event_attr *attr)
{
    enum { PLAIN_BYTES = 56, CHAIN_BYTES = 160, BRANCH_BYTES = 800, UNKNOWN_RATE = 20000 };
    uint64_t size = PLAIN_BYTES + (uint64_t)attr->sample_stack_user +
                    (attr->sample_type & PERF_SAMPLE_CALLCHAIN ? CHAIN_BYTES : 0) +
                    (attr->sample_type & PERF_SAMPLE_BRANCH_STACK ? BRANCH_BYTES : 0);
    return size * (attr->freq ? attr->sample_period : UNKNOWN_RATE);
}

static struct ring_sizes default_sizes(const struct ring_set *set, const struct open_events *events)
{
    uint64_t wanted = 0;
    VECTOR_FOR_EACH (event, &events->events)
        wanted += bytes_each_second(&event->selected->attr) * SECONDS_IN_RING;
    size_t size = power_of_two_from(MAX(MIN(wanted, MOST_DEFAULT_RING_SIZE), USUAL_RING_SIZE));
    while (size > USUAL_RING_SIZE && size * set->slots.count > DEFAULT_TOTAL_SIZE)
        size /= 2;
    return (struct ring_sizes){size, DEFAULT_AUX_SIZE};
}

/* The trace's own descriptor maps the ring, because its PMU provides the AUX area. */
static int owner_of(const struct ring_slot *slot)
{
    return slot->trace_fd >= 0 ? slot->trace_fd : slot->fds.items[0];
}

static int map_all(struct ring_set *set, const struct kernel *kernel, struct ring_sizes sizes,
                   bool is_snapshot)
{
    int code = 0;
    for (size_t i = 0; !code && i < set->slots.count; i++) {
        struct ring_slot *slot = &set->slots.items[i];
        code = ring_map(&slot->ring, kernel, owner_of(slot), sizes.records, slot->overwrites);
        if (!code && slot->trace_fd >= 0)
            code = ring_map_aux(&slot->ring, sizes.aux, is_snapshot);
    }
    for (size_t i = 0; code && i < set->slots.count; i++)
        ring_unmap(&set->slots.items[i].ring);
    return code;
}

static struct error *explain(const struct ring_set *set, const struct kernel *kernel,
                             struct ring_sizes sizes, int code)
{
    bool has_trace = false;
    VECTOR_FOR_EACH (slot, &set->slots)
        has_trace |= slot->trace_fd >= 0;
    size_t kilobytes = (sizes.records + (has_trace ? sizes.aux : 0)) >> 10;
    if (code == EPERM)
        return error_new("%zu buffers of %zu KB are more locked memory than is left under "
                         "kernel.perf_event_mlock_kb (%ld for each CPU) and ulimit -l; raise "
                         "either, or use a smaller -m",
                         set->slots.count, kilobytes,
                         procfs_setting(kernel->procfs, "perf_event_mlock_kb", 0));
    return error_system(code, "cannot map %zu buffers of %zu KB; try a smaller -m%s",
                        set->slots.count, kilobytes, has_trace ? " or another sink" : "");
}

/* Halves the larger of the sizes that the user left open. */
static bool shrink(struct ring_sizes *sizes, struct ring_sizes given)
{
    size_t records = given.records ? 0 : sizes->records, aux = given.aux ? 0 : sizes->aux;
    if (MAX(records, aux) <= LEAST_DEFAULT_RING_SIZE)
        return false;
    *(records > aux ? &sizes->records : &sizes->aux) /= 2;
    return true;
}

struct error *ring_set_map(struct ring_set *set, const struct open_events *events,
                           struct ring_sizes sizes, bool is_snapshot)
{
    assign_slots(set, events);
    if (!set->slots.count)
        return error_new("none of the events can count on the CPUs to be watched; change -C");
    struct ring_sizes tried = default_sizes(set, events);
    tried = (struct ring_sizes){sizes.records ?: tried.records, sizes.aux ?: tried.aux};
    for (int code; (code = map_all(set, events->kernel, tried, is_snapshot));)
        if ((code != EPERM && code != ENOMEM) || !shrink(&tried, sizes))
            return explain(set, events->kernel, tried, code);
    log_verbose("%zu buffers of %zu KB", set->slots.count, tried.records >> 10);

    VECTOR_FOR_EACH (slot, &set->slots) {
        VECTOR_FOR_EACH (fd, &slot->fds) {
            int result = *fd == owner_of(slot)
                             ? 0
                             : kernel_control(events->kernel, *fd, PERF_EVENT_IOC_SET_OUTPUT,
                                              (uintptr_t)owner_of(slot));
            if (result < 0)
                return error_system(-result, "these events cannot share a buffer");
        }
    }
    return NULL;
}

void ring_set_release(struct ring_set *set)
{
    VECTOR_FOR_EACH (slot, &set->slots) {
        ring_unmap(&slot->ring);
        vector_release(&slot->fds);
    }
    vector_release(&set->slots);
}
