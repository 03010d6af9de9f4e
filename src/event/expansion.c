#include "event/expansion.h"

#include <strings.h>

#include "event/breakpoint.h"
#include "event/expansion_private.h"
#include "event/modifiers.h"
#include "event/terms.h"
#include "sample/generic_event.h"

const struct tool_event_name tool_event_names[] = {
    {TOOL_EVENT_DURATION_TIME, "duration_time", "Elapsed time, in nanoseconds"},
    {TOOL_EVENT_USER_TIME, "user_time", "The command's time in user space, in nanoseconds"},
    {TOOL_EVENT_SYSTEM_TIME, "system_time", "The command's time in the kernel, in nanoseconds"},
    {0},
};

static struct error *expand_generic(struct expansion *expansion, const struct event_attr *generic)
{
    if (generic->type == PERF_TYPE_SOFTWARE || event_catalog_core_count(expansion->catalog) < 2) {
        struct selected_event *event = expansion_begin(expansion, NULL);
        expansion_set_generic(expansion, event, generic);
        return expansion_finish_as_typed(expansion, event);
    }
    struct pmu_range pmus = event_catalog_pmus(expansion->catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        if (!pmu->is_core)
            continue;
        struct selected_event *event = expansion_begin(expansion, pmu);
        expansion_set_generic(expansion, event, generic);
        TRY(expansion_finish_named(expansion, event));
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
        struct selected_event *event = expansion_begin(expansion, pmu);
        event->attr = *attr;
        event->attr.type = pmu->type;
        TRY(expansion_finish_named(expansion, event));
    }
    if (expansion_has_events(expansion))
        return NULL;
    struct selected_event *event = expansion_begin(expansion, NULL);
    event->attr = *attr;
    return expansion_finish_as_typed(expansion, event);
}

static struct error *expand_alias(struct expansion *expansion)
{
    struct pmu_range pmus = event_catalog_pmus(expansion->catalog);
    VECTOR_FOR_EACH (pmu, &pmus) {
        struct pmu_alias alias;
        if (!pmu_find_alias(pmu, expansion->name, expansion->arena, &alias))
            continue;
        struct selected_event *event = expansion_begin(expansion, pmu);
        TRY(terms_apply_alias(expansion->catalog, pmu, &alias, expansion->phrase->terms, event));
        TRY(expansion_finish_named(expansion, event));
    }
    return NULL;
}

static struct error *expand_tool(struct expansion *expansion, const char *name)
{
    for (const struct tool_event_name *known = tool_event_names; known->name; known++) {
        if (strcasecmp(name, known->name) != 0)
            continue;
        struct selected_event *event = expansion_begin(expansion, NULL);
        event->tool = known->tool;
        event->base_name = known->name;
        event->attr =
            (struct event_attr){.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY};
        return expansion_finish(expansion, event, (struct term_list){0}, expansion->phrase->text);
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
    if (!expansion_has_events(expansion))
        TRY(expand_alias(expansion));
    if (!expansion_has_events(expansion) && raw_event_parse(expansion->name, &attr.config))
        return expand_encoded(expansion, &attr);
    return NULL;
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
    AUTO_FREE char *system = text_copy_part(expansion->name, (size_t)(colon - expansion->name));
    AUTO_VECTOR tracefs_event_list matches = {0};
    tracefs_match(root, system, colon + 1, expansion->arena, &matches);
    if (!matches.count)
        return error_new("no such event or tracepoint; see `perch list` and `perch list '%s:*'`",
                         system);
    VECTOR_FOR_EACH (match, &matches) {
        struct selected_event *event = expansion_begin(expansion, NULL);
        event->origin = expansion->selection->events.count - 1;
        event->attr.type = PERF_TYPE_TRACEPOINT;
        event->tracepoint = *match;
        event->base_name = arena_format(expansion->arena, "%s:%s", match->system, match->name);
        TRY(tracefs_event_id(root, *match, &event->attr.config));
        TRY(expansion_finish(expansion, event, expansion->phrase->terms, event->base_name));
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
        if (expansion_has_events(expansion))
            return TAKE(as_tracepoint);
    }
    struct event_attr attr = {0};
    CLEANUP(error_freep)
    struct error *as_vendor_name = expansion_encode_vendor_name(expansion, expansion->name, &attr);
    if (as_vendor_name && !colon && expansion->phrase->terms_text)
        return error_new("no such PMU or event; `perch list` shows those of this machine");
    if (as_vendor_name)
        return as_tracepoint ? TAKE(as_tracepoint) : TAKE(as_vendor_name);
    return expand_encoded(expansion, &attr);
}

static struct error *expand_breakpoint(struct expansion *expansion)
{
    struct selected_event *event = expansion_begin(expansion, NULL);
    const char *modifiers;
    TRY(breakpoint_parse(expansion->name, &event->attr, &modifiers));
    expansion->modifiers = arena_format(expansion->arena, "%s%s", modifiers, expansion->modifiers);
    return expansion_finish_as_typed(expansion, event);
}

static struct error *expand(struct expansion *expansion)
{
    const struct event_phrase *phrase = expansion->phrase;
    if (text_starts_with(phrase->head, BREAKPOINT_PREFIX))
        return expand_breakpoint(expansion);
    if (phrase->terms_text)
        TRY(expand_on_pmus(expansion));
    if (expansion_has_events(expansion))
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
    if (expansion_has_events(expansion))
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
