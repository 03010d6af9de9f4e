/* Gives a phrase its meaning on one machine: one event, or one for each PMU or tracepoint. */
#pragma once

#include "event/selection.h"
#include "event/syntax.h"

struct tool_event_name {
    enum tool_event tool;
    const char *name, *description;
};

/* The last has no name. */
extern const struct tool_event_name tool_event_names[];

/* Appends the events, outside any group. Some may have been appended when it fails. */
struct error *event_phrase_expand(const struct event_phrase *phrase,
                                  struct event_selection *selection);
