#include "cli/event_options.h"

static struct error *add_events(void *selection, const char *argument)
{
    return event_selection_add(selection, argument);
}

static struct error *add_filter(void *selection, const char *argument)
{
    return event_selection_filter(selection, argument);
}

static struct error *exclude_self(void *selection, const char *argument)
{
    return event_selection_exclude_self(selection);
}

const struct option_spec event_options[] = {
    OPT_ACTION('e', "event", "EVENTS", add_events,
               "such as cycles:u, '{cs,faults}' or 'sched:*'; see `perch list`"),
    OPT_ACTION(0, "pfm-events", "EVENTS", add_events,
               "the same as -e, which takes libpfm4's names too"),
    OPT_ACTION(0, "filter", "FILTER", add_filter,
               "a condition on the fields, or address ranges, for the preceding -e"),
    OPT_ACTION(0, "exclude-perf", NULL, exclude_self,
               "leave perch itself out of the preceding -e's tracepoints"),
    {0},
};
