/* Reads a recording of `stat record` back into counts, round by round. */
#pragma once

#include "perfdata/stat_records.h"
#include "pipeline/session.h"

struct stat_replay {
    struct stat_counts counts;
    struct stat_config config;
};

/* Called at the end of each interval, or once with the totals. An error ends the replay. */
typedef struct error *stat_round_handler(void *context, const struct stat_replay *replay,
                                         bool is_final);

/* Zero `replay` first, and release it afterwards. The counters' names last as the session does. */
struct error *stat_replay_run(struct session *session, struct stat_replay *replay,
                              stat_round_handler *handle, void *context);

static inline void stat_replay_release(struct stat_replay *replay)
{
    stat_counts_release(&replay->counts);
}
