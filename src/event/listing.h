/* Everything that -e and -M accept on one machine, for `perch list`. */
#pragma once

#include "event/pmu.h"

/* In the order in which they are listed. */
enum listed_kind {
    LISTED_HARDWARE,
    LISTED_CACHE,
    LISTED_SOFTWARE,
    LISTED_TOOL,
    LISTED_PMU,
    LISTED_VENDOR,
    LISTED_SYNTAX, /* a pattern to fill in, such as rNNN */
    LISTED_TRACEPOINT,
    LISTED_METRIC,
    LISTED_KIND_COUNT,
};

/* Absent texts are NULL. */
struct listed_event {
    enum listed_kind kind;
    const char *name, *alias;
    const char *pmu; /* for a metric, its group */
    const char *description;
    const char *encoding; /* as terms of the PMU; for a metric, its formula */
    const char *scaled_unit;
};
typedef VECTOR(struct listed_event) listed_event_list;

/* Whether the kernel would count this generic hardware or cache event. */
typedef bool generic_event_probe(void *context, const struct event_attr *attr);

struct listing_options {
    unsigned kinds; /* a bit for each enum listed_kind */
    generic_event_probe *probe;
    void *probe_context;
};

/* Appends the events; their texts last as the catalog does. An error leaves out only its kind. */
struct error *event_listing_collect(struct event_catalog *catalog,
                                    const struct listing_options *options,
                                    listed_event_list *events);
