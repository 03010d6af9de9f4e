/* Fork-join parallelism. The caller is worker 0, so one job starts no thread. */
#pragma once

#include <stddef.h>

enum { PARALLEL_MOST_JOBS = 256 };

/* The processors that this process may run on. */
unsigned parallel_default_jobs(void);

/*
 * Calls task(context, worker, index) for every index below `count`, on up to `jobs` threads, and
 * returns when all are done. Indexes start in increasing order. `worker` is below `jobs`, and no
 * two tasks with the same `worker` run at once.
 */
typedef void parallel_task(void *context, unsigned worker, size_t index);
void parallel_for(unsigned jobs, size_t count, parallel_task *task, void *context);
