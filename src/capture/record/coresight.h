/* Recording Arm CoreSight trace: the event's settings, and the registers that decoders need. */
#pragma once

#include "capture/target.h"
#include "event/selection.h"
#include "perfdata/encoder.h"

static inline bool event_is_coresight(const struct selected_event *event)
{
    return event->pmu && text_equal(event->pmu->name, "cs_etm");
}

/* Whether the trace will have timestamps once it is configured. */
bool coresight_has_timestamps(const struct selected_event *event, const struct target *target);

/*
 * Chooses the sink, and turns on the timestamps and context IDs without which a CPU's trace cannot
 * be shared out among threads. Fails if a trace unit lacks what is asked of it.
 */
struct error *coresight_configure(struct selected_event *event, const struct target *target);

/* Appends the AUXTRACE_INFO record. */
struct error *coresight_encode_metadata(struct encoder encoder, const struct selected_event *event,
                                        bool is_snapshot);
