#include "event/ratio.h"

#include <strings.h>

#include "base/text.h"
#include "sample/generic_event.h"

const struct ratio ratios[] = {
    {"cs_per_second", "Default", "context-switches", RATIO_CLOCK, 1e9, "cs/sec",
     "Context switches for each second of CPU time"},
    {"CPUs_utilized", "Default", RATIO_CLOCK, RATIO_ELAPSED, 1, "CPUs",
     "CPU time divided by elapsed time"},
    {"migrations_per_second", "Default", "cpu-migrations", RATIO_CLOCK, 1e9, "migrations/sec",
     "Moves between CPUs for each second of CPU time"},
    {"page_faults_per_second", "Default", "page-faults", RATIO_CLOCK, 1e9, "faults/sec",
     "Page faults for each second of CPU time"},
    {"branch_miss_rate", "Default", "branch-misses", "branches", 100, "%",
     "The share of branches that were mispredicted"},
    {"branch_frequency", "Default", "branches", RATIO_CLOCK, 1e3, "M/sec",
     "Millions of branches for each second of CPU time"},
    {"cycles_frequency", "Default", "cpu-cycles", RATIO_CLOCK, 1, "GHz",
     "The mean clock rate while running"},
    {"insn_per_cycle", "Default", "instructions", "cpu-cycles", 1, "instructions",
     "Instructions retired in each cycle"},
    {"frontend_cycles_idle", "Default", "stalled-cycles-frontend", "cpu-cycles", 1, NULL,
     "The fraction of cycles in which nothing was issued"},
    {"backend_cycles_idle", "Default", "stalled-cycles-backend", "cpu-cycles", 1, NULL,
     "The fraction of cycles in which nothing was retired"},
    {"stalled_cycles_per_instruction", "Default", "stalled-cycles-frontend", "instructions", 1,
     NULL, "Front-end or back-end stalls, whichever are more, for each instruction",
     .is_shown_with_denominator = true, .rival = "stalled-cycles-backend"},
    {"l1d_miss_rate", "Default2", "L1-dcache-load-misses", "L1-dcache-loads", 100, "%",
     "The share of loads that missed the first data cache"},
    {"llc_miss_rate", "Default2", "LLC-load-misses", "LLC-loads", 100, "%",
     "The share of the last cache's loads that missed it"},
    {"l1i_miss_rate", "Default3", "L1-icache-load-misses", "L1-icache-loads", 100, "%",
     "The share of fetches that missed the first instruction cache"},
    {"dtlb_miss_rate", "Default3", "dTLB-load-misses", "dTLB-loads", 100, "%",
     "The share of loads that missed the data TLB"},
    {"itlb_miss_rate", "Default3", "iTLB-load-misses", "iTLB-loads", 100, "%",
     "The share of fetches that missed the instruction TLB"},
    {"l1_prefetch_miss_rate", "Default4", "L1-dcache-prefetch-misses", "L1-dcache-prefetches", 100,
     "%", "The share of prefetches that missed the first data cache"},
    {"cache_miss_rate", "Cache", "cache-misses", "cache-references", 100, "%",
     "The share of cache references that missed"},
    {0},
};

bool ratio_list_contains(const ratio_list *list, const struct ratio *ratio)
{
    VECTOR_FOR_EACH (member, list) {
        if (*member == ratio)
            return true;
    }
    return false;
}

struct error *ratio_list_add(ratio_list *list, const char *names)
{
    CLEANUP(text_list_release) text_list pieces = {0};
    text_split(&pieces, names, ",");
    VECTOR_FOR_EACH (name, &pieces) {
        bool is_known = false;
        for (const struct ratio *ratio = ratios; ratio->name; ratio++) {
            if (strcasecmp(*name, ratio->name) != 0 && strcasecmp(*name, ratio->group) != 0)
                continue;
            is_known = true;
            if (!ratio_list_contains(list, ratio))
                vector_push(list, ratio);
        }
        if (!is_known)
            return error_new("there is no metric '%s'; `perch list metric` shows those that perch "
                             "has, which do not include processor vendors' own",
                             *name);
    }
    return NULL;
}

static bool is_hardware_event(const char *name)
{
    struct event_attr attr;
    return generic_event_parse(name, &attr) && attr.type != PERF_TYPE_SOFTWARE;
}

bool ratio_is_of_hardware_events(const struct ratio *ratio)
{
    return is_hardware_event(ratio->numerator) && is_hardware_event(ratio->denominator);
}
