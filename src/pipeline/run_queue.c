#include "pipeline/run_queue.h"

/* Small enough that a batch's text stays in a core's cache, large enough to make locking rare. */
enum { BATCH_RECORDS = 256, BATCH_BYTES = 64 << 10, PREFETCH_BYTES = 1024 };

static bool goes_first(const struct run_queue *queue, const struct run *a, const struct run *b)
{
    return queue->merges_by_time ? moment_is_before(a->first, b->first)
                                 : a->first.order < b->first.order;
}

void run_queue_push(struct run_queue *queue, struct run run)
{
    size_t at = queue->heap.count;
    vector_push(&queue->heap, run);
    struct run *heap = queue->heap.items;
    for (; at && goes_first(queue, &run, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = run;
}

/* The earlier child of `parent`, or NULL. */
static struct run *earlier_child(const struct run_queue *queue, size_t parent)
{
    size_t child = 2 * parent + 1;
    if (child >= queue->heap.count)
        return NULL;
    struct run *left = &queue->heap.items[child];
    return left + (child + 1 < queue->heap.count && goes_first(queue, left + 1, left));
}

/* Restores the heap after its top has moved on or been used up. */
static void settle_top(struct run_queue *queue)
{
    struct run *heap = queue->heap.items, *place = heap, *child;
    struct run moved = heap->at == heap->end ? heap[--queue->heap.count] : *heap;
    while ((child = earlier_child(queue, (size_t)(place - heap))) &&
           goes_first(queue, child, &moved)) {
        *place = *child;
        place = child;
    }
    *place = moved;
}

struct moment run_queue_next_moment(const struct run_queue *queue)
{
    if (!queue->heap.count)
        return LAST_MOMENT;
    const struct run *top = queue->heap.items;
    return queue->merges_by_time ? top->first : (struct moment){top->last_time, top->first.order};
}

/* Moves the top run past the records that come before every other run's; returns their number. */
static size_t advance_top(struct run_queue *queue, struct moment limit, size_t most)
{
    struct run *top = queue->heap.items;
    const struct run *rival = earlier_child(queue, 0);
    bool swap = queue->clock->recording->swap;
    size_t count = 0;
    do {
        memory_prefetch((const void *)((uintptr_t)top->at + PREFETCH_BYTES));
        size_t size = run_record_size(top, top->at, swap);
        top->position = run_record_position(top, top->at + size);
        top->at += size;
        top->first.order += size;
        count++;
        if (top->at == top->end)
            break;
        if (top->has_own_times)
            top->first.time = record_clock_time(queue->clock, top->at);
    } while (count < most && !moment_is_before(limit, top->first) &&
             (!rival || moment_is_before(top->first, rival->first)));
    return count;
}

bool run_queue_take(struct run_queue *queue, struct moment limit, run_list *batch)
{
    size_t room = queue->merges_by_time ? BATCH_RECORDS : BATCH_BYTES;
    batch->count = 0;
    while (room && queue->heap.count && !moment_is_before(limit, run_queue_next_moment(queue))) {
        struct run *top = queue->heap.items, *piece = vector_push(batch, *top);
        if (queue->merges_by_time) {
            room -= advance_top(queue, limit, room);
            piece->end = top->at;
        } else {
            room -= MIN(room, (size_t)(top->end - top->at));
            top->at = top->end;
        }
        settle_top(queue);
    }
    return batch->count;
}

struct backlog run_queue_backlog(const struct run_queue *queue)
{
    struct backlog backlog = {NO_BLOCK, NO_TIME};
    VECTOR_FOR_EACH (run, &queue->heap)
        backlog =
            (struct backlog){MIN(backlog.block, run->block), MIN(backlog.time, run->first.time)};
    return backlog;
}
