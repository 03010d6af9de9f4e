#include "output/event_text.h"

#include "base/text.h"
#include "tracepoint/tracepoint.h"

static const char *find_pmu_name(const struct recording *recording, uint32_t type)
{
    struct cursor pmus = recording_feature(recording, FEATURE_PMU_MAPPINGS);
    for (uint32_t count = cursor_u32(&pmus); count && !pmus.failed; count--) {
        uint32_t listed_type = cursor_u32(&pmus);
        const char *name = feature_read_text(&pmus);
        if (listed_type == type && !pmus.failed)
            return name;
    }
    return NULL;
}

void event_attr_text(struct buffer *out, const struct recording *recording,
                     const struct event *event, enum attr_layout layout)
{
    CLEANUP(arena_release) struct arena arena = {0};
    const struct event_attr *attr = &event->attr;
    bool is_generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    const char *pmu = find_pmu_name(recording, is_generic ? attr->config >> 32 : attr->type);
    struct attr_names names = {
        .pmu = pmu ? text_printable(&arena, pmu) : NULL,
        .config = attr->type == PERF_TYPE_TRACEPOINT ? event->name : NULL,
    };
    attr_text(out, attr, &names, layout);
}

size_t event_group_text(struct buffer *out, const event_list *events, size_t index)
{
    const struct event *leader = events->items[index];
    size_t count = 1;
    buffer_format(out, "%s{%s", leader->group_name ? leader->group_name : "", leader->name);
    for (; index + count < events->count && events->items[index + count]->leader == leader; count++)
        buffer_format(out, ",%s", events->items[index + count]->name);
    buffer_char(out, '}');
    return count;
}

static void put_trace_fields(struct buffer *out, const struct tracepoints *tracepoints,
                             const struct event *event, const char *separator)
{
    if (event->attr.type != PERF_TYPE_TRACEPOINT) {
        buffer_format(out, "%s (not a tracepoint)", separator);
        return;
    }
    const struct tracepoint *tracepoint =
        tracepoints ? tracepoints_find(tracepoints, event->attr.config) : NULL;
    size_t count = tracepoint ? tracepoint_field_count(tracepoint) : 0;
    buffer_format(out, "%s %s", separator, count ? "trace_fields: " : "(no trace field)");
    for (size_t i = 0; i < count; i++)
        buffer_format(out, "%s%s", i ? "," : "", tracepoint_field_name(tracepoint, i));
}

static void put_event(struct buffer *out, const struct recording *recording,
                      const struct event *event, const struct event_list_options *options)
{
    buffer_text(out, event->name);
    if (options->shows_attr) {
        buffer_text(out, ": ");
        event_attr_text(out, recording, event, ATTR_LAYOUT_COLONS);
    } else if (options->shows_period) {
        buffer_text(out, event->attr.freq ? ": sample_freq=" : ": sample_period=");
        buffer_unsigned(out, event->attr.sample_period, 0);
    }
}

struct error *event_list_text(struct buffer *out, const struct recording *recording,
                              const struct event_list_options *options)
{
    CLEANUP(tracepoints_freep) struct tracepoints *tracepoints = NULL;
    struct span tracing_data = recording->features[FEATURE_TRACING_DATA];
    if (options->shows_trace_fields && tracing_data.size)
        TRY(error_prefix(tracepoints_open(tracing_data, &tracepoints), "%s", recording->name));
    for (size_t i = 0; i < recording->events.count; i++) {
        const struct event *event = recording->events.items[i];
        if (options->shows_groups && event->group_size > 1)
            i += event_group_text(out, &recording->events, i) - 1;
        else
            put_event(out, recording, event, options);
        if (options->shows_trace_fields && !options->shows_groups)
            put_trace_fields(out, tracepoints, event,
                             options->shows_attr || options->shows_period ? "," : ":");
        buffer_char(out, '\n');
    }
    return NULL;
}
