/* The recording's own records as a source: workers take batches of runs, parse and deliver them. */
#pragma once

#include "pipeline/deferred_chains.h"
#include "pipeline/delivery.h"
#include "pipeline/run_queue.h"

struct record_source *record_source_new(struct delivery *delivery, const struct record_clock *clock,
                                        const struct deferred_chains *chains);

/* Queues the runs and empties the list. No worker may be running. */
void record_source_add(struct record_source *source, run_list *runs);

/* Delivers batches as worker `number` until nothing up to `limit` is left. Workers call this
 * together. */
void record_source_work(struct record_source *source, unsigned number, struct moment limit);

struct moment record_source_next_moment(const struct record_source *source);
struct backlog record_source_backlog(const struct record_source *source);

/* Whether the sink's output has failed, so that reading on is pointless. */
bool record_source_is_stopped(const struct record_source *source);

/* Frees the source. Fails if it met samples that do not fit their event. */
struct error *record_source_finish(struct record_source *source);
