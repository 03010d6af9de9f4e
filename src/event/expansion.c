#include "event/expansion.h"

#include <strings.h>

#include "event/breakpoint.h"
#include "event/modifiers.h"
#include "event/terms.h"
#include "event/vendor.h"
#include "sample/generic_event.h"

const struct tool_event_name tool_event_names[] = {
    {TOOL_EVENT_DURATION_TIME, "duration_time", "Elapsed time, in nanoseconds"},
    {TOOL_EVENT_USER_TIME, "user_time", "The command's time in user space, in nanoseconds"},
    {TOOL_EVENT_SYSTEM_TIME, "system_time", "The command's time in the kernel, in nanoseconds"},
    {0},
};

struct expansion {
    struct event_selection *selection;
    struct event_catalog *catalog;
    struct arena *arena;
    const struct event_phrase *phrase;
    const char *name; /* the event's own, without PMU or modifiers */
    const char *modifiers;
    size_t first; /* the index of its first event */
};

static bool has_events(const struct expansion *expansion)
{
    return expansion->selection->events.count > expansion->first;
}

static struct selected_event *begin_event(struct expansion *expansion, const struct pmu *pmu)
{
    return vector_push(&expansion->selection->events, (struct selected_event){
                                                          .attr.type = pmu ? pmu->type : 0,
                                                          .base_name = expansion->name,
                                                          .origin = expansion->first,
                                                          .pmu = pmu,
                                                          .unit = "",
                                                          .scale = 1,
                                                      });
}

static bool is_clock(const struct event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE &&
           (attr->config == PERF_COUNT_SW_CPU_CLOCK || attr->config == PERF_COUNT_SW_TASK_CLOCK);
}

/* `name` applies unless a term gives another. */
static struct error *finish_event(struct expansion *expansion, struct selected_event *event,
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

static struct error *finish_as_typed(struct expansion *expansion, struct selected_event *event)
{
    return finish_event(expansion, event, expansion->phrase->terms, expansion->phrase->text);
}

static bool is_one_of_mixed_cores(const struct expansion *expansion, const struct pmu *pmu)
{
    return pmu && pmu->is_core && event_catalog_core_count(expansion->catalog) > 1;
}

/* Finishes an event that was named without its PMU. On mixed core types the name gains it. */
static struct error *finish_named(struct expansion *expansion, struct selected_event *event)
{
    if (!is_one_of_mixed_cores(expansion, event->pmu))
        return finish_as_typed(expansion, event);
    struct term_list terms = expansion->phrase->terms;
    return finish_event(expansion, event, terms,
                        arena_format(expansion->arena, "%s/%s%s%s/%s", event->pmu->name,
                                     expansion->name, terms.count ? "," : "",
                                     terms.count ? expansion->phrase->terms_text : "",
                                     expansion->modifiers));
}

static void set_generic(const struct expansion *expansion, struct selected_event *event,
                        const struct event_attr *generic)
{
    event->attr.type = generic->type;
    event->attr.config = generic->config;
    if (is_one_of_mixed_cores(expansion, event->pmu))
        event->attr.config |= (uint64_t)event->pmu->type << GENERIC_EVENT_PMU_SHIFT;
}

static struct error *expand_generic(struct expansion *expansion, const struct event_attr *generic)
{
    if (generic->type == PERF_TYPE_SOFTWARE || event_catalog_core_count(expansion->catalog) < 2) {
        struct selected_event *event = begin_event(expansion, NULL);
        set_generic(expansion, event, generic);
        return finish_as_typed(expansion, event);
    }
    struct pmu_range pmus = event_catalog_pmus(expansion->catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        if (!pmu->is_core)
            continue;
        struct selected_event *event = begin_event(expansion, pmu);
        set_generic(expansion, event, generic);
        TRY(finish_named(expansion, event));
    }
    return NULL;
}

/*
 * An event given by its encoding belongs to the PMU of that type. If the raw type has none, as on
 * Arm, whose core types share their event numbers, it goes to every core PMU.
 */
static struct error *expand_encoded(struct expansion *expansion, const struct event_attr *attr)
{
    struct pmu_range pmus = event_catalog_pmus(expansion->catalog);
    const struct pmu *owner = NULL;
    VECTOR_FOR_EACH (pmu, &pmus)
        owner = pmu->type == attr->type ? pmu : owner;
    bool is_for_all_cores = !owner && attr->type == PERF_TYPE_RAW;
    VECTOR_FOR_EACH (pmu, &pmus) {
        if (pmu != owner && !(is_for_all_cores && pmu->is_core))
            continue;
        struct selected_event *event = begin_event(expansion, pmu);
        event->attr = *attr;
        event->attr.type = pmu->type;
        TRY(finish_named(expansion, event));
    }
    if (has_events(expansion))
        return NULL;
    struct selected_event *event = begin_event(expansion, NULL);
    event->attr = *attr;
    return finish_as_typed(expansion, event);
}

static struct error *expand_alias(struct expansion *expansion)
{
    struct pmu_range pmus = event_catalog_pmus(expansion->catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        struct pmu_alias alias;
        if (!pmu_find_alias(pmu, expansion->name, expansion->arena, &alias))
            continue;
        struct selected_event *event = begin_event(expansion, pmu);
        TRY(terms_apply_alias(expansion->catalog, pmu, &alias, expansion->phrase->terms, event));
        TRY(finish_named(expansion, event));
    }
    return NULL;
}

static struct error *expand_tool(struct expansion *expansion, const char *name)
{
    for (const struct tool_event_name *known = tool_event_names; known->name; known++) {
        if (strcasecmp(name, known->name) != 0)
            continue;
        struct selected_event *event = begin_event(expansion, NULL);
        event->tool = known->tool;
        event->base_name = known->name;
        event->attr =
            (struct event_attr){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
        return finish_event(expansion, event, (struct term_list){0}, expansion->phrase->text);
    }
    return NULL;
}

/* Adds nothing if the name is unknown. */
static struct error *expand_name(struct expansion *expansion)
{
    struct event_attr attr = {.type = PERF_TYPE_RAW};
    if (generic_event_parse(expansion->name, &attr))
        return expand_generic(expansion, &attr);
    TRY(expand_tool(expansion, expansion->name));
    if (!has_events(expansion))
        TRY(expand_alias(expansion));
    if (!has_events(expansion) && raw_event_parse(expansion->name, &attr.config))
        return expand_encoded(expansion, &attr);
    return NULL;
}

static struct error *encode_vendor_name(struct expansion *expansion, const char *name,
                                        struct event_attr *attr)
{
    TRY(vendor_events_open(&expansion->catalog->vendor));
    return vendor_events_encode(expansion->catalog->vendor, name, attr);
}

/* Configures the event as the PMU's event of that name. `is_found` says whether it has one. */
static struct error *apply_event_name(struct expansion *expansion, struct selected_event *event,
                                      const char *name, bool *is_found)
{
    const struct pmu *pmu = event->pmu;
    struct pmu_alias alias;
    struct event_attr attr = {0};
    *is_found = true;
    if (pmu_find_alias(pmu, name, expansion->arena, &alias))
        return terms_apply_alias(expansion->catalog, pmu, &alias, expansion->phrase->terms, event);
    if (generic_event_parse(name, &attr) &&
        (attr.type == PERF_TYPE_SOFTWARE ? pmu->type == attr.type : pmu->is_core)) {
        set_generic(expansion, event, &attr);
        return NULL;
    }
    if (raw_event_parse(name, &event->attr.config))
        return NULL;
    CLEANUP(error_freep) struct error *error = encode_vendor_name(expansion, name, &attr);
    *is_found = !error && (attr.type == pmu->type || (attr.type == PERF_TYPE_RAW && pmu->is_core &&
                                                      !is_one_of_mixed_cores(expansion, pmu)));
    event->attr.config = attr.config;
    event->attr.config1 = attr.config1;
    return NULL;
}

/* The event that a term names, as "cycles" and "event=cycles" do, or NULL. */
static const char *event_named_by(const struct pmu *pmu, const struct term *term)
{
    if (!term->value)
        return term_is_known(pmu, term->name) ? NULL : term->name;
    bool is_number = term->value[0] >= '0' && term->value[0] <= '9';
    return text_equal(term->name, "event") && !is_number ? term->value : NULL;
}

static struct error *expand_on_pmu(struct expansion *expansion, const struct pmu *pmu)
{
    struct selected_event *event = begin_event(expansion, pmu);
    struct term_list all = expansion->phrase->terms;
    struct term_list others = {ARENA_NEW_ARRAY(expansion->arena, struct term, all.count), 0};
    bool is_named = false;
    VECTOR_FOR_EACH (term, &all) {
        const char *name = event_named_by(pmu, term);
        bool is_found = false;
        if (name)
            TRY(apply_event_name(expansion, event, name, &is_found));
        if (is_found && is_named)
            return error_new("names two events, '%s' and '%s'", event->base_name, name);
        if (is_found)
            event->base_name = name;
        else
            others.items[others.count++] = *term;
        is_named |= is_found;
    }
    return finish_event(expansion, event, others, expansion->phrase->text);
}

/* Adds nothing if no PMU has that name. */
static struct error *expand_on_pmus(struct expansion *expansion)
{
    const struct event_phrase *phrase = expansion->phrase;
    expansion->name = phrase->text;
    if (text_equal(phrase->head, "tool") && phrase->terms.count == 1)
        return expand_tool(expansion, phrase->terms.items[0].name);
    const struct pmu *exact = event_catalog_find_pmu(expansion->catalog, phrase->head);
    struct pmu_range pmus = event_catalog_pmus(expansion->catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        if (exact ? pmu == exact : pmu_matches(pmu, phrase->head))
            TRY(expand_on_pmu(expansion, pmu));
    }
    return NULL;
}

static struct error *expand_tracepoints(struct expansion *expansion, const char *colon)
{
    const char *root;
    TRY(event_catalog_tracefs(expansion->catalog, &root));
    AUTO_FREE char *system = text_format("%.*s", (int)(colon - expansion->name), expansion->name);
    AUTO_VECTOR tracefs_event_list matches = {0};
    tracefs_match(root, system, colon + 1, expansion->arena, &matches);
    if (!matches.count)
        return error_new("no such event or tracepoint; see `perch list` and `perch list '%s:*'`",
                         system);
    VECTOR_FOR_EACH (match, &matches) {
        struct selected_event *event = begin_event(expansion, NULL);
        event->origin = expansion->selection->events.count - 1;
        event->attr.type = PERF_TYPE_TRACEPOINT;
        event->tracepoint = *match;
        event->base_name = arena_format(expansion->arena, "%s:%s", match->system, match->name);
        TRY(tracefs_event_id(root, *match, &event->attr.config));
        TRY(finish_event(expansion, event, expansion->phrase->terms, event->base_name));
    }
    return NULL;
}

/* What is left is a tracepoint or a vendor's name. Both may have colons. */
static struct error *expand_tracepoint_or_vendor_name(struct expansion *expansion)
{
    const char *colon = strchr(expansion->name, ':');
    CLEANUP(error_freep) struct error *as_tracepoint = NULL;
    if (colon && !strchr(colon + 1, ':')) {
        as_tracepoint = expand_tracepoints(expansion, colon);
        if (has_events(expansion))
            return TAKE(as_tracepoint);
    }
    struct event_attr attr = {0};
    CLEANUP(error_freep)
    struct error *as_vendor_name = encode_vendor_name(expansion, expansion->name, &attr);
    if (as_vendor_name && !colon && expansion->phrase->terms_text)
        return error_new("no such PMU or event; `perch list` shows those of this machine");
    if (as_vendor_name)
        return as_tracepoint ? TAKE(as_tracepoint) : TAKE(as_vendor_name);
    return expand_encoded(expansion, &attr);
}

static struct error *expand_breakpoint(struct expansion *expansion)
{
    struct selected_event *event = begin_event(expansion, NULL);
    const char *modifiers;
    TRY(breakpoint_parse(expansion->name, &event->attr, &modifiers));
    expansion->modifiers = arena_format(expansion->arena, "%s%s", modifiers, expansion->modifiers);
    return finish_as_typed(expansion, event);
}

static struct error *expand(struct expansion *expansion)
{
    const struct event_phrase *phrase = expansion->phrase;
    if (text_starts_with(phrase->head, BREAKPOINT_PREFIX))
        return expand_breakpoint(expansion);
    if (phrase->terms_text)
        TRY(expand_on_pmus(expansion));
    if (has_events(expansion))
        return NULL;

    expansion->name = phrase->head;
    const char *colon = phrase->terms_text ? NULL : strrchr(phrase->head, ':');
    if (colon) {
        expansion->name =
            arena_text(expansion->arena, phrase->head, (size_t)(colon - phrase->head));
        expansion->modifiers = colon + 1;
    }
    if (!strchr(expansion->name, ':'))
        TRY(expand_name(expansion));
    if (has_events(expansion))
        return NULL;
    if (colon && !modifiers_are_valid(colon + 1)) {
        expansion->name = phrase->head;
        expansion->modifiers = "";
    }
    return expand_tracepoint_or_vendor_name(expansion);
}

struct error *event_phrase_expand(const struct event_phrase *phrase,
                                  struct event_selection *selection)
{
    struct expansion expansion = {
        .selection = selection,
        .catalog = &selection->catalog,
        .arena = &selection->catalog.arena,
        .phrase = phrase,
        .name = phrase->head,
        .modifiers = phrase->modifiers,
        .first = selection->events.count,
    };
    return expand(&expansion);
}
