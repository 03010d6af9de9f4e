/* The letters after an event, as in cycles:upp. */
#pragma once

#include "event/selection.h"

bool modifiers_are_valid(const char *letters);

/* An event's own letters and its group's add up. */
struct error *modifiers_apply(struct selected_event *event, const char *own, const char *of_group);
