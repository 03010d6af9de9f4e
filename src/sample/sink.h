/*
 * A sink is where the pipeline delivers a recording. Several workers call it at once, each with
 * its own number, so a sink keeps its tables per worker and merges them afterwards.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "sample/moment.h"
#include "sample/record.h"

/* The pipeline skips the work that a sink does not ask for. */
struct sink_needs {
    bool order;         /* each worker gets time-ordered batches, and `write` runs in that order */
    bool one_worker;    /* with `order`: worker 0 gets everything */
    bool file_order;    /* with `order`: as stored rather than by time */
    bool location;      /* sample.location */
    bool addr_location; /* sample.addr_location */
    bool frames;        /* sample.frames, unwound where the recording calls for it */
    bool branches;      /* sample.resolved_branches */
    bool filtered_out;  /* also the samples that task, binary and symbol filters reject */
    bool totals_only;   /* samples that differ only in time may come as one, with a `count` */
    bool instruction_details; /* sample.call_depth and sample.instruction, from a trace */
};

struct sink_worker {
    unsigned number;      /* below the session's `jobs` */
    struct buffer output; /* what a sink appends here reaches `write` */
    struct resolver *resolver;
    struct moment record_moment; /* during a call of `record` */
};

/*
 * Exact totals from a trace: `count` times, execution ran straight from `first` to `last`, and
 * then took a branch to `target` or, with BRANCH_NONE, went on to the next instruction.
 */
struct flow {
    location_id first, last, target;
    enum branch_kind kind;
    uint64_t count;
    uint64_t cycles; /* the sum of the cycle counts that fell on `last` */
    const struct task *task;
    uint64_t time; /* as `round_time` gave it; NO_TIME without that */
};

struct sink {
    void *context;
    struct sink_needs needs;

    /* All optional. `start` runs once, when the events are known, and may change `needs`. */
    struct error *(*start)(void *context, const event_list *events, struct sink_needs *needs);
    void (*sample)(void *context, struct sink_worker *worker, const struct sample *sample);

    /* Every other record. `task` is the thread of its origin, once the record has had effect. */
    void (*record)(void *context, struct sink_worker *worker, const struct record *record,
                   const struct task *task);

    /* If set, and --itrace does not ask for samples, a trace comes as flows instead. */
    void (*flow)(void *context, struct sink_worker *worker, const struct flow *flow);

    /* One call at a time. An error ends the run. */
    struct error *(*write)(void *context, const struct buffer *output);

    /* Between the windows of a stream, while no worker runs. An error ends the run. */
    struct error *(*pause)(void *context);

    /* Flows whose times this rounds to different values are counted apart. */
    uint64_t (*round_time)(void *context, struct sink_worker *worker, uint64_t time);
};
