#include "event/selection.h"

#include <unistd.h>

#include "event/expansion.h"
#include "event/grouping.h"
#include "event/modifiers.h"

static void truncate_events(struct event_selection *selection, size_t count)
{
    for (; selection->events.count > count; selection->events.count--)
        vector_release(&vector_last(&selection->events)->cpus);
}

/* Makes `origin` an index again after events have moved. The old values are below `limit`. */
static void renumber_origins(struct event_selection *selection, size_t limit)
{
    AUTO_FREE struct selected_event **firsts = NEW_ARRAY(struct selected_event *, limit);
    VECTOR_FOR_EACH (event, &selection->events) {
        if (!firsts[event->origin])
            firsts[event->origin] = event;
        event->origin = (size_t)(firsts[event->origin] - selection->events.items);
    }
}

static struct error *add_phrases(struct event_selection *selection, const char *text)
{
    AUTO_VECTOR event_phrase_list phrases = {0};
    TRY(error_prefix(event_syntax_parse(text, &selection->catalog.arena, &phrases), "event '%s'",
                     text));
    VECTOR_FOR_EACH (phrase, &phrases) {
        size_t first = selection->events.count;
        TRY(error_prefix(event_phrase_expand(phrase, selection), "event '%s'", phrase->text));
        for (size_t i = first; i < selection->events.count; i++) {
            struct selected_event *event = &selection->events.items[i];
            event->leader = event->tool ? 0 : phrase->group;
            event->group_name = phrase->group_name;
        }
    }
    return NULL;
}

struct error *event_selection_add(struct event_selection *selection, const char *text)
{
    size_t first = selection->events.count;
    struct error *error = add_phrases(selection, text);
    if (error) {
        truncate_events(selection, first);
        return error;
    }
    grouping_arrange(selection, first);
    renumber_origins(selection, selection->events.count);
    selection->latest = first;
    return NULL;
}

static struct error *add_filter(struct event_selection *selection, const char *option,
                                const char *filter, bool may_be_for_pmu)
{
    struct arena *arena = &selection->catalog.arena;
    if (!selection->events.count)
        return error_new("%s must follow the -e that it applies to", option);
    for (size_t i = selection->latest; i < selection->events.count; i++) {
        struct selected_event *event = &selection->events.items[i];
        bool is_tracepoint = event->attr.type == PERF_TYPE_TRACEPOINT;
        if (!is_tracepoint && !(may_be_for_pmu && event->pmu && !event->pmu->is_core))
            return error_new("%s: '%s' is not a tracepoint%s", option, event->name,
                             may_be_for_pmu ? " or a hardware trace" : "");
        if (!event->filter)
            event->filter = arena_string(arena, filter);
        else if (is_tracepoint)
            event->filter = arena_format(arena, "(%s) && (%s)", event->filter, filter);
        else
            event->filter = arena_format(arena, "%s,%s", event->filter, filter);
    }
    return NULL;
}

struct error *event_selection_filter(struct event_selection *selection, const char *filter)
{
    return add_filter(selection, "--filter", filter, true);
}

struct error *event_selection_exclude_self(struct event_selection *selection)
{
    AUTO_FREE char *filter = text_format("common_pid != %d", getpid());
    return add_filter(selection, "--exclude-perf", filter, false);
}

/* The next member of a group takes a removed leader's place. */
static void remove_events(struct event_selection *selection, const bool *is_removed)
{
    struct selected_event *events = selection->events.items;
    size_t kept = 0, leader = 0;
    struct selected_event old_leader = {0};
    for (size_t i = 0; i < selection->events.count; i++) {
        if (events[i].leader == i) {
            old_leader = events[i];
            leader = kept;
        }
        if (is_removed[i]) {
            vector_release(&events[i].cpus);
            continue;
        }
        events[kept] = events[i];
        events[kept++].leader = leader;
        events[leader].group_name = old_leader.group_name;
        events[leader].group_size = old_leader.group_size ? kept - leader : 0;
    }
    size_t old_count = selection->events.count;
    selection->events.count = selection->latest = kept;
    renumber_origins(selection, old_count);
}

void event_selection_prefer_pmu(struct event_selection *selection, const struct pmu *pmu)
{
    AUTO_FREE bool *is_on_pmu = NEW_ARRAY(bool, selection->events.count);
    AUTO_FREE bool *is_removed = NEW_ARRAY(bool, selection->events.count);
    VECTOR_FOR_EACH (event, &selection->events)
        is_on_pmu[event->origin] |= event->pmu == pmu;
    VECTOR_FOR_EACH (event, &selection->events)
        is_removed[event - selection->events.items] = is_on_pmu[event->origin] && event->pmu != pmu;
    remove_events(selection, is_removed);
}

void event_selection_repeat(struct event_selection *selection, size_t copies)
{
    size_t count = selection->events.count;
    for (size_t i = count; i < count * copies; i++) {
        struct selected_event copy = selection->events.items[i - count];
        copy.leader += count;
        copy.origin += count;
        copy.cpus = (cpu_list){0};
        cpu_list_add_all(&copy.cpus, &selection->events.items[i - count].cpus);
        vector_push(&selection->events, copy);
    }
}

void event_selection_mark_name(struct event_selection *selection, struct selected_event *event,
                               char modifier)
{
    const char *slash = strrchr(event->name, '/'), *colon = strrchr(event->name, ':');
    bool has_terms = slash && (!slash[1] || modifiers_are_valid(slash + 1));
    bool has_modifiers = colon && modifiers_are_valid(colon + 1);
    event->name = arena_format(&selection->catalog.arena, "%s%s%c", event->name,
                               has_terms || has_modifiers ? "" : ":", modifier);
}

void event_selection_release(struct event_selection *selection)
{
    truncate_events(selection, 0);
    vector_release(&selection->events);
    event_catalog_release(&selection->catalog);
    *selection = (struct event_selection){0};
}
