#include "sample/event_name.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

static const char *const hardware_names[] = {
    "cycles",
    "instructions",
    "cache-references",
    "cache-misses",
    "branches",
    "branch-misses",
    "bus-cycles",
    "stalled-cycles-frontend",
    "stalled-cycles-backend",
    "ref-cycles",
};

static const char *const software_names[] = {
    "cpu-clock",        "task-clock",   "page-faults",  "context-switches",
    "cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
    "emulation-faults", "dummy",        "bpf-output",   "cgroup-switches",
};

static void add_cache_name(struct buffer *name, uint64_t config)
{
    static const char *const caches[] = {"L1-dcache", "L1-icache", "LLC", "dTLB",
                                         "iTLB",      "branch",    "node"};
    static const char *const operations[][2] = {
        {"loads", "load-misses"}, {"stores", "store-misses"}, {"prefetches", "prefetch-misses"}};
    uint8_t cache = config & 0xff, operation = config >> 8 & 0xff, result = config >> 16 & 0xff;
    if (cache < ARRAY_COUNT(caches) && operation < ARRAY_COUNT(operations) && result < 2)
        buffer_format(name, "%s-%s", caches[cache], operations[operation][result]);
    else
        buffer_text(name, "invalid-cache");
}

static void add_modifiers(struct buffer *name, const struct event_attr *attr)
{
    bool limits_level = attr->exclude_kernel || attr->exclude_user || attr->exclude_hv;
    bool limits_guest = attr->exclude_host || attr->exclude_guest;
    size_t colon = name->size;
    buffer_char(name, ':');
    buffer_repeat(name, 'k', limits_level && !attr->exclude_kernel);
    buffer_repeat(name, 'u', limits_level && !attr->exclude_user);
    buffer_repeat(name, 'h', limits_level && !attr->exclude_hv);
    buffer_repeat(name, 'p', attr->precise_ip);
    buffer_repeat(name, 'H', limits_guest && !attr->exclude_host);
    buffer_repeat(name, 'G', limits_guest && !attr->exclude_guest);
    if (name->size == colon + 1)
        name->size = colon;
}

void event_name_from_attr(struct buffer *name, const struct event_attr *attr)
{
    /* The upper half of a generic hardware event's config chooses among core types. */
    uint32_t generic = (uint32_t)attr->config;
    switch (attr->type) {
    case PERF_TYPE_HARDWARE:
        buffer_text(name, generic < ARRAY_COUNT(hardware_names) ? hardware_names[generic]
                                                                : "unknown-hardware");
        break;
    case PERF_TYPE_SOFTWARE:
        buffer_text(name, generic < ARRAY_COUNT(software_names) ? software_names[generic]
                                                                : "unknown-software");
        break;
    case PERF_TYPE_HW_CACHE:
        add_cache_name(name, generic);
        break;
    case PERF_TYPE_RAW:
        buffer_format(name, "raw 0x%" PRIx64, attr->config);
        break;
    case PERF_TYPE_BREAKPOINT:
        buffer_format(name, "mem:0x%" PRIx64 ":", attr->config1);
        buffer_repeat(name, 'r', (attr->bp_type & HW_BREAKPOINT_R) != 0);
        buffer_repeat(name, 'w', (attr->bp_type & HW_BREAKPOINT_W) != 0);
        buffer_repeat(name, 'x', (attr->bp_type & HW_BREAKPOINT_X) != 0);
        break;
    case PERF_TYPE_TRACEPOINT:
        buffer_text(name, "unknown tracepoint");
        return;
    default:
        buffer_format(name, "unknown event PMU=%u config=0x%" PRIx64, attr->type, attr->config);
        return;
    }
    add_modifiers(name, attr);
}
