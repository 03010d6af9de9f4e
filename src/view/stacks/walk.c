#include "view/stacks/walk.h"

#include "base/number.h"
#include "base/radix_sort.h"
#include "view/stacks/wall_time.h"

/* For a thread with too few samples to tell. */
enum { USUAL_INTERVAL_NS = 250000, INTERVALS_LOOKED_AT = 255 };

uint32_t stack_path_move(stack_path *path, const struct stack_set *set, uint32_t node)
{
    size_t old_depth = path->count;
    uint32_t depth = set->nodes.items[node].depth;
    vector_reserve(path, depth);
    path->count = depth;
    for (; depth && (depth > old_depth || path->items[depth - 1] != node); depth--) {
        path->items[depth - 1] = node;
        node = set->nodes.items[node].parent;
    }
    return depth;
}

static int compare_comms(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

command_stacks stack_set_by_command(const struct stack_set *set, uint32_t event)
{
    AUTO_VECTOR VECTOR(const char *) comms = {0};
    VECTOR_FOR_EACH (thread, &set->threads)
        vector_push(&comms, thread->comm);
    vector_sort(&comms, compare_comms);
    AUTO_FREE size_t *ranks = NEW_ARRAY(size_t, comms.count);
    for (size_t i = 0; i < comms.count; i++)
        ranks[i] = PARTITION_POINT(at, comms.count,
                                   strcmp(comms.items[at], set->threads.items[i].comm) < 0);

    AUTO_FREE struct keyed_item *order = NEW_ARRAY(struct keyed_item, 2 * set->weights.count);
    size_t count = 0;
    VECTOR_FOR_EACH (weight, &set->weights) {
        if (weight->event == event)
            order[count++] = (struct keyed_item){ranks[weight->thread], weight};
    }
    radix_sort(order, order + count, count);
    command_stacks stacks = {0};
    for (size_t i = 0; i < count; i++) {
        const struct stack_weight *weight = order[i].item;
        const char *comm = set->threads.items[weight->thread].comm;
        if (!i || vector_last(&stacks)->comm != comm || vector_last(&stacks)->node != weight->node)
            vector_push(&stacks, (struct command_stack){comm, weight->node});
        profile_weight_add(&vector_last(&stacks)->weight, weight->weight);
    }
    return stacks;
}

/* The higher it is, the better the thread's name suits its process. */
static uint64_t naming_rank(const struct stack_thread *thread)
{
    if (thread->tid != thread->pid)
        return 0;
    return thread->samples.count ? MAX(vector_last(&thread->samples)->time, 2U) : 1;
}

const char **stack_set_process_names(const struct stack_set *set)
{
    const struct stack_thread *threads = set->threads.items;
    const char **names = NEW_ARRAY(const char *, set->threads.count);
    for (size_t first = 0, end = 0; first < set->threads.count;) {
        const struct stack_thread *best = &threads[first];
        for (; end < set->threads.count && threads[end].pid == best->pid &&
               threads[end].input == best->input;
             end++) {
            if (naming_rank(&threads[end]) > naming_rank(best))
                best = &threads[end];
        }
        while (first < end)
            names[first++] = best->comm;
    }
    return names;
}

static uint64_t time_in(const struct stack_input *input, uint64_t time)
{
    return time == NO_TIME || time < input->first_time ? 0 : time - input->first_time;
}

static uint64_t median_interval(const stack_spans *spans)
{
    struct keyed_item gaps[2 * INTERVALS_LOOKED_AT];
    size_t count = 0, step = spans->count / INTERVALS_LOOKED_AT + 1;
    for (size_t i = 1; i < spans->count; i += step)
        gaps[count++] = (struct keyed_item){spans->items[i].start - spans->items[i - 1].start};
    radix_sort(gaps, gaps + count, count);
    return count > 2 ? gaps[(count - 1) / 2].key : USUAL_INTERVAL_NS;
}

/* Lays out spans that start together. `interval` is how long each lasts, or 0 for its period. */
static void lay_out(struct stack_span *spans, size_t count, uint64_t next_start, uint64_t interval)
{
    uint64_t at = spans->start, room = next_start - at;
    for (size_t i = 0; i < count; i++) {
        uint64_t wanted = interval ?: MAX(spans[i].sample->period, 1U), share = room / count;
        spans[i].start = at;
        if (next_start == UINT64_MAX || share / 2 > wanted)
            at += MIN(wanted, share);
        else
            at = i + 1 == count ? next_start : at + share;
        spans[i].end = at;
    }
}

void stack_thread_running(const struct stack_set *set, const struct stack_thread *thread,
                          uint32_t event, stack_spans *spans)
{
    const struct stack_input *input = &set->inputs.items[thread->input];
    spans->count = 0;
    VECTOR_FOR_EACH (sample, &thread->samples) {
        if (sample->event == event)
            vector_push(spans, (struct stack_span){time_in(input, sample->time), .sample = sample});
    }
    bool lasts_its_period = set->events.items[event].counts_nanoseconds || input->is_trace ||
                            input->first_time == NO_TIME;
    uint64_t interval = lasts_its_period ? 0 : median_interval(spans);
    for (size_t first = 0, end = 0; first < spans->count; first = end) {
        while (end < spans->count && spans->items[end].start == spans->items[first].start)
            end++;
        lay_out(spans->items + first, end - first,
                end < spans->count ? spans->items[end].start : UINT64_MAX, interval);
    }
}

void stack_thread_waiting(const struct stack_set *set, const struct stack_thread *thread,
                          stack_spans *spans)
{
    const struct stack_input *input = &set->inputs.items[thread->input];
    spans->count = 0;
    CLEANUP(wall_time_release) struct wall_time wall = wall_time_of(set, thread, NO_ID);
    VECTOR_FOR_EACH (wait, &wall.waits) {
        uint64_t end = time_in(input, wait->time + wait->length);
        if (end)
            vector_push(spans, (struct stack_span){time_in(input, wait->time), end,
                                                   .is_preempted = wait->kind == WAIT_PREEMPTED});
    }
}
