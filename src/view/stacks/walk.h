/* Ways to go through a finished stack set. */
#pragma once

#include "view/stacks/stack_set.h"

/* One stack at a time, as its nodes from the outermost. A zeroed path is the empty stack. */
typedef VECTOR(uint32_t) stack_path;

/* Returns how many leading nodes stayed. It takes time only for those that did not. */
uint32_t stack_path_move(stack_path *path, const struct stack_set *set, uint32_t node);

struct command_stack {
    const char *comm; /* pointers compare */
    uint32_t node;
    struct profile_weight weight;
};
typedef VECTOR(struct command_stack) command_stacks;

/* One event's weights, summed over the threads of each name, and sorted by name and node. */
command_stacks stack_set_by_command(const struct stack_set *set, uint32_t event);

/* By thread: the last name of its process's main thread. Release it with free(). */
const char **stack_set_process_names(const struct stack_set *set);

/* A stretch of time, in nanoseconds from the start of the thread's recording. */
struct stack_span {
    uint64_t start, end;
    const struct stack_sample *sample; /* NULL for time off the processor */
    bool is_preempted;
};
typedef VECTOR(struct stack_span) stack_spans;

/*
 * The time that each of a thread's samples stands for: until the next one if that follows at about
 * the usual interval, else that interval. Where there is no clock, a unit of the period takes a
 * nanosecond. Spans do not overlap. `spans` is emptied first.
 */
void stack_thread_running(const struct stack_set *set, const struct stack_thread *thread,
                          uint32_t event, stack_spans *spans);

/* Likewise from each switch out to the next switch in. */
void stack_thread_waiting(const struct stack_set *set, const struct stack_thread *thread,
                          stack_spans *spans);
