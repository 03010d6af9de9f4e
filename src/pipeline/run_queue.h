/* The runs that wait for a worker, handed out in batches: as stored, or merged by time. */
#pragma once

#include "pipeline/scan.h"

struct run_queue {
    const struct record_clock *clock;
    bool merges_by_time;
    run_list heap;
};

void run_queue_push(struct run_queue *queue, struct run run);

/* What must have been reached before the next batch can be taken; LAST_MOMENT if there is none. */
struct moment run_queue_next_moment(const struct run_queue *queue);

/* Fills `batch` with the next pieces of runs, none later than `limit`. False if there are none. */
bool run_queue_take(struct run_queue *queue, struct moment limit, run_list *batch);

/* What the waiting runs still need: their oldest block and their earliest time. */
struct backlog {
    uint64_t block, time;
};
struct backlog run_queue_backlog(const struct run_queue *queue);
