#include "event/listing.h"

#include <inttypes.h>

#include "event/expansion.h"
#include "event/ratio.h"
#include "event/vendor.h"
#include "linux/sysfs.h"
#include "sample/generic_event.h"

struct collector {
    struct event_catalog *catalog;
    struct arena *arena;
    const struct listing_options *options;
    listed_event_list *events;
    enum listed_kind kind;
};

static void add(const struct collector *collector, struct listed_event event)
{
    event.kind = collector->kind;
    vector_push(collector->events, event);
}

/* Lists a hardware or cache event once for each core PMU that counts it. */
static void add_if_counted(const struct collector *collector, uint32_t type, uint64_t config,
                           struct listed_event event)
{
    struct pmu_range pmus = event_catalog_pmus(collector->catalog);
    bool is_mixed = event_catalog_core_count(collector->catalog) > 1;
    VECTOR_FOR_EACH (pmu, &pmus) {
        uint64_t chosen = is_mixed ? (uint64_t)pmu->type << GENERIC_EVENT_PMU_SHIFT : 0;
        struct event_attr attr = {.type = type, .config = config | chosen};
        event.pmu = pmu->name;
        if (pmu->is_core && collector->options->probe(collector->options->probe_context, &attr))
            add(collector, event);
    }
}

static struct error *collect_hardware(const struct collector *collector)
{
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (event->type == PERF_TYPE_HARDWARE)
            add_if_counted(collector, event->type, event->config,
                           (struct listed_event){.name = event->name,
                                                 .alias = event->alias,
                                                 .description = event->description});
    }
    return NULL;
}

static struct error *collect_cache(const struct collector *collector)
{
    enum { RESULTS = PERF_COUNT_HW_CACHE_RESULT_MAX, OPERATIONS = PERF_COUNT_HW_CACHE_OP_MAX };
    for (unsigned i = 0; i < PERF_COUNT_HW_CACHE_MAX * OPERATIONS * RESULTS; i++) {
        uint64_t config =
            generic_cache_config(i / RESULTS / OPERATIONS, i / RESULTS % OPERATIONS, i % RESULTS);
        CLEANUP(buffer_release) struct buffer name = {0};
        if (generic_event_name(PERF_TYPE_HW_CACHE, config, &name))
            add_if_counted(
                collector, PERF_TYPE_HW_CACHE, config,
                (struct listed_event){.name = arena_text(collector->arena, name.data, name.size)});
    }
    return NULL;
}

static struct error *collect_software(const struct collector *collector)
{
    for (const struct generic_event *event = generic_events; event->name; event++) {
        if (event->type == PERF_TYPE_SOFTWARE)
            add(collector, (struct listed_event){
                               .name = event->name,
                               .alias = event->alias,
                               .pmu = "software",
                               .description = event->description,
                               .encoding = arena_format(
                                   collector->arena, "software/config=%" PRIu64 "/", event->config),
                           });
    }
    return NULL;
}

static struct error *collect_tool(const struct collector *collector)
{
    for (const struct tool_event_name *tool = tool_event_names; tool->name; tool++)
        add(collector, (struct listed_event){
                           .name = tool->name, .pmu = "tool", .description = tool->description});
    return NULL;
}

static void add_alias(const struct collector *collector, const struct pmu *pmu,
                      const struct pmu_alias *alias)
{
    struct arena *arena = collector->arena;
    const char *qualified = arena_format(arena, "%s/%s/", pmu->name, alias->name);
    bool has_unit = *alias->unit || alias->scale != 1;
    add(collector,
        (struct listed_event){
            .name = pmu->is_core ? alias->name : qualified,
            .alias = pmu->is_core ? qualified : NULL,
            .pmu = pmu->name,
            .encoding = arena_format(arena, "%s/%s/", pmu->name, alias->terms),
            .scaled_unit = has_unit ? arena_format(arena, "%G%s", alias->scale, alias->unit) : NULL,
        });
}

static struct error *collect_pmu(const struct collector *collector)
{
    struct pmu_range pmus = event_catalog_pmus(collector->catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        CLEANUP(text_list_release) text_list names = {0};
        pmu_alias_names(pmu, &names);
        VECTOR_FOR_EACH (name, &names) {
            struct pmu_alias alias;
            if (pmu_find_alias(pmu, *name, collector->arena, &alias))
                add_alias(collector, pmu, &alias);
        }
    }
    return NULL;
}

static void add_vendor_event(void *context, const char *model, const char *name,
                             const char *description)
{
    const struct collector *collector = context;
    add(collector, (struct listed_event){.name = arena_string(collector->arena, name),
                                         .pmu = model,
                                         .description = description});
}

static struct error *collect_vendor(const struct collector *collector)
{
    /* libpfm4 goes by the processor's model, which a virtual machine has even without a PMU. */
    if (!event_catalog_core_count(collector->catalog))
        return NULL;
    TRY(vendor_events_open(&collector->catalog->vendor));
    vendor_events_visit(collector->catalog->vendor, add_vendor_event, (void *)collector);
    return NULL;
}

static void add_pmu_syntax(const struct collector *collector, const struct pmu *pmu)
{
    CLEANUP(text_list_release) text_list terms = {0};
    CLEANUP(buffer_release) struct buffer text = {0};
    sysfs_names(&terms, pmu->directory, "format");
    VECTOR_FOR_EACH (term, &terms) {
        struct pmu_format format;
        if (!pmu_find_format(pmu, *term, &format))
            continue;
        buffer_format(&text, text.size ? ",%s" : "%s", *term);
        if (pmu_format_largest(format) > 1)
            buffer_format(&text, "=0..%#" PRIx64, pmu_format_largest(format));
    }
    if (text.size)
        add(collector, (struct listed_event){.name = arena_format(collector->arena, "%s/%s/",
                                                                  pmu->name, buffer_string(&text)),
                                             .pmu = pmu->name});
}

static struct error *collect_syntax(const struct collector *collector)
{
    add(collector, (struct listed_event){.name = "rNNN",
                                         .description = "A core event by its hexadecimal code"});
    add(collector,
        (struct listed_event){.name = "mem:<addr>[/len][:access]",
                              .pmu = "breakpoint",
                              .description = "A hardware breakpoint; the access is r, w, rw or x"});
    struct pmu_range pmus = event_catalog_pmus(collector->catalog);
    VECTOR_FOR_EACH (pmu, &pmus)
        add_pmu_syntax(collector, pmu);
    return NULL;
}

static struct error *collect_tracepoints(const struct collector *collector)
{
    const char *root;
    TRY(event_catalog_tracefs(collector->catalog, &root));
    AUTO_VECTOR tracefs_event_list found = {0};
    tracefs_match(root, "*", "*", collector->arena, &found);
    VECTOR_FOR_EACH (event, &found)
        add(collector, (struct listed_event){.name = arena_format(collector->arena, "%s:%s",
                                                                  event->system, event->name),
                                             .pmu = "tracepoint"});
    return NULL;
}

static struct error *collect_metrics(const struct collector *collector)
{
    struct arena *arena = collector->arena;
    for (const struct ratio *ratio = ratios; ratio->name; ratio++) {
        const char *numerator =
            ratio->rival ? arena_format(arena, "max(%s, %s)", ratio->numerator, ratio->rival)
                         : ratio->numerator;
        add(collector,
            (struct listed_event){
                .name = ratio->name,
                .pmu = ratio->group,
                .description = ratio->description,
                .encoding = arena_format(arena, "%s / %s", numerator, ratio->denominator),
                .scaled_unit =
                    ratio->unit ? arena_format(arena, "%.0f%s", ratio->factor, ratio->unit) : NULL,
            });
    }
    return NULL;
}

struct error *event_listing_collect(struct event_catalog *catalog,
                                    const struct listing_options *options,
                                    listed_event_list *events)
{
    static struct error *(*const steps[LISTED_KIND_COUNT])(const struct collector *) = {
        collect_hardware, collect_cache,  collect_software,    collect_tool,    collect_pmu,
        collect_vendor,   collect_syntax, collect_tracepoints, collect_metrics,
    };
    struct error *first_error = NULL;
    for (enum listed_kind kind = 0; kind < LISTED_KIND_COUNT; kind++) {
        struct collector collector = {catalog, &catalog->arena, options, events, kind};
        CLEANUP(error_freep)
        struct error *error = options->kinds & 1U << kind ? steps[kind](&collector) : NULL;
        first_error = first_error ?: TAKE(error);
    }
    return first_error;
}
