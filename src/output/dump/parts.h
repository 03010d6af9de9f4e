/* The pieces of a dump. */
#pragma once

#include "pipeline/session.h"

struct event_counts {
    uint64_t samples, lost;
};

/* Samples and lost samples, by event. A zeroed tally is empty. */
struct event_tally {
    _Alignas(CACHE_LINE) VECTOR(struct event_counts) events;
};

void event_tally_sample(struct event_tally *tally, const struct sample *sample);
void event_tally_record(struct event_tally *tally, const struct record *record);

/* The session's counts of records, and the sums of its workers' tallies. */
void record_counts_text(struct buffer *out, const struct session *session,
                        const struct event_tally *tallies, bool skips_empty_events);

/* Each of these follows the record's name, and ends with a newline. */
void dump_sample_body(struct buffer *out, const struct session *session,
                      const struct sample *sample);
void dump_record_body(struct buffer *out, const struct recording *recording,
                      const struct record *record);

void dump_call_chain(struct buffer *out, struct words chain);
