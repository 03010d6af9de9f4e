#include "view/stacks/wall_time.h"

#include "base/text.h"

bool event_samples_switches(const struct event *event)
{
    return text_starts_with(event->name, "sched:sched_switch") ||
           (event->attr.type == PERF_TYPE_SOFTWARE &&
            event->attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES);
}

static uint32_t common_ancestor(const struct stack_set *set, uint32_t a, uint32_t b)
{
    /* Parents come before their children. */
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = set->nodes.items[*later].parent;
    }
    return a;
}

static uint32_t estimate_node(const struct stack_set *set, const struct stack_thread *thread,
                              size_t next)
{
    if (!next || next == thread->samples.count)
        return ROOT_NODE;
    return common_ancestor(set, thread->samples.items[next - 1].node,
                           thread->samples.items[next].node);
}

static struct thread_wait place_wait(const struct stack_set *set, const struct stack_thread *thread,
                                     const struct stack_switch *out, uint64_t ran_from,
                                     uint32_t switch_event)
{
    const struct stack_sample *samples = thread->samples.items;
    size_t next = PARTITION_POINT(i, thread->samples.count, samples[i].time <= out->time);
    bool is_exact =
        next && samples[next - 1].event == switch_event && samples[next - 1].time >= ran_from;
    return (struct thread_wait){
        .time = out->time,
        .length = out[1].time - out->time,
        .node = is_exact ? samples[next - 1].node : estimate_node(set, thread, next),
        .kind = out->kind == SWITCH_OUT_PREEMPTED ? WAIT_PREEMPTED
                : is_exact                        ? WAIT_BLOCKED
                                                  : WAIT_BLOCKED_NEARBY,
    };
}

struct wall_time wall_time_of(const struct stack_set *set, const struct stack_thread *thread,
                              uint32_t switch_event)
{
    struct wall_time wall = {0};
    /* Every processor's idle task is thread 0, and it waits for nothing. */
    if (thread->tid <= 0)
        return wall;
    /* Before the first switch and after the last, only samples show that it ran. */
    uint64_t ran_from = thread->samples.count ? thread->samples.items[0].time : NO_TIME;
    uint64_t last_sample = thread->samples.count ? vector_last(&thread->samples)->time : 0;
    VECTOR_FOR_EACH (change, &thread->switches) {
        if (change->kind == SWITCH_IN) {
            ran_from = change->time;
            continue;
        }
        if (ran_from < change->time)
            wall.running += change->time - ran_from;
        if (change != vector_last(&thread->switches) && change[1].kind == SWITCH_IN &&
            change[1].time != NO_TIME)
            vector_push(&wall.waits, place_wait(set, thread, change, ran_from, switch_event));
        ran_from = NO_TIME;
    }
    if (ran_from < last_sample && last_sample != NO_TIME)
        wall.running += last_sample - ran_from;
    return wall;
}

void wall_time_release(struct wall_time *wall)
{
    vector_release(&wall->waits);
}
