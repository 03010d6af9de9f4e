#include "pipeline/jit_schedule.h"

void jit_schedule_add(jit_schedule *schedule, struct object *jitdump, struct thread_id thread,
                      struct moment when)
{
    struct jit_queue queue = {.thread = thread, .order = when.order};
    object_jit_mappings(jitdump, when.time, &queue.mappings);
    if (queue.mappings.count)
        vector_push(schedule, queue);
}

static struct moment next_moment(const struct jit_queue *queue)
{
    return (struct moment){queue->mappings.items[queue->next].time, queue->order};
}

void jit_schedule_apply(jit_schedule *schedule, struct timeline *timeline, struct moment limit)
{
    while (schedule->count) {
        struct jit_queue *first = schedule->items;
        VECTOR_FOR_EACH (queue, schedule)
            if (moment_is_before(next_moment(queue), next_moment(first)))
                first = queue;
        struct moment when = next_moment(first);
        if (moment_is_before(limit, when))
            return;
        timeline_map(timeline, when, first->thread, first->mappings.items[first->next++].mapping,
                     false);
        if (first->next == first->mappings.count) {
            vector_release(&first->mappings);
            *first = schedule->items[--schedule->count];
        }
    }
}

void jit_schedule_release(jit_schedule *schedule)
{
    VECTOR_FOR_EACH (queue, schedule)
        vector_release(&queue->mappings);
    vector_release(schedule);
}
