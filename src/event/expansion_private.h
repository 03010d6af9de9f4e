/* The state of one phrase's expansion, and the steps that every form of event takes. */
#pragma once

#include "event/expansion.h"

struct expansion {
    struct event_selection *selection;
    struct event_catalog *catalog;
    struct arena *arena;
    const struct event_phrase *phrase;
    const char *name; /* the event's own, without PMU or modifiers */
    const char *modifiers;
    size_t first; /* the index of its first event */
};

/* expansion_event.c */
bool expansion_has_events(const struct expansion *expansion);
bool expansion_is_mixed_core(const struct expansion *expansion, const struct pmu *pmu);
struct selected_event *expansion_begin(struct expansion *expansion, const struct pmu *pmu);
void expansion_set_generic(const struct expansion *expansion, struct selected_event *event,
                           const struct event_attr *generic);
struct error *expansion_encode_vendor_name(struct expansion *expansion, const char *name,
                                           struct event_attr *attr);

/* `name` applies unless a term gives another. */
struct error *expansion_finish(struct expansion *expansion, struct selected_event *event,
                               struct term_list terms, const char *name);
struct error *expansion_finish_as_typed(struct expansion *expansion, struct selected_event *event);
/* For an event that was named without its PMU. On mixed core types the name gains it. */
struct error *expansion_finish_named(struct expansion *expansion, struct selected_event *event);

/* expansion_pmu.c */
struct error *expand_on_pmu(struct expansion *expansion, const struct pmu *pmu);
