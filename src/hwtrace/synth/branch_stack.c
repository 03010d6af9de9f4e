#include "hwtrace/synth/branch_stack.h"

#include "base/number.h"

static struct branch_entry entry_of(uint64_t source, struct step_branch branch)
{
    enum { ABORT_FLAG = 8 };
    static const uint8_t types[BRANCH_KIND_COUNT] = {
        [BRANCH_JUMP] = PERF_BR_UNCOND,
        [BRANCH_CONDITIONAL_JUMP] = PERF_BR_COND,
        [BRANCH_INDIRECT_JUMP] = PERF_BR_IND,
        [BRANCH_CALL] = PERF_BR_CALL,
        [BRANCH_INDIRECT_CALL] = PERF_BR_IND_CALL,
        [BRANCH_RETURN] = PERF_BR_RET,
        [BRANCH_SYSCALL] = PERF_BR_SYSCALL,
        [BRANCH_SYSCALL_RETURN] = PERF_BR_SYSRET,
        [BRANCH_INTERRUPT] = PERF_BR_IRQ,
        [BRANCH_EXCEPTION_RETURN] = PERF_BR_ERET,
    };
    uint64_t flags = (uint64_t)types[branch.kind] << BRANCH_ENTRY_TYPE_SHIFT;
    return (struct branch_entry){
        source, branch.target, flags | (branch.kind == BRANCH_TRANSACTION_ABORT ? ABORT_FLAG : 0)};
}

static void add_cycles(struct branch_entry *entry, uint32_t cycles)
{
    uint64_t room = UINT16_MAX - branch_entry_info(entry).cycles;
    entry->flags += MIN((uint64_t)cycles, room) << BRANCH_ENTRY_CYCLES_SHIFT;
}

size_t branch_stack_collect(const struct block_table *table, const struct decoded_chunk *chunk,
                            const struct segment *segment, size_t step,
                            struct branch_entry *entries, size_t size)
{
    int32_t tid = segment->context->task.tid;
    size_t count = 0;
    for (;; segment--, step = segment_step_count(segment)) {
        if (segment->kind == SEGMENT_GAP || segment->context->task.tid != tid)
            return count;
        const step_id *steps = chunk->path.steps.items + segment->first_step;
        while (step--) {
            struct step_branch branch =
                segment->kind == SEGMENT_RUN
                    ? run_branch(table, steps, segment, step)
                    : (struct step_branch){segment->branch, segment->target};
            /* The oldest entry is complete only when the branch before it is met. */
            if (branch.kind != BRANCH_NONE && count == size)
                return count;
            if (branch.kind != BRANCH_NONE)
                entries[count++] =
                    entry_of(segment->kind == SEGMENT_RUN ? block_last(block_of(table, steps[step]))
                                                          : segment->source,
                             branch);
            /* Cycles go to the branch that ends their segment, or else to the next one taken. */
            if (segment->cycles && count && step + 1 == segment_step_count(segment))
                add_cycles(&entries[count - 1], segment->cycles);
        }
        if (segment == chunk->path.segments.items)
            break;
    }
    size_t more = chunk->earlier_tid == tid ? MIN(size - count, chunk->earlier_branches.count) : 0;
    if (more)
        memcpy(entries + count, chunk->earlier_branches.items, more * sizeof *entries);
    return count + more;
}
