#include "output/export/traced_calls.h"

#include "base/number.h"
#include "base/text.h"

struct slice_label {
    uint32_t name; /* 0 if not looked up yet */
    enum slice_category category;
};

struct open_slice {
    struct slice_label label;
    uint32_t call_depth;
};

struct traced_thread {
    const char *comm;
    uint64_t track, time;
    VECTOR(struct open_slice) slices;
};

DEFINE_HASH_MAP(thread_map, uint64_t, size_t, hash_u64, EQUAL_SCALARS)
DEFINE_HASH_MAP(clock_map, uint64_t, uint64_t, hash_u64, EQUAL_SCALARS)

struct traced_calls {
    struct perfetto *trace;
    const struct location_table *locations;
    VECTOR(struct slice_label) labels; /* by location */
    VECTOR(struct traced_thread) threads;
    struct thread_map thread_places;
    struct clock_map cpu_times;
    uint64_t first_time;
};

const struct event *traced_calls_event(const event_list *events)
{
    VECTOR_FOR_EACH (event, events) {
        if ((*event)->is_synthesized && (*event)->attr.config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS)
            return *event;
    }
    return NULL;
}

struct sink_needs traced_calls_needs(void)
{
    return (struct sink_needs){
        .order = true,
        .one_worker = true,
        .location = true,
        .addr_location = true,
        .instruction_details = true,
    };
}

struct traced_calls *traced_calls_new(struct perfetto *trace,
                                      const struct location_table *locations)
{
    struct traced_calls *calls = NEW(struct traced_calls);
    *calls = (struct traced_calls){trace, locations, .first_time = NO_TIME};
    return calls;
}

static struct slice_label label_of(struct traced_calls *calls, location_id id)
{
    struct slice_label *label = vector_at_grown(&calls->labels, id);
    if (LIKELY(label->name))
        return *label;
    struct location *location = id ? location_table_get(calls->locations, id) : NULL;
    struct object *object = location ? location->key.object : NULL;
    const struct symbol *symbol = object ? location_symbol(location) : NULL;
    AUTO_FREE char *name = symbol ? text_copy(symbol_name(symbol)) : nameless_code_name(object);
    label->name = perfetto_name(calls->trace, name);
    label->category = location ? (enum slice_category)code_kind_of(&location->key) : SLICE_USER;
    return *label;
}

static void open_slice(struct traced_calls *calls, struct traced_thread *thread,
                       struct slice_label label, uint32_t call_depth)
{
    perfetto_begin_slice(calls->trace, thread->track, thread->time, label.name, label.category);
    vector_push(&thread->slices, (struct open_slice){label, call_depth});
}

static void close_slice(struct traced_calls *calls, struct traced_thread *thread)
{
    perfetto_end_slice(calls->trace, thread->track, thread->time);
    thread->slices.count--;
}

static void close_all(struct traced_calls *calls, struct traced_thread *thread)
{
    while (thread->slices.count)
        close_slice(calls, thread);
}

/* A thread gets a new track with each name, as after an exec. */
static struct traced_thread *thread_of(struct traced_calls *calls, const struct sample *sample)
{
    const struct task *task = sample->task;
    uint64_t key = task->tid > 0 ? (uint64_t)task->tid : UINT64_C(1) << 32 | sample->origin.cpu;
    bool added;
    size_t *place = &thread_map_insert(&calls->thread_places, key, &added)->value;
    if (added)
        *place = calls->threads.count;
    struct traced_thread *thread = vector_at_grown(&calls->threads, *place);
    if (thread->comm != task->eventual_comm) {
        close_all(calls, thread);
        thread->comm = task->eventual_comm;
        if (task->pid > 0 && task->pid == task->tid)
            perfetto_name_process(calls->trace, task->pid, thread->comm);
        thread->track = perfetto_add_thread(calls->trace, task->pid, task->tid, thread->comm);
    }
    return thread;
}

/* Timestamps are rare, so between them each branch takes a nanosecond. */
static uint64_t advance_time(struct traced_calls *calls, const struct traced_thread *thread,
                             const struct origin *origin)
{
    if (calls->first_time == NO_TIME)
        calls->first_time = origin->time;
    bool is_timed = origin->time != NO_TIME && origin->time > calls->first_time;
    uint64_t *time = &clock_map_insert(&calls->cpu_times, origin->cpu, NULL)->value;
    uint64_t least = MAX(*time, thread->time) + 1;
    return *time = is_timed ? MAX(origin->time - calls->first_time, least) : least;
}

/* Makes the innermost slice that of the function that is running. */
static void settle(struct traced_calls *calls, struct traced_thread *thread,
                   struct slice_label running, uint32_t call_depth)
{
    while (thread->slices.count && vector_last(&thread->slices)->call_depth > call_depth)
        close_slice(calls, thread);
    const struct open_slice *top = thread->slices.count ? vector_last(&thread->slices) : NULL;
    if (top && top->call_depth == call_depth && top->label.category != SLICE_EXCEPTION) {
        if (top->label.name == running.name)
            return;
        close_slice(calls, thread); /* a tail call, or a return to a caller from before the trace */
    }
    open_slice(calls, thread, running, call_depth);
}

static const char *exception_name(enum branch_kind kind)
{
    return kind == BRANCH_SYSCALL     ? "[system call]"
           : kind == BRANCH_INTERRUPT ? "[interrupt]"
           : kind == BRANCH_EXCEPTION ? "[exception]"
                                      : NULL;
}

void traced_calls_take(struct traced_calls *calls, const struct sample *branch)
{
    struct traced_thread *thread = thread_of(calls, branch);
    uint64_t now = advance_time(calls, thread, &branch->origin);
    enum branch_kind kind = branch->branch_kind;
    if (kind == BRANCH_TRACE_START || !thread->slices.count)
        thread->time = now;
    /* What this finds was the effect of the branch before, and has that one's time. */
    location_id place = kind == BRANCH_TRACE_START ? branch->addr_location : branch->location;
    if (kind != BRANCH_TRACE_END)
        settle(calls, thread, label_of(calls, place), branch->call_depth);
    thread->time = now;

    const char *exception = exception_name(kind);
    if (exception)
        open_slice(calls, thread,
                   (struct slice_label){perfetto_name(calls->trace, exception), SLICE_EXCEPTION},
                   branch->call_depth + 1);
    else if (kind == BRANCH_CALL || kind == BRANCH_INDIRECT_CALL)
        open_slice(calls, thread, label_of(calls, branch->addr_location), branch->call_depth + 1);
}

void traced_calls_finish(struct traced_calls *calls)
{
    VECTOR_FOR_EACH (thread, &calls->threads) {
        thread->time++;
        close_all(calls, thread);
        vector_release(&thread->slices);
    }
    vector_release(&calls->labels);
    vector_release(&calls->threads);
    thread_map_release(&calls->thread_places);
    clock_map_release(&calls->cpu_times);
    free(calls);
}
