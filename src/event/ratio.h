/* The ratios that stat derives from generic events, under the names that perf's -M knows. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/vector.h"

/* Operands that are not one generic event. */
#define RATIO_CLOCK "clock" /* cpu-clock or task-clock, in nanoseconds */
#define RATIO_ELAPSED "duration_time"

struct ratio {
    const char *name, *group;
    const char *numerator, *denominator;
    double factor;
    const char *unit; /* or NULL */
    const char *description;
    bool is_shown_with_denominator;
    const char *rival; /* replaces the numerator where it is larger; usually NULL */
};
typedef VECTOR(const struct ratio *) ratio_list;

/* The last has no name. */
extern const struct ratio ratios[];

/* Appends the ratios and groups that the text names, with commas, unless they are there. */
struct error *ratio_list_add(ratio_list *list, const char *names);
bool ratio_list_contains(const ratio_list *list, const struct ratio *ratio);

bool ratio_is_of_hardware_events(const struct ratio *ratio);
