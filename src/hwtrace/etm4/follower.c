#include "hwtrace/etm4/follower.h"

#include "base/number.h"

enum {
    CONFIG_CONTEXT_ID = 1 << 6,
    CONFIG_RETURN_STACK = 1 << 12,
    CONFIG_HOST_CONTEXT_ID_AS_VMID = 1 << 7 | 1 << 15,
    IDR2_WAITS_ARE_TRACED_SHIFT = 31,
    /* A source address further ahead than this is damage, not straight-line code. */
    MOST_UNTOLD_BYTES = 1 << 16,
};

enum {
    EXCEPTION_RESET = 0,
    EXCEPTION_DEBUG_HALT = 1,
    EXCEPTION_CALL = 2,
    EXCEPTION_SYSTEM_ERROR = 4,
    EXCEPTION_IRQ = 14,
    EXCEPTION_FIQ = 15,
    M_EXCEPTION_FIRST_FAULT = 3,
    M_EXCEPTION_SVC = 11,
    M_EXCEPTION_PENDSV = 14,
};

/* Offsets in an AArch64 vector table. */
enum { VECTORS_FROM_A64 = 0x400, VECTORS_FROM_A32 = 0x600, VECTOR_IRQ = 0x80 };

/* What an M-profile core reports when one exception follows straight on another. */
#define M_TAIL_CHAIN_ADDRESS 0xfffffffe

void etm4_follower_begin(struct etm4_follower *follower, struct path_builder *builder)
{
    const struct trace_unit *unit = builder->origin.unit;
    *follower = (struct etm4_follower){builder, unit,
                                       .uses_return_stack = unit->config & CONFIG_RETURN_STACK};
}

static void push_return(struct etm4_return_stack *stack, uint64_t address)
{
    stack->top = (stack->top + 1) % ETM4_RETURN_STACK_SIZE;
    stack->addresses[stack->top] = address;
    stack->count = MIN(stack->count + 1, ETM4_RETURN_STACK_SIZE);
}

static void pop_any_return(struct etm4_follower *follower)
{
    struct etm4_return_stack *stack = &follower->return_stack;
    if (stack->may_pop && stack->count) {
        path_go_to(follower->builder, stack->addresses[stack->top]);
        stack->top = (stack->top + ETM4_RETURN_STACK_SIZE - 1) % ETM4_RETURN_STACK_SIZE;
        stack->count--;
    }
    stack->may_pop = false;
}

/* `block` is NULL if the way was lost; calls and returns in unseen code are taken to balance. */
static void note_waypoint(struct etm4_follower *follower, const struct code_block *block,
                          bool taken)
{
    struct etm4_return_stack *stack = &follower->return_stack;
    if (!follower->uses_return_stack || !block || !taken || block->branch == BRANCH_NONE)
        return;
    stack->may_pop = !branch_is_direct(block->branch);
    if (block->branch == BRANCH_CALL || block->branch == BRANCH_INDIRECT_CALL)
        push_return(stack, block->address + block->size);
}

static void follow_atoms(struct etm4_follower *follower, uint32_t atoms)
{
    for (; follower->has_context && atoms > 1; atoms >>= 1) {
        pop_any_return(follower);
        note_waypoint(follower, path_pass_waypoint(follower->builder, atoms & 1), atoms & 1);
    }
}

static void follow_context(struct etm4_follower *follower, const struct etm4_context *context)
{
    const struct trace_unit *unit = follower->unit;
    /* A kernel at EL2 keeps thread IDs where the trace unit looks for a VMID; EL1 is a guest's. */
    bool is_at_el2 =
        (unit->config & CONFIG_HOST_CONTEXT_ID_AS_VMID) == CONFIG_HOST_CONTEXT_ID_AS_VMID;
    enum cpu_mode mode = context->exception_level == 0 ? CPU_MODE_USER : CPU_MODE_KERNEL;
    if (is_at_el2 && context->exception_level == 1)
        mode = CPU_MODE_GUEST_KERNEL;
    follower->has_context = true;
    path_set_state(follower->builder,
                   (struct processor_state){
                       .cpu_mode = mode,
                       .is_64_bit = context->is_64_bit,
                       .traces_waits = unit->idr2 >> IDR2_WAITS_ARE_TRACED_SHIFT,
                       .has_context_id = is_at_el2 || unit->config & CONFIG_CONTEXT_ID,
                       .context_id = is_at_el2 ? context->vmid : context->context_id,
                   });
}

static uint64_t address_of(const struct etm4_follower *follower, const struct etm4_packet *element)
{
    bool is_32_bit = follower->has_context && !follower->builder->state.is_64_bit;
    return is_32_bit && element->has_context ? (uint32_t)element->address : element->address;
}

static void go_to(struct etm4_follower *follower, uint64_t address)
{
    follower->return_stack.may_pop = false;
    /* After a Trace Info, the trace unit pushes nothing until it has given an address. */
    if (follower->awaits_first_address)
        follower->return_stack.count = 0;
    follower->awaits_first_address = false;
    path_go_to(follower->builder, address);
}

/* A Q element gives only how many instructions ran and where that led. */
static void follow_q(struct etm4_follower *follower, const struct etm4_packet *q, uint64_t target)
{
    struct path_builder *builder = follower->builder;
    if (!follower->has_context || !builder->has_address)
        return;
    /* The way is plain only if no branch came before the last instruction. */
    uint64_t address = builder->address, remaining = q->count;
    while (remaining && address - builder->address < MOST_UNTOLD_BYTES) {
        const struct code_block *block =
            block_of(builder->reader->table, code_view_find(builder->view, address));
        if (!block->code || (remaining > block->instructions && block->branch != BRANCH_NONE))
            break;
        unsigned passed = (unsigned)MIN(remaining, block->instructions);
        address += block_instruction_offset(block, passed);
        remaining -= passed;
        if (!remaining && (address == target ||
                           (passed == block->instructions && block->branch != BRANCH_NONE))) {
            bool taken = address != target || block->branch != BRANCH_CONDITIONAL_JUMP;
            note_waypoint(follower,
                          path_run_until(builder, without_thumb_bit(address), true, taken), taken);
            return;
        }
    }
    path_break(builder, PROBLEM_UNTOLD_PATH, q->count);
}

/* The branch at this address was taken, and none before it. */
static void follow_source_address(struct etm4_follower *follower, uint64_t source)
{
    struct path_builder *builder = follower->builder;
    if (!follower->has_context)
        return;
    if (builder->has_address) /* only a branch can change the instruction set */
        source = without_thumb_bit(source) | (builder->address & THUMB_BIT);
    if (!builder->has_address || source - builder->address > MOST_UNTOLD_BYTES)
        path_go_to(builder, source);
    const struct code_block *block =
        block_of(builder->reader->table, code_view_find(builder->view, source));
    uint64_t end = without_thumb_bit(source) + (block->code ? block_instruction_size(block, 0) : 4);
    note_waypoint(follower, path_run_until(builder, end, true, true), true);
}

static enum branch_kind exception_kind(const struct etm4_follower *follower, uint32_t number,
                                       uint64_t return_address)
{
    const struct path_builder *builder = follower->builder;
    if (follower->unit->is_m_profile) {
        if (number == M_EXCEPTION_SVC)
            return BRANCH_SYSCALL;
        bool is_fault = number >= M_EXCEPTION_FIRST_FAULT && number < M_EXCEPTION_PENDSV;
        return is_fault ? BRANCH_EXCEPTION : BRANCH_INTERRUPT;
    }
    switch (number) {
    case EXCEPTION_CALL: /* SVC, HVC or SMC, of which only the first exists at EL0 */
        return builder->state.cpu_mode == CPU_MODE_USER ||
                       code_view_follows_syscall(builder->view, return_address)
                   ? BRANCH_SYSCALL
                   : BRANCH_EXCEPTION;
    case EXCEPTION_RESET:
    case EXCEPTION_DEBUG_HALT:
    case EXCEPTION_SYSTEM_ERROR:
    case EXCEPTION_IRQ:
    case EXCEPTION_FIQ:
        return BRANCH_INTERRUPT;
    default:
        return BRANCH_EXCEPTION;
    }
}

static void follow_exception(struct etm4_follower *follower, const struct etm4_packet *element)
{
    uint64_t address = element->has_address ? address_of(follower, element) : 0;
    if (follower->unit->is_m_profile && without_thumb_bit(address) == M_TAIL_CHAIN_ADDRESS)
        address = 0;
    if (address && element->at_branch_target)
        go_to(follower, address);
    pop_any_return(follower);
    if (!follower->has_context)
        return;
    if (address)
        path_run_until(follower->builder, without_thumb_bit(address), false, false);
    enum branch_kind kind = element->kind == ETM4_TRANSACTION_FAILURE
                                ? BRANCH_TRANSACTION_ABORT
                                : exception_kind(follower, element->count, address);
    path_take_exception(follower->builder, kind, without_thumb_bit(address));
    /* Other exceptions from user space may be routed past the kernel. */
    const struct processor_state *state = &follower->builder->state;
    bool is_irq = kind == BRANCH_INTERRUPT && element->count == EXCEPTION_IRQ;
    if (state->cpu_mode == CPU_MODE_USER && (kind == BRANCH_SYSCALL || is_irq))
        path_expect_vector(follower->builder,
                           (state->is_64_bit ? VECTORS_FROM_A64 : VECTORS_FROM_A32) +
                               is_irq * VECTOR_IRQ);
}

static void forget_returns(struct etm4_follower *follower)
{
    pop_any_return(follower);
    follower->return_stack.count = 0;
}

void etm4_follow(struct etm4_follower *follower, const struct etm4_packet *element)
{
    if (element->kind == ETM4_ADDRESS && follower->open_q.kind == ETM4_Q) {
        follow_q(follower, &follower->open_q, element->address);
        follower->open_q.kind = ETM4_INVALID;
    }
    if (element->has_context)
        follow_context(follower, &element->context);
    switch (element->kind) {
    case ETM4_ATOMS:
        follow_atoms(follower, element->atoms);
        break;
    case ETM4_ADDRESS:
        go_to(follower, address_of(follower, element));
        break;
    case ETM4_SOURCE_ADDRESS:
        pop_any_return(follower);
        follow_source_address(follower, element->address);
        break;
    case ETM4_Q:
        pop_any_return(follower);
        if (element->has_address) {
            follow_q(follower, element, element->address);
            go_to(follower, element->address);
        } else {
            follower->open_q = *element;
        }
        break;
    case ETM4_EXCEPTION:
    case ETM4_TRANSACTION_FAILURE:
        follow_exception(follower, element);
        break;
    case ETM4_EXCEPTION_RETURN:
        path_mark_exception_return(follower->builder);
        break;
    case ETM4_TIMESTAMP:
        path_set_timestamp(follower->builder, element->value);
        break;
    case ETM4_CYCLE_COUNT:
        path_add_cycles(follower->builder, element->has_cycles ? element->cycles : 0);
        break;
    case ETM4_TRACE_INFO:
        follower->awaits_first_address = true;
        break;
    case ETM4_TRACE_ON:
        forget_returns(follower);
        if (follower->awaits_first_address)
            path_pause(follower->builder);
        else
            path_break(follower->builder, PROBLEM_NONE, 0);
        break;
    default:
        break;
    }
}

void etm4_follower_lose(struct etm4_follower *follower, enum trace_problem problem, uint64_t lost)
{
    path_break(follower->builder, problem, lost);
    etm4_follower_begin(follower, follower->builder);
}
