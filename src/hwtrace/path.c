#include "hwtrace/path.h"

void path_release(struct path *path)
{
    vector_release(&path->steps);
    vector_release(&path->segments);
}

uint64_t path_infer_return(const struct path *path, const struct block_table *table)
{
    const struct trace_context *context = vector_last(&path->segments)->context;
    AUTO_VECTOR VECTOR(uint64_t) returns = {0}; /* the targets of those without a call yet */
    for (size_t at = path->segments.count; at-- && path->segments.items[at].kind != SEGMENT_GAP;) {
        const struct segment *run = &path->segments.items[at];
        const step_id *steps = path->steps.items + run->first_step;
        if (run->context->task.tid != context->task.tid ||
            run->context->cpu_mode != context->cpu_mode)
            continue;
        for (size_t index = run->step_count; index--;) {
            struct step_branch branch = run_branch(table, steps, run, index);
            if (branch.kind == BRANCH_RETURN)
                vector_push(&returns, branch.target);
            if (!returns.count ||
                (branch.kind != BRANCH_CALL && branch.kind != BRANCH_INDIRECT_CALL))
                continue;
            const struct code_block *call = block_of(table, steps[index]);
            uint64_t after_call = block_start(call) + call->size;
            if (--returns.count == 0)
                return after_call;
            if (returns.items[returns.count] != after_call)
                return 0;
        }
    }
    return 0;
}
