/* The last step for every source of samples: resolve what the sink needs, filter, and call it. */
#pragma once

#include "base/sequencer.h"
#include "pipeline/branch_selector.h"
#include "pipeline/session.h"

struct delivery_worker {
    _Alignas(CACHE_LINE) struct sink_worker sink_worker;
    VECTOR(struct resolved_branch) branches;
    struct stack_builder *stack_builder;
    struct branch_selector branch_selector;
    struct filter_cache filter_cache;
};

struct delivery {
    struct session *session;
    struct sink sink;      /* with the needs that its `start` settled on */
    struct filter *filter; /* NULL if it lets everything through */
    unsigned jobs;
    struct delivery_worker *workers;
    struct sequencer *sequencer;
    uint64_t next_batch; /* the number for the next batch; its source guards this */
};

/* Starts the sink. Finish the delivery only if that succeeds. */
struct error *delivery_start(struct delivery *delivery, struct session *session,
                             const struct sink *sink, struct filter *filter);

/* Returns the error that stopped the sink's output, if one did. */
struct error *delivery_finish(struct delivery *delivery);

/*
 * Sets the sample's `task`, unless the source has, and the rest of its resolved fields. `order` is
 * its place in the input, as in struct moment.
 */
void delivery_sample(struct delivery *delivery, unsigned number, struct sample *sample,
                     uint64_t order);
void delivery_record(struct delivery *delivery, unsigned number, const struct record *record,
                     uint64_t order);
void delivery_record_at(struct delivery *delivery, unsigned number, const struct record *record,
                        struct moment when);

/* Hands on what the sink wrote during a batch. False if the run should stop. */
bool delivery_end_batch(struct delivery *delivery, unsigned number, uint64_t batch);

/* When the next stored sample or record that the sink wants is due, or LAST_MOMENT. */
struct moment session_next_moment(struct delivery *delivery);

/* Delivers the stored ones up to and including `limit`. Call it while no worker runs. */
void session_deliver_until(struct delivery *delivery, struct moment limit);
