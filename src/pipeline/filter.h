/* Which samples a command looks at. */
#pragma once

#include "perfdata/recording.h"

/* Comma-separated lists as users type them, or NULL. */
struct filter_options {
    const char *comms, *pids, *tids, *cpus, *dsos, *symbols, *branches;
    const char *time; /* "START,STOP ...", "10%/2" or "0%-10%,30%-40%" */
};

struct filter;

/* A worker's memory of verdicts. A zeroed one is empty. */
struct filter_cache {
    const char *comm;
    bool is_comm_accepted;
    VECTOR(uint8_t) verdicts; /* by location */
};

struct error *filter_new(const struct filter_options *options, struct filter **made);
void filter_free(struct filter *filter);
DEFINE_CLEANUP(filter)

/* Percentages of time can be placed only once the first and last sample times are known. */
bool filter_needs_time_span(const struct filter *filter);
void filter_set_time_span(struct filter *filter, uint64_t first, uint64_t last);

bool filter_is_empty(const struct filter *filter);
bool filter_needs_location(const struct filter *filter);
uint64_t filter_branch_types(const struct filter *filter);

/* What is outside the chosen CPUs and times counts as not recorded at all. */
bool filter_covers_cpu(const struct filter *filter, uint32_t cpu);
bool filter_covers_time(const struct filter *filter, uint64_t time);

/* By binary and symbol alone. `object` may be NULL. */
bool filter_accepts_place(const struct filter *filter, struct object *object, uint64_t offset);

/* By the sample's task and location. Rejected samples still count towards a report's total. */
bool filter_accepts(const struct filter *filter, struct filter_cache *cache,
                    const struct location_table *locations, const struct sample *sample);
