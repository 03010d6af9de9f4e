#include "base/parallel.h"

#include <sched.h>

#include "base/lock.h"
#include "base/number.h"

struct team {
    parallel_task *task;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
};

unsigned parallel_default_jobs(void)
{
    cpu_set_t cpus;
    /* This fails only where there are more processors than the set holds. */
    if (sched_getaffinity(0, sizeof cpus, &cpus) != 0)
        return PARALLEL_MOST_JOBS;
    return (unsigned)MIN(CPU_COUNT(&cpus), PARALLEL_MOST_JOBS);
}

static void work(struct team *team, unsigned worker)
{
    for (size_t index; (index = team->next_index++) < team->count;)
        team->task(team->context, worker, index);
}

static void *run_thread(void *argument)
{
    struct team *team = argument;
    work(team, ++team->next_worker);
    return NULL;
}

void parallel_for(unsigned jobs, size_t count, parallel_task *task, void *context)
{
    struct team team = {.task = task, .context = context, .count = count};
    pthread_t threads[PARALLEL_MOST_JOBS];
    size_t wanted = MIN(MIN(jobs, count), (size_t)PARALLEL_MOST_JOBS), started = 0;
    /* Where threads are refused, those that did start do all the work. */
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, run_thread, &team) == 0)
        started++;
    work(&team, 0);
    while (started)
        pthread_join(threads[--started], NULL);
}
