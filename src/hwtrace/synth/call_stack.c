#include "hwtrace/synth/call_stack.h"

#include "hwtrace/synth/itrace.h"

enum { MOST_FRAMES = 2 * ITRACE_MOST_ENTRIES };

static void push(struct call_stack *stack, struct call_frame frame)
{
    if (stack->frames.count == MOST_FRAMES) {
        struct call_frame *frames = stack->frames.items;
        stack->frames.count = MOST_FRAMES / 2;
        stack->forgotten += MOST_FRAMES / 2;
        memcpy(frames, frames + MOST_FRAMES / 2, MOST_FRAMES / 2 * sizeof *frames);
    }
    vector_push(&stack->frames, frame);
}

/* A return may skip frames, as longjmp does, but cannot leave an exception handler. */
static void return_to(struct call_stack *stack, uint64_t target)
{
    if (!stack->frames.count && stack->forgotten)
        stack->forgotten--;
    for (size_t at = stack->frames.count; at-- && !stack->frames.items[at].is_exception;) {
        if (stack->frames.items[at].return_address == target || !target) {
            stack->frames.count = at;
            return;
        }
    }
}

/* If the exception's entry was not seen, every known frame is the handler's. */
static void leave_exception(struct call_stack *stack)
{
    while (stack->frames.count)
        if (stack->frames.items[--stack->frames.count].is_exception)
            return;
    stack->forgotten = 0;
}

void call_stack_take_step(struct call_stack *stack, const struct code_block *block,
                          struct step_branch branch, enum cpu_mode cpu_mode)
{
    switch (branch.kind) {
    case BRANCH_CALL:
    case BRANCH_INDIRECT_CALL:
        push(stack, (struct call_frame){block_start(block) + block->size, cpu_mode});
        break;
    case BRANCH_RETURN:
        return_to(stack, branch.target);
        break;
    case BRANCH_INDIRECT_JUMP: /* such as `mov pc, lr` */
        if (stack->frames.count && vector_last(&stack->frames)->return_address == branch.target)
            return_to(stack, branch.target);
        break;
    case BRANCH_SYSCALL_RETURN:
    case BRANCH_EXCEPTION_RETURN:
        leave_exception(stack);
        break;
    default:
        break;
    }
}

void call_stack_take_run(struct call_stack *stack, const struct block_table *table,
                         const step_id *steps, const struct segment *run)
{
    for (size_t index = 0; index < run->step_count; index++) {
        const struct code_block *block = block_of(table, steps[index]);
        if (block->branch > BRANCH_CONDITIONAL_JUMP)
            call_stack_take_step(stack, block, run_branch(table, steps, run, index),
                                 run->context->cpu_mode);
    }
    stack->stopped_at = run->target;
}

void call_stack_take_exception(struct call_stack *stack, const struct segment *exception)
{
    if (exception->branch != BRANCH_TRANSACTION_ABORT)
        push(stack, (struct call_frame){exception->address, exception->context->cpu_mode, true});
    stack->stopped_at = exception->target;
}

void call_stack_resume(struct call_stack *stack, uint64_t address)
{
    if (address == stack->stopped_at)
        return;
    for (size_t at = stack->frames.count; at--;) {
        if (stack->frames.items[at].return_address == address) {
            stack->frames.count = at;
            return;
        }
    }
    stack->frames.count = stack->forgotten = 0;
}

static uint64_t context_marker(enum cpu_mode cpu_mode, uint64_t address)
{
    /* Protocols that do not give the mode are 32-bit ones, whose kernels start about here. */
    const uint64_t usual_32_bit_kernel_start = 0xbf000000;
    if (cpu_mode == CPU_MODE_UNKNOWN)
        return address >= usual_32_bit_kernel_start ? PERF_CONTEXT_KERNEL : PERF_CONTEXT_USER;
    return cpu_mode == CPU_MODE_USER     ? PERF_CONTEXT_USER
           : cpu_mode == CPU_MODE_KERNEL ? PERF_CONTEXT_KERNEL
                                         : PERF_CONTEXT_GUEST_KERNEL;
}

size_t call_stack_chain(const struct call_stack *stack, uint64_t ip, enum cpu_mode cpu_mode,
                        unsigned size, uint64_t *chain)
{
    struct call_frame frame = {ip, cpu_mode};
    size_t length = 0, next = stack->frames.count;
    for (uint64_t context = 0;;) {
        uint64_t marker = context_marker(frame.cpu_mode, frame.return_address);
        if (marker != context)
            chain[length++] = context = marker;
        chain[length++] = frame.return_address;
        if (!--size || !next)
            return length;
        frame = stack->frames.items[--next];
    }
}

void call_stack_copy(struct call_stack *copy, const struct call_stack *stack)
{
    vector_reserve(&copy->frames, stack->frames.count);
    copy->frames.count = stack->frames.count;
    if (stack->frames.count)
        memcpy(copy->frames.items, stack->frames.items,
               stack->frames.count * sizeof *stack->frames.items);
    copy->forgotten = stack->forgotten;
    copy->stopped_at = stack->stopped_at;
}
