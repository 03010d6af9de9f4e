#include "hwtrace/path_builder.h"

#include "base/number.h"

struct viewed_context {
    struct trace_context context;
    struct code_view *view;
};

void code_reader_release(struct code_reader *reader)
{
    VECTOR_FOR_EACH (view, &reader->views)
        block_address_map_release(&(*view)->blocks);
    vector_release(&reader->views);
    trace_context_map_release(&reader->contexts);
    arena_release(&reader->arena);
}

static struct viewed_context *intern_context(struct code_reader *reader,
                                             struct trace_context context)
{
    struct trace_context_map_entry *entry = trace_context_map_find(&reader->contexts, context);
    if (entry)
        return entry->value;
    struct viewed_context *viewed = ARENA_NEW(&reader->arena, struct viewed_context);
    viewed->context = context;
    trace_context_map_insert(&reader->contexts, context, NULL)->value = viewed;

    /* Threads that see the same code share the view of a context without a thread. */
    struct trace_context viewer = context;
    viewer.task = (struct task){.kernel_space = context.task.kernel_space};
    if (context.cpu_mode != CPU_MODE_KERNEL)
        viewer.task.user_space = context.task.user_space;
    if (!EQUAL_STRUCTS(viewer, context)) {
        viewed->view = intern_context(reader, viewer)->view;
        return viewed;
    }
    viewed->view = ARENA_NEW(&reader->arena, struct code_view);
    *viewed->view = (struct code_view){reader->table, reader->world, viewer};
    vector_push(&reader->views, viewed->view);
    return viewed;
}

static struct segment *add_segment(struct path_builder *builder, enum segment_kind kind)
{
    return vector_push(
        &builder->path->segments,
        (struct segment){.context = builder->context, .time = builder->time, .kind = kind});
}

static void set_target(const struct path_builder *builder, struct segment *segment)
{
    segment->target = without_thumb_bit(builder->address);
    if (segment->branch == BRANCH_EXCEPTION_RETURN)
        segment->target_follows_syscall =
            code_view_follows_syscall(builder->view, builder->address);
}

/* Called when the address and the state that follow a branch are as complete as they will get. */
static void settle_target(struct path_builder *builder)
{
    if (!builder->open_target)
        return;
    struct segment *segment = &builder->path->segments.items[builder->open_target - 1];
    builder->open_target = 0;
    if (builder->has_address) {
        set_target(builder, segment);
    } else if (segment->kind == SEGMENT_EXCEPTION && builder->open_vector) {
        const struct trace_world *world = builder->reader->world;
        uint64_t vectors = world->find_vectors ? world->find_vectors(world->context) : 0;
        segment->target = vectors ? vectors + builder->open_vector : 0;
    }
}

void path_close_run(struct path_builder *builder)
{
    struct path *path = builder->path;
    if (builder->run_start == path->steps.count)
        return;
    step_id last = *vector_last(&path->steps);
    struct segment *run = add_segment(builder, SEGMENT_RUN);
    run->first_step = (uint32_t)builder->run_start;
    run->step_count = (uint32_t)(path->steps.count - builder->run_start);
    run->instructions = builder->run_instructions;
    run->branch = last & 1 ? block_of(builder->reader->table, last)->branch : BRANCH_NONE;
    builder->run_start = path->steps.count;
    builder->run_instructions = 0;
    builder->open_target = path->segments.count;
    vector_reserve(&path->steps, path->steps.count + RUN_MOST_STEPS);
}

static void find_context(struct path_builder *builder, uint64_t time)
{
    const struct trace_origin *origin = &builder->origin;
    const struct processor_state *state = &builder->state;
    bool is_timed = origin->timestamp_use == TIMESTAMPS_TRUSTED && time != NO_TIME;
    struct moment when = is_timed ? (struct moment){time, UINT64_MAX} : origin->fragment->end;

    /* A kernel that does not set context IDs leaves them 0, the ID of the idle thread. */
    int32_t tid = (int32_t)(state->context_id >> origin->input->context_id_shift);
    struct thread_id thread = {-1, -1}, otherwise = origin->fragment->thread;
    bool is_told = state->has_context_id && (tid || state->cpu_mode != CPU_MODE_USER);
    if (origin->fragment->is_per_thread || (!is_told && !is_timed))
        thread = otherwise;
    else if (is_told)
        thread.tid = tid;

    const struct trace_world *world = builder->reader->world;
    struct task_span span =
        world->find_task(world->context, thread, otherwise, origin->unit->cpu, when);
    const struct viewed_context *viewed = intern_context(
        builder->reader, (struct trace_context){span.task, origin->unit->cpu, state->cpu_mode,
                                                state->is_64_bit, state->traces_waits});
    if (&viewed->context != builder->context)
        path_close_run(builder);
    builder->context = &viewed->context;
    builder->view = viewed->view;
    builder->context_until = is_timed ? span.until.time : 0;
}

void path_begin(struct path_builder *builder, struct path *path, struct code_reader *reader,
                struct trace_origin origin)
{
    path->steps.count = path->segments.count = 0;
    vector_reserve(&path->steps, RUN_MOST_STEPS);
    *builder = (struct path_builder){path, reader, origin, .time = NO_TIME};
    find_context(builder, NO_TIME);
}

void path_end(struct path_builder *builder)
{
    path_close_run(builder);
    settle_target(builder);
}

void path_set_state(struct path_builder *builder, struct processor_state state)
{
    builder->state = state;
    find_context(builder, builder->time);
}

static uint64_t time_of(const struct path_builder *builder, uint64_t timestamp)
{
    const struct trace_origin *origin = &builder->origin;
    uint64_t time = MIN(trace_clock_convert(&origin->input->clock, timestamp), NO_TIME - 1);
    /* Time never runs backwards, so one damaged timestamp must not leap ahead of all the rest. */
    if (origin->timestamp_use == TIMESTAMPS_TRUSTED && origin->fragment->end.time)
        return MIN(time, origin->fragment->end.time);
    return time;
}

void path_set_timestamp(struct path_builder *builder, uint64_t timestamp)
{
    uint64_t time = time_of(builder, timestamp);
    if (builder->origin.timestamp_use == TIMESTAMPS_IGNORED || time == builder->time)
        return;
    path_close_run(builder);
    builder->time = time;
    if (builder->origin.timestamp_use == TIMESTAMPS_TRUSTED && time >= builder->context_until)
        find_context(builder, time);
}

void path_expect_timestamp(struct path_builder *builder, uint64_t timestamp)
{
    find_context(builder, time_of(builder, timestamp));
}

void path_add_cycles(struct path_builder *builder, uint32_t cycles)
{
    path_close_run(builder);
    struct path *path = builder->path;
    struct segment *last = path->segments.count ? vector_last(&path->segments) : NULL;
    if (builder->counts_cycles && last && last->kind != SEGMENT_GAP)
        last->cycles += MIN(cycles, UINT32_MAX - last->cycles);
    builder->counts_cycles = true;
}

static void add_gap(struct path_builder *builder, enum trace_problem problem, void *owner,
                    uint64_t lost)
{
    path_end(builder);
    struct path *path = builder->path;
    struct segment none = {.kind = SEGMENT_RUN};
    struct segment *gap = path->segments.count ? vector_last(&path->segments) : &none;
    if (gap->kind != SEGMENT_GAP || gap->problem != problem || gap->owner != owner) {
        gap = add_segment(builder, SEGMENT_GAP);
        gap->problem = problem;
        gap->owner = owner;
        gap->address = builder->has_address ? without_thumb_bit(builder->address) : 0;
    }
    gap->lost += lost;
    builder->has_address = builder->counts_cycles = false;
    builder->paused_target = 0;
}

void path_break(struct path_builder *builder, enum trace_problem problem, uint64_t lost)
{
    add_gap(builder, problem, NULL, lost);
}

void path_pause(struct path_builder *builder)
{
    path_close_run(builder);
    size_t open = builder->has_address ? 0 : builder->open_target;
    path_break(builder, PROBLEM_NONE, 0);
    builder->paused_target = open;
}

/* Another thread or privilege level shows that more happened than the pause. */
static void end_pause(struct path_builder *builder)
{
    struct segment *run = &builder->path->segments.items[builder->paused_target - 1];
    builder->paused_target = 0;
    uint8_t mode = run->branch == BRANCH_EXCEPTION_RETURN ? CPU_MODE_USER : run->context->cpu_mode;
    if (run->kind == SEGMENT_RUN && builder->context->cpu_mode == mode &&
        builder->context->task.tid == run->context->task.tid)
        set_target(builder, run);
}

void path_miss_code(struct path_builder *builder)
{
    if (!builder->address) { /* where an unrelocated branch leads */
        path_break(builder, PROBLEM_CODE_DIFFERS, 1);
        return;
    }
    const struct code_block *block =
        block_of(builder->reader->table, code_view_find(builder->view, builder->address));
    add_gap(builder, PROBLEM_NO_CODE, block->code ? NULL : block->owner, 1);
}

void path_go_to(struct path_builder *builder, uint64_t address)
{
    /* An address that contradicts the code after instructions have run: that was not their code. */
    struct path *path = builder->path;
    bool has_run = builder->run_start < path->steps.count ||
                   (path->segments.count && vector_last(&path->segments)->kind == SEGMENT_RUN);
    if (builder->has_address && has_run && address != builder->address)
        path_break(builder, PROBLEM_CODE_DIFFERS, 0);
    builder->address = address;
    builder->has_address = true;
    if (builder->paused_target)
        end_pause(builder);
}

static void add_step(struct path_builder *builder, step_id step)
{
    struct path *path = builder->path;
    if (path->steps.count - builder->run_start == RUN_MOST_STEPS)
        path_close_run(builder);
    settle_target(builder);
    const struct code_block *block = block_of(builder->reader->table, step);
    path->steps.items[path->steps.count++] = step;
    builder->run_instructions += block->instructions;
    if (!(step & 1) || block->branch == BRANCH_NONE)
        builder->address += block->size;
    else if (branch_is_direct(block->branch))
        builder->address = block->target;
    else
        builder->has_address = false;
    if (step & 1 && block->branch == BRANCH_EXCEPTION_RETURN)
        path_close_run(builder);
}

/* A waypoint went by while there was no address to follow it from. */
static void count_lost_branch(struct path_builder *builder)
{
    struct path *path = builder->path;
    struct segment *last = path->segments.count ? vector_last(&path->segments) : NULL;
    builder->counts_cycles = false;
    builder->paused_target = 0;
    if (builder->run_start < path->steps.count || (last && last->kind != SEGMENT_GAP))
        path_break(builder, PROBLEM_CODE_DIFFERS, 1);
    else if (last && (last->problem == PROBLEM_NO_CODE || last->problem == PROBLEM_CODE_DIFFERS))
        last->lost++;
}

const struct code_block *path_pass_waypoint(struct path_builder *builder, bool taken)
{
    if (!builder->has_address) {
        count_lost_branch(builder);
        return NULL;
    }
    for (uint64_t first = builder->address; builder->address - first < MOST_STRAIGHT_BYTES;) {
        block_id id = code_view_find(builder->view, builder->address);
        const struct code_block *block = block_of(builder->reader->table, id);
        if (!block->code) {
            path_miss_code(builder);
            return NULL;
        }
        if (block->has_waypoint) {
            code_view_link(builder->view, id | taken);
            add_step(builder, id | taken);
            return block;
        }
        add_step(builder, id);
    }
    path_break(builder, PROBLEM_CODE_DIFFERS, 1);
    return NULL;
}

const struct code_block *path_run_until(struct path_builder *builder, uint64_t end,
                                        bool passes_waypoints, bool takes_last)
{
    const struct code_block *block = NULL;
    while (builder->has_address && without_thumb_bit(builder->address) != end) {
        uint64_t start = without_thumb_bit(builder->address);
        block_id id = code_view_find_part(builder->view, builder->address, end - start);
        block = block_of(builder->reader->table, id);
        if (!block->code) {
            path_miss_code(builder);
            return NULL;
        }
        bool is_last = start + block->size == end;
        if (end < start + block->size || end - start > MOST_STRAIGHT_BYTES ||
            (!is_last && block->has_waypoint && !passes_waypoints)) {
            path_break(builder, PROBLEM_CODE_DIFFERS, 0);
            return NULL;
        }
        add_step(builder, id | (is_last && takes_last));
        if (is_last)
            break;
    }
    return block;
}

void path_mark_exception_return(struct path_builder *builder)
{
    path_close_run(builder);
    if (!builder->open_target)
        return;
    struct segment *run = &builder->path->segments.items[builder->open_target - 1];
    if (run->kind == SEGMENT_RUN && run->branch != BRANCH_NONE && !branch_is_direct(run->branch))
        run->branch = BRANCH_EXCEPTION_RETURN;
}

void path_take_exception(struct path_builder *builder, enum branch_kind kind,
                         uint64_t return_address)
{
    path_end(builder);
    struct segment *exception = add_segment(builder, SEGMENT_EXCEPTION);
    exception->branch = kind;
    exception->address = return_address;
    builder->open_target = builder->path->segments.count;
    builder->paused_target = builder->open_vector = 0;
    builder->has_address = false;
}
