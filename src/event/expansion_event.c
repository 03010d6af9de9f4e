/* Making one event of an expansion: its encoding, terms, modifiers and name. */
#include "event/expansion_private.h"
#include "event/modifiers.h"
#include "event/terms.h"
#include "event/vendor.h"
#include "sample/generic_event.h"

bool expansion_has_events(const struct expansion *expansion)
{
    return expansion->selection->events.count > expansion->first;
}

struct selected_event *expansion_begin(struct expansion *expansion, const struct pmu *pmu)
{
    struct selected_event event = {
        .attr.type = pmu ? pmu->type : 0,
        .base_name = expansion->name,
        .origin = expansion->first,
        .pmu = pmu,
        .unit = "",
        .scale = 1,
    };
    return vector_push(&expansion->selection->events, event);
}

static bool is_clock(const struct event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

struct error *expansion_finish(struct expansion *expansion, struct selected_event *event,
                               struct term_list terms, const char *name)
{
    const struct pmu *pmu = event->pmu;
    TRY(terms_apply(expansion->catalog, pmu, terms, event));
    TRY(modifiers_apply(event, expansion->modifiers, expansion->phrase->group_modifiers));
    if (event->name)
        event->base_name = event->name;
    event->name = text_printable(expansion->arena, event->name ? event->name : name);
    if (pmu && !event->cpus.count)
        cpu_list_add_all(&event->cpus, &pmu->cpus);
    if (is_clock(&event->attr)) {
        event->unit = "msec";
        event->scale = 1e-6;
    }
    return NULL;
}

struct error *expansion_finish_as_typed(struct expansion *expansion, struct selected_event *event)
{
    return expansion_finish(expansion, event, expansion->phrase->terms, expansion->phrase->text);
}

bool expansion_is_mixed_core(const struct expansion *expansion, const struct pmu *pmu)
{
    return pmu && pmu->is_core && event_catalog_core_count(expansion->catalog) > 1;
}

struct error *expansion_finish_named(struct expansion *expansion, struct selected_event *event)
{
    if (!expansion_is_mixed_core(expansion, event->pmu))
        return expansion_finish_as_typed(expansion, event);
    struct term_list terms = expansion->phrase->terms;
    return expansion_finish(expansion, event, terms,
                            arena_format(expansion->arena, "%s/%s%s%s/%s", event->pmu->name,
                                         expansion->name, terms.count ? "," : "",
                                         terms.count ? expansion->phrase->terms_text : "",
                                         expansion->modifiers));
}

void expansion_set_generic(const struct expansion *expansion, struct selected_event *event,
                           const struct event_attr *generic)
{
    event->attr.type = generic->type;
    event->attr.config = generic->config;
    if (expansion_is_mixed_core(expansion, event->pmu))
        event->attr.config |= (uint64_t)event->pmu->type << GENERIC_EVENT_PMU_SHIFT;
}

struct error *expansion_encode_vendor_name(struct expansion *expansion, const char *name,
                                           struct event_attr *attr)
{
    TRY(vendor_events_open(&expansion->catalog->vendor));
    return vendor_events_encode(expansion->catalog->vendor, name, attr);
}
