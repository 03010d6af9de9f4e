/* A thread's call stack, as far as the calls and returns in a trace show it. */
#pragma once

#include "hwtrace/path.h"

struct call_frame {
    uint64_t return_address;
    uint8_t cpu_mode; /* of the caller */
    bool is_exception;
};

struct call_stack {
    VECTOR(struct call_frame) frames; /* oldest first */
    uint32_t forgotten;               /* still older ones, dropped to bound the stack */
    uint64_t stopped_at;              /* where the thread was going when its trace last ended */
};

static inline uint32_t call_stack_depth(const struct call_stack *stack)
{
    return stack->forgotten + (uint32_t)stack->frames.count;
}

void call_stack_take_step(struct call_stack *stack, const struct code_block *block,
                          struct step_branch branch, enum cpu_mode cpu_mode);
void call_stack_take_run(struct call_stack *stack, const struct block_table *table,
                         const step_id *steps, const struct segment *run);
void call_stack_take_exception(struct call_stack *stack, const struct segment *exception);

/* Tracing starts again at `address`. Keeps the frames that still hold, if that can be told. */
void call_stack_resume(struct call_stack *stack, uint64_t address);

/* Writes a call chain of up to `size` addresses, with context markers; returns its length. */
size_t call_stack_chain(const struct call_stack *stack, uint64_t ip, enum cpu_mode cpu_mode,
                        unsigned size, uint64_t *chain);

void call_stack_copy(struct call_stack *copy, const struct call_stack *stack);
