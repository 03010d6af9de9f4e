/*
 * Turns the branches of a hardware trace into Perfetto slices: one for every call, system call and
 * interrupt. The decoder knows each branch's call depth, so slices follow it through longjmp, tail
 * calls and gaps, and always nest.
 */
#pragma once

#include "output/export/perfetto.h"

#define TRACED_CALLS_ITRACE "b"

/* The event among them whose samples are a trace's branches, or NULL. */
const struct event *traced_calls_event(const event_list *events);

struct sink_needs traced_calls_needs(void);

struct traced_calls *traced_calls_new(struct perfetto *trace,
                                      const struct location_table *locations);
void traced_calls_take(struct traced_calls *calls, const struct sample *branch);

/* Ends the slices that are still open, and frees it. */
void traced_calls_finish(struct traced_calls *calls);
