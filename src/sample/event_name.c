#include "sample/event_name.h"

#include <inttypes.h>
#include <linux/hw_breakpoint.h>

#include "sample/generic_event.h"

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
    switch (attr->type) {
    case PERF_TYPE_HARDWARE:
    case PERF_TYPE_SOFTWARE:
    case PERF_TYPE_HW_CACHE:
        /* The upper half of a generic event's config chooses among core types. */
        if (!generic_event_name(attr->type, (uint32_t)attr->config, name))
            buffer_text(name, attr->type == PERF_TYPE_HARDWARE   ? "unknown-hardware"
                              : attr->type == PERF_TYPE_SOFTWARE ? "unknown-software"
                                                                 : "invalid-cache");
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
