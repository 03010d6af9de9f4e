#include "hwtrace/synth/stitcher.h"

#include "base/number.h"
#include "hwtrace/synth/branch_stack.h"

enum { MOST_NESTED_EXCEPTIONS = 8 };

struct stream_state {
    bool is_tracing;
    bool has_branched; /* no instruction has run since the last branch or exception */
    uint64_t last_instruction;
    const struct trace_context *context; /* of that instruction */
    uint64_t gap_count;
    uint64_t unsampled; /* instructions since the last sample */
    uint64_t next_sample_time;
    uint8_t problem; /* of the last segment, with its owner */
    const void *owner;
    VECTOR(struct branch_entry) branches; /* at the end of the last chunk */
    int32_t branches_tid;
};

struct open_exception {
    uint64_t return_address, gap_count;
    uint32_t stream;
    bool is_syscall;
};

struct thread_state {
    struct open_exception exceptions[MOST_NESTED_EXCEPTIONS];
    size_t exception_count;
    struct call_stack stack;
    struct call_stack *lent_stack; /* the copy that batch number `lent_to` works on */
    uint64_t lent_to;
    bool has_run, has_moved;
    uint32_t stream;           /* where it ran last */
    uint64_t gaps_before_move; /* that stream's, when it came there from another */
};

DEFINE_HASH_MAP(thread_state_map, uint64_t, struct thread_state *, hash_u64, EQUAL_SCALARS)

struct stitcher {
    const struct block_table *table;
    struct itrace itrace; /* its `skip` counts down */
    bool keeps_call_stacks;
    VECTOR(struct stream_state) streams;
    struct thread_state_map threads;
    VECTOR(struct call_stack *) copies;
    size_t copies_lent;
    uint64_t batch;
};

struct stitcher *stitcher_new(const struct block_table *table, const struct itrace *itrace,
                              bool keeps_call_stacks)
{
    struct stitcher *stitcher = NEW(struct stitcher);
    *stitcher = (struct stitcher){table, *itrace, keeps_call_stacks, .batch = 1};
    return stitcher;
}

void stitcher_free(struct stitcher *stitcher)
{
    VECTOR_FOR_EACH (stream, &stitcher->streams)
        vector_release(&stream->branches);
    HASH_MAP_FOR_EACH (thread, &stitcher->threads) {
        vector_release(&thread->value->stack.frames);
        free(thread->value);
    }
    VECTOR_FOR_EACH (copy, &stitcher->copies) {
        vector_release(&(*copy)->frames);
        free(*copy);
    }
    vector_release(&stitcher->streams);
    thread_state_map_release(&stitcher->threads);
    vector_release(&stitcher->copies);
    free(stitcher);
}

void stitcher_end_batch(struct stitcher *stitcher)
{
    stitcher->batch++;
}

void stitcher_reuse_stacks(struct stitcher *stitcher)
{
    stitcher->batch++;
    stitcher->copies_lent = 0;
}

static struct thread_state *thread_of(struct stitcher *stitcher,
                                      const struct placed_segment *placed)
{
    /* Each processor has its own idle thread, and its own unidentified one. */
    int32_t tid = placed->segment->context->task.tid;
    uint64_t key = tid > 0 ? (uint64_t)tid : UINT64_C(1) << 32 | placed->stream;
    struct thread_state **thread = &thread_state_map_insert(&stitcher->threads, key, NULL)->value;
    return *thread ? *thread : (*thread = NEW(struct thread_state));
}

static struct call_stack *lend_stack(struct stitcher *stitcher, struct thread_state *thread)
{
    if (thread->lent_to != stitcher->batch) {
        if (stitcher->copies_lent == stitcher->copies.count)
            vector_push(&stitcher->copies, NEW(struct call_stack));
        thread->lent_to = stitcher->batch;
        thread->lent_stack = stitcher->copies.items[stitcher->copies_lent++];
        call_stack_copy(thread->lent_stack, &thread->stack);
    }
    return thread->lent_stack;
}

static void open_exception(struct thread_state *thread, struct open_exception exception)
{
    if (thread->exception_count == MOST_NESTED_EXCEPTIONS)
        memmove(thread->exceptions, thread->exceptions + 1,
                --thread->exception_count * sizeof exception);
    thread->exceptions[thread->exception_count++] = exception;
}

/* Whether an exception return comes from a system call: by its entry, or else by the code. */
static bool returns_from_syscall(struct stitcher *stitcher, const struct placed_segment *placed)
{
    struct thread_state *thread = thread_of(stitcher, placed);
    if (thread->exception_count) {
        const struct open_exception *entry = &thread->exceptions[--thread->exception_count];
        /* In a gap the thread may have returned, and entered anew. */
        bool saw_everything = entry->gap_count == stitcher->streams.items[entry->stream].gap_count;
        if (saw_everything &&
            (entry->stream == placed->stream || entry->return_address == placed->segment->target))
            return entry->is_syscall;
    }
    return placed->segment->target_follows_syscall;
}

static void place_samples(const struct itrace *itrace, struct stream_state *stream,
                          struct stitch *stitch)
{
    const struct segment *run = stitch->segment;
    if (!itrace->period_is_time) {
        stitch->first_sample = itrace->period - 1 - stream->unsampled;
        stitch->period = itrace->period;
        stream->unsampled = (stream->unsampled + run->instructions) % itrace->period;
    } else if (run->time >= stream->next_sample_time) {
        stitch->first_sample = 0;
        stitch->period = stream->unsampled + 1;
        stream->unsampled = run->instructions - 1;
        stream->next_sample_time = run->time - run->time % itrace->period + itrace->period;
    } else {
        stream->unsampled += run->instructions;
    }
}

/* Calls and returns on another processor void what was inferred from this one's trace alone. */
static void follow_migration(struct stitcher *stitcher, const struct placed_segment *placed,
                             const struct stream_state *stream)
{
    struct thread_state *thread = thread_of(stitcher, placed);
    if (thread->has_run && thread->stream != placed->stream) {
        thread->has_moved = true;
        thread->gaps_before_move = stream->gap_count;
    }
    thread->has_run = true;
    thread->stream = placed->stream;
    if (placed->segment->target_predates_switch && thread->has_moved &&
        thread->gaps_before_move == stream->gap_count)
        placed->segment->target = 0;
}

static void add_run(struct stitcher *stitcher, const struct placed_segment *placed,
                    struct stream_state *stream, struct stitch *stitch)
{
    struct segment *run = placed->segment;
    if (run->context != stream->context || !stream->is_tracing || run->target_predates_switch)
        follow_migration(stitcher, placed, stream);
    if (run->branch == BRANCH_EXCEPTION_RETURN && returns_from_syscall(stitcher, placed))
        run->branch = BRANCH_SYSCALL_RETURN;
    if (stitcher->itrace.period)
        place_samples(&stitcher->itrace, stream, stitch);
    step_id last = placed->chunk->path.steps.items[run->first_step + run->step_count - 1];
    stitch->starts_trace = !stream->is_tracing;
    stream->is_tracing = true;
    stream->context = run->context;
    stream->last_instruction = block_last(block_of(stitcher->table, last));
    stream->has_branched = run->branch != BRANCH_NONE;
}

static void add_exception(struct stitcher *stitcher, const struct placed_segment *placed,
                          struct stream_state *stream)
{
    struct segment *exception = placed->segment;
    /* Straight after a branch it leaves from the target, which keeps branch stacks contiguous. */
    bool follows_instruction = stream->is_tracing && !stream->has_branched;
    exception->source = follows_instruction ? stream->last_instruction : exception->address;
    stream->has_branched = true;
    if (exception->branch != BRANCH_TRANSACTION_ABORT)
        open_exception(thread_of(stitcher, placed),
                       (struct open_exception){exception->address, stream->gap_count,
                                               placed->stream,
                                               exception->branch == BRANCH_SYSCALL});
}

static void add_gap(struct segment *gap, struct stream_state *stream, struct stitch *stitch)
{
    gap->source = stream->last_instruction;
    if (stream->is_tracing)
        gap->context = stream->context;
    stitch->ends_trace = stream->is_tracing;
    stitch->has_new_problem = gap->problem != PROBLEM_NONE &&
                              (gap->problem != stream->problem || gap->owner != stream->owner);
    stream->is_tracing = false;
    stream->gap_count++;
}

/* Hands the branches at the end of one chunk to the stream's next. */
static void carry_branches(struct stitcher *stitcher, const struct placed_segment *placed,
                           struct stream_state *stream)
{
    struct decoded_chunk *chunk = placed->chunk;
    const struct segment *segment = placed->segment;
    size_t size = stitcher->itrace.branch_stack_size;
    if (segment == chunk->path.segments.items) {
        chunk->earlier_branches.count = 0;
        VECTOR_FOR_EACH (branch, &stream->branches)
            vector_push(&chunk->earlier_branches, *branch);
        chunk->earlier_tid = stream->branches_tid;
    }
    if (segment == vector_last(&chunk->path.segments)) {
        vector_reserve(&stream->branches, size);
        stream->branches.count =
            branch_stack_collect(stitcher->table, chunk, segment, segment_step_count(segment),
                                 stream->branches.items, size);
        stream->branches_tid = segment->context->task.tid;
    }
}

static void carry_call_stack(struct stitcher *stitcher, const struct placed_segment *placed,
                             struct stitch *stitch)
{
    struct thread_state *thread = thread_of(stitcher, placed);
    const struct segment *segment = placed->segment;
    const step_id *steps = placed->chunk->path.steps.items + segment->first_step;
    stitch->stack = lend_stack(stitcher, thread);
    if (stitch->starts_trace)
        call_stack_resume(&thread->stack, block_start(block_of(stitcher->table, *steps)));
    if (segment->kind == SEGMENT_RUN)
        call_stack_take_run(&thread->stack, stitcher->table, steps, segment);
    else if (segment->kind == SEGMENT_EXCEPTION)
        call_stack_take_exception(&thread->stack, segment);
}

static uint64_t count_samples(const struct stitcher *stitcher, const struct stitch *stitch)
{
    const struct itrace *itrace = &stitcher->itrace;
    const struct segment *segment = stitch->segment;
    uint64_t count = (stitch->starts_trace && itrace_wants_branch(itrace, BRANCH_TRACE_START)) +
                     (stitch->ends_trace && itrace_wants_branch(itrace, BRANCH_TRACE_END));
    if (segment->kind == SEGMENT_EXCEPTION)
        return itrace_wants_branch(itrace, segment->branch);
    const step_id *steps = stitch->chunk->path.steps.items + segment->first_step;
    for (size_t index = 0; index < segment->step_count; index++)
        count +=
            itrace_wants_branch(itrace, run_branch(stitcher->table, steps, segment, index).kind);
    if (stitch->first_sample >= segment->instructions)
        return count;
    uint64_t after_first = segment->instructions - 1 - stitch->first_sample;
    return count + 1 + (itrace->period_is_time ? 0 : after_first / itrace->period);
}

struct stitch stitcher_add(struct stitcher *stitcher, const struct placed_segment *placed)
{
    struct stream_state *stream = vector_at_grown(&stitcher->streams, placed->stream);
    struct segment *segment = placed->segment;
    struct stitch stitch = {segment, placed->chunk, .first_sample = NO_SAMPLE};
    if (segment->kind == SEGMENT_RUN)
        add_run(stitcher, placed, stream, &stitch);
    else if (segment->kind == SEGMENT_EXCEPTION)
        add_exception(stitcher, placed, stream);
    else
        add_gap(segment, stream, &stitch);
    stream->problem = segment->problem;
    stream->owner = segment->owner;

    if (stitcher->itrace.branch_stack_size)
        carry_branches(stitcher, placed, stream);
    if (stitcher->keeps_call_stacks)
        carry_call_stack(stitcher, placed, &stitch);
    if (stitcher->itrace.skip) {
        uint64_t count = count_samples(stitcher, &stitch);
        stitch.skip = (uint32_t)MIN(stitcher->itrace.skip, count);
        stitcher->itrace.skip -= stitch.skip;
    }
    return stitch;
}
