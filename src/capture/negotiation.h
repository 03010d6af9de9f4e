/* Finding the nearest attr that this kernel and processor accept, and saying why there is none. */
#pragma once

#include "capture/open_events.h"

struct negotiation {
    const struct open_events *set;
    const struct open_options *options;
    struct open_event *event;
    struct event_place place;
};

/* One attempt with the attr as it is. Returns the descriptor or a negated errno value. */
int negotiation_attempt(const struct negotiation *negotiation);

/* Likewise, but falls back. The event is changed only on success. */
int negotiation_open(const struct negotiation *negotiation);

/* The error for an attempt that failed with `code`. */
struct error *negotiation_explain(const struct negotiation *negotiation, int code);
