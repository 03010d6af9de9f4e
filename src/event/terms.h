/* The terms between an event's slashes: perf's own, such as period, and the PMU's formats. */
#pragma once

#include "event/selection.h"
#include "event/syntax.h"

/* Whether the name is one of perf's own terms, or a format of the PMU, which may be NULL. */
bool term_is_known(const struct pmu *pmu, const char *name);

/* Applies the terms in order, so that a later one wins. */
struct error *terms_apply(struct event_catalog *catalog, const struct pmu *pmu,
                          struct term_list terms, struct selected_event *event);

/* Applies the alias's terms. Those that it leaves open with "?" must be among `given`. */
struct error *terms_apply_alias(struct event_catalog *catalog, const struct pmu *pmu,
                                const struct pmu_alias *alias, struct term_list given,
                                struct selected_event *event);

/* Reads a raw event's name, such as r1a8 or r0x1a8. */
bool raw_event_parse(const char *name, uint64_t *config);
