#include "sample/stat_counts.h"

struct stat_reading stat_site_reading(const struct stat_counter *counter,
                                      const struct stat_site *site, bool only_interval)
{
    struct stat_reading base = only_interval ? site->previous : (struct stat_reading){0};
    return (struct stat_reading){
        .value = site->total.value - (counter->is_snapshot ? 0 : base.value),
        .enabled = site->total.enabled - base.enabled,
        .running = site->total.running - base.running,
    };
}

void stat_counts_begin_interval(struct stat_counts *counts)
{
    counts->previous_ns = counts->elapsed_ns;
    VECTOR_FOR_EACH (counter, &counts->counters) {
        VECTOR_FOR_EACH (site, &counter->sites)
            site->previous = site->total;
    }
}

void stat_counts_release(struct stat_counts *counts)
{
    VECTOR_FOR_EACH (counter, &counts->counters)
        vector_release(&counter->sites);
    vector_release(&counts->counters);
    vector_release(&counts->threads);
    vector_release(&counts->cpus);
    arena_release(&counts->arena);
    *counts = (struct stat_counts){0};
}
