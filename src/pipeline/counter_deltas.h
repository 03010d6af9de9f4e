/* Samples that read counters (-e '{a,b}:S') hold running totals; a period is the rise of one. */
#pragma once

#include "perfdata/sample_parser.h"
#include "pipeline/scan.h"

struct counter_key {
    uint64_t id;
    int64_t tid; /* an inherited counter runs apart in each thread; else 0 */
};
DEFINE_HASH_MAP(counter_values, struct counter_key, uint64_t, HASH_STRUCT, EQUAL_STRUCTS)

typedef VECTOR(uint64_t) delta_list;

static inline bool event_has_counters(const struct event *event)
{
    return event->attr.sample_type & PERF_SAMPLE_READ && event->attr.read_format & PERF_FORMAT_ID;
}

/* Appends the rise of every counter in the run's samples. Runs must come in time order. */
void counter_deltas_compute(struct counter_values *previous, const struct recording *recording,
                            const struct run *run, struct sample_scratch *scratch,
                            delta_list *deltas);
