#include "hwtrace/hidden_returns.h"

enum { MOST_UNMATCHED_RETURNS = 1 << 16 };

struct search {
    const struct block_table *table;
    struct segment *sought;
    bool may_cross_switches;
    /* The targets of the later returns whose calls or exceptions have yet to be met. */
    VECTOR(uint64_t) returns, exception_returns;
};

/* Like the next two, false once the search is over. */
static bool pass_exception(struct search *search, const struct segment *exception)
{
    if (search->exception_returns.count)
        return exception->address ==
               search->exception_returns.items[--search->exception_returns.count];
    /* The handler of a fault often goes on somewhere else. */
    bool resumes = exception->branch == BRANCH_SYSCALL || exception->branch == BRANCH_INTERRUPT;
    if (resumes && search->sought->branch == BRANCH_EXCEPTION_RETURN && !search->returns.count)
        search->sought->target = exception->address;
    return false;
}

static bool pass_step(struct search *search, step_id step, struct step_branch branch)
{
    if (branch.kind == BRANCH_EXCEPTION_RETURN)
        vector_push(&search->exception_returns, branch.target);
    if (search->exception_returns.count) /* a handler's own calls do not matter */
        return search->exception_returns.count < MOST_UNMATCHED_RETURNS;
    if (branch.kind == BRANCH_RETURN)
        vector_push(&search->returns, branch.target);
    if (branch.kind != BRANCH_CALL && branch.kind != BRANCH_INDIRECT_CALL)
        return search->returns.count < MOST_UNMATCHED_RETURNS;

    const struct code_block *call = block_of(search->table, step);
    uint64_t after_call = block_start(call) + call->size;
    if (search->returns.count)
        return search->returns.items[--search->returns.count] == after_call;
    if (search->sought->branch == BRANCH_EXCEPTION_RETURN) /* from a function that never returns */
        return true;
    search->sought->target = after_call;
    return false;
}

static bool pass_segments(struct search *search, const struct path *path, size_t count)
{
    while (count--) {
        const struct segment *segment = &path->segments.items[count];
        if (segment->kind == SEGMENT_GAP)
            return false;
        if (segment->context->task.tid != search->sought->context->task.tid) {
            search->sought->target_predates_switch = true;
            if (!search->may_cross_switches)
                return false;
        } else if (segment->kind == SEGMENT_EXCEPTION) {
            if (!pass_exception(search, segment))
                return false;
        } else {
            const step_id *steps = path->steps.items + segment->first_step;
            for (size_t at = segment->step_count - (segment == search->sought); at--;)
                if (!pass_step(search, steps[at], run_branch(search->table, steps, segment, at)))
                    return false;
        }
    }
    return true;
}

static void resolve(const struct chunk *chunk, const struct path_builder *builder,
                    struct buffer *scratch, size_t index)
{
    /* Only timestamps can show that a thread did not run on another processor meanwhile. */
    const struct trace_origin *origin = &builder->origin;
    struct search search = {builder->reader->table, &builder->path->segments.items[index],
                            origin->timestamp_use != TIMESTAMPS_IGNORED ||
                                origin->input->units.count == 1};
    CLEANUP(path_release) struct path earlier = {0};
    bool goes_on = pass_segments(&search, builder->path, index + 1);
    while (goes_on && !chunk->is_first) {
        struct path_builder again;
        path_begin(&again, &earlier, builder->reader, *origin);
        chunk_decode(--chunk, &again, scratch);
        goes_on = pass_segments(&search, &earlier, earlier.segments.count);
    }
    vector_release(&search.returns);
    vector_release(&search.exception_returns);
}

void hidden_returns_resolve(const struct chunk *chunk, const struct path_builder *builder,
                            struct buffer *scratch)
{
    const struct segment *segments = builder->path->segments.items;
    for (size_t at = 0, count = builder->path->segments.count; at < count; at++) {
        const struct segment *run = &segments[at];
        if (!run->target && (at + 1 == count || segments[at + 1].kind == SEGMENT_GAP) &&
            (run->branch == BRANCH_RETURN || run->branch == BRANCH_EXCEPTION_RETURN))
            resolve(chunk, builder, scratch, at);
    }
}
