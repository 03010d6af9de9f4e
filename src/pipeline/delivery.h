/* The last step for every source of samples: resolve what the sink needs, filter, and call it. */
#pragma once

#include "base/sequencer.h"
#include "pipeline/session.h"

struct delivery_worker {
    _Alignas(CACHE_LINE) struct sink_worker sink_worker;
    VECTOR(struct resolved_branch) branches;
    struct stack_builder *stack_builder;
};

struct delivery {
    struct session *session;
    struct sink sink; /* with the needs that its `start` settled on */
    struct filter *filter;
    unsigned jobs;
    struct delivery_worker *workers;
    struct sequencer *sequencer;
    uint64_t next_batch; /* the number for the next batch; its source guards this */
};

/*
 * Sets the sample's `task`, unless the source has, and the rest of its resolved fields. `order` is
 * its place in the input, as in struct moment.
 */
void delivery_sample(struct delivery *delivery, unsigned worker, struct sample *sample,
                     uint64_t order);
void delivery_record(struct delivery *delivery, unsigned worker, const struct record *record,
                     uint64_t order);

/* Hands on what the sink wrote during a batch. False if the run should stop. */
bool delivery_end_batch(struct delivery *delivery, unsigned worker, uint64_t batch);

/* The time of the next stored sample or record that the sink wants, or NO_TIME. */
uint64_t session_next_time(struct delivery *delivery);

/* Delivers the stored ones up to and including `time`. Call it while no worker runs. */
void session_deliver_until(struct delivery *delivery, uint64_t time);
