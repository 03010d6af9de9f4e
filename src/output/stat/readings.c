#include "output/stat/readings.h"

#include <inttypes.h>

#include "base/file.h"
#include "pipeline/stat_replay.h"

static struct error *print_round(void *text, const struct stat_replay *replay, bool is_final)
{
    const struct stat_counts *counts = &replay->counts;
    VECTOR_FOR_EACH (counter, &counts->counters) {
        VECTOR_FOR_EACH (site, &counter->sites) {
            struct stat_reading reading = stat_site_reading(counter, site, true);
            buffer_format(text,
                          "%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %s\n",
                          site->cpu, counts->threads.items[site->thread].tid, reading.value,
                          reading.enabled, reading.running, counts->elapsed_ns, counter->name);
        }
    }
    return file_print(text);
}

struct error *stat_readings_print(struct session *session)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_format(&text, "%3s %8s %15s %15s %15s %15s %s\n", "CPU", "THREAD", "VAL", "ENA", "RUN",
                  "TIME", "EVENT");
    CLEANUP(stat_replay_release) struct stat_replay replay = {0};
    return stat_replay_run(session, &replay, print_round, &text);
}
