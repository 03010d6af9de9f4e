#include "output/event_text.h"

#include "base/text.h"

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
