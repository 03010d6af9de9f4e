#include "task/timeline.h"

#include <stdio.h>

#include "base/lock.h"
#include "base/text.h"
#include "base/text_pool.h"
#include "task/address_space.h"

struct space_version {
    struct moment from;
    const struct address_space *space, *before_exec;
};

struct process {
    VECTOR(struct space_version) versions;
    struct object *program;
};

/* A reused thread ID simply continues its history with another process. */
struct thread_version {
    struct moment from;
    int32_t pid;
    const char *comm; /* NULL until it is known */
    struct process *process;
};

typedef VECTOR(struct thread_version) thread_history;
DEFINE_HASH_MAP(thread_map, int32_t, thread_history, hash_u64, EQUAL_SCALARS)

struct timeline {
    struct thread_map threads;
    VECTOR(struct process *) processes;
    struct process *kernel;
    struct moment latest;
    struct arena arena;
    pthread_mutex_t comms_mutex; /* workers name the threads that no record did */
    struct text_pool comms;
};

static struct process *add_process(struct timeline *timeline)
{
    return *vector_push(&timeline->processes, ARENA_NEW(&timeline->arena, struct process));
}

struct timeline *timeline_new(void)
{
    struct timeline *timeline = NEW(struct timeline);
    timeline->kernel = add_process(timeline);
    timeline_rename(timeline, (struct moment){0}, (struct thread_id){0, 0}, "swapper");
    return timeline;
}

void timeline_free(struct timeline *timeline)
{
    HASH_MAP_FOR_EACH (thread, &timeline->threads)
        vector_release(&thread->value);
    thread_map_release(&timeline->threads);
    VECTOR_FOR_EACH (process, &timeline->processes)
        vector_release(&(*process)->versions);
    vector_release(&timeline->processes);
    arena_release(&timeline->arena);
    text_pool_release(&timeline->comms);
    free(timeline);
}

/* A change that a stream delivers too late takes effect now, so that histories stay sorted. */
static struct moment advance(struct timeline *timeline, struct moment when)
{
    if (moment_is_before(timeline->latest, when))
        timeline->latest = when;
    return timeline->latest;
}

static const char *intern_comm(struct timeline *timeline, const char *comm)
{
    LOCK_SCOPE(&timeline->comms_mutex);
    return text_pool_intern(&timeline->comms, text_printable(&timeline->comms.arena, comm), NULL);
}

static const struct thread_version *latest_version(const struct timeline *timeline, int32_t tid)
{
    const struct thread_map_entry *thread = thread_map_find(&timeline->threads, tid);
    return thread ? vector_last(&thread->value) : NULL;
}

static void add_version(struct timeline *timeline, int32_t tid, struct thread_version version)
{
    thread_history *history = &thread_map_insert(&timeline->threads, tid, NULL)->value;
    vector_push(history, version);
}

/* The thread as it is now. One that no record announced is added, with its process. */
static struct thread_version current_thread(struct timeline *timeline, struct thread_id id)
{
    const struct thread_version *known = latest_version(timeline, id.tid);
    if (known && (known->pid == id.pid || id.pid == -1))
        return *known;
    struct thread_version version = {.from = timeline->latest, .pid = id.pid};
    if (id.pid == id.tid || id.pid == -1)
        version.process = add_process(timeline);
    else
        version.process = current_thread(timeline, (struct thread_id){id.pid, id.pid}).process;
    add_version(timeline, id.tid, version);
    return version;
}

static struct space_version current_space(const struct process *process)
{
    return process->versions.count ? *vector_last(&process->versions) : (struct space_version){0};
}

void timeline_fork(struct timeline *timeline, struct moment when, struct thread_id child,
                   struct thread_id parent, bool inherits_mappings)
{
    when = advance(timeline, when);
    struct thread_version version = current_thread(timeline, parent);
    if (child.pid != parent.pid && child.pid != child.tid) {
        version.process =
            current_thread(timeline, (struct thread_id){child.pid, child.pid}).process;
    } else if (child.pid != parent.pid) {
        struct process *process = add_process(timeline);
        if (inherits_mappings) {
            process->program = version.process->program;
            vector_push(&process->versions,
                        (struct space_version){
                            when, address_space_share(current_space(version.process).space)});
        }
        version.process = process;
    }
    version.from = when;
    version.pid = child.pid;
    add_version(timeline, child.tid, version);
}

void timeline_rename(struct timeline *timeline, struct moment when, struct thread_id thread,
                     const char *comm)
{
    when = advance(timeline, when);
    struct thread_version version = current_thread(timeline, thread);
    version.from = when;
    version.comm = intern_comm(timeline, comm);
    add_version(timeline, thread.tid, version);
}

void timeline_exec(struct timeline *timeline, struct moment when, struct thread_id thread)
{
    when = advance(timeline, when);
    struct process *process = current_thread(timeline, thread).process;
    process->program = NULL;
    vector_push(&process->versions,
                (struct space_version){when, NULL, current_space(process).space});
}

static void add_mapping(struct timeline *timeline, struct process *process, struct mapping mapping)
{
    struct space_version version = current_space(process);
    version.from = timeline->latest;
    version.space = address_space_with(version.space, mapping, &timeline->arena);
    vector_push(&process->versions, version);
}

void timeline_map(struct timeline *timeline, struct moment when, struct thread_id thread,
                  struct mapping mapping, bool is_executable_file)
{
    advance(timeline, when);
    struct process *process = current_thread(timeline, thread).process;
    if (is_executable_file && !process->program)
        process->program = mapping.object;
    add_mapping(timeline, process, mapping);
}

void timeline_map_kernel(struct timeline *timeline, struct moment when, struct mapping mapping)
{
    advance(timeline, when);
    add_mapping(timeline, timeline->kernel, mapping);
}

struct object *timeline_program(const struct timeline *timeline, int32_t pid)
{
    const struct thread_version *leader = latest_version(timeline, pid);
    return leader ? leader->process->program : NULL;
}

/* The version that holds at `when`, or NULL. Narrows `span` to the time for which that is so. */
#define VERSION_AT(versions, when, span) \
    ({ \
        size_t begun = PARTITION_POINT(i, (versions)->count, \
                                       !moment_is_before(when, (versions)->items[i].from)); \
        __typeof__(*(versions)->items) *found = begun ? &(versions)->items[begun - 1] : NULL; \
        if (found && moment_is_before((span)->from, found->from)) \
            (span)->from = found->from; \
        if (begun < (versions)->count && \
            moment_is_before((versions)->items[begun].from, (span)->until)) \
            (span)->until = (versions)->items[begun].from; \
        found; \
    })

static const struct thread_version *thread_at(const struct timeline *timeline, struct thread_id id,
                                              struct moment when, struct task_span *span)
{
    const struct thread_map_entry *thread = thread_map_find(&timeline->threads, id.tid);
    const struct thread_version *version = thread ? VERSION_AT(&thread->value, when, span) : NULL;
    return version && (version->pid == id.pid || id.pid == -1) ? version : NULL;
}

static struct space_version space_at(const struct process *process, struct moment when,
                                     struct task_span *span)
{
    const struct space_version *version = VERSION_AT(&process->versions, when, span);
    return version ? *version : (struct space_version){0};
}

/* A thread is named in the change that announces it or in the next, or else never. */
static const char *first_name_after(const struct timeline *timeline, struct task task,
                                    struct moment when)
{
    const struct thread_map_entry *thread = thread_map_find(&timeline->threads, task.tid);
    if (!thread)
        return NULL;
    const thread_history *history = &thread->value;
    size_t next =
        PARTITION_POINT(i, history->count, !moment_is_before(when, history->items[i].from));
    for (size_t i = next; i < history->count && i <= next + 1; i++)
        if (history->items[i].comm)
            return history->items[i].pid == task.pid ? history->items[i].comm : NULL;
    return NULL;
}

struct task_span timeline_find(struct timeline *timeline, struct thread_id id, struct moment when)
{
    struct task_span span = {.task = {id.pid, id.tid}, .until = LAST_MOMENT};
    const struct thread_version *thread = thread_at(timeline, id, when, &span);
    if (thread) {
        span.task.pid = thread->pid;
        span.task.comm = thread->comm;
    } else {
        thread = thread_at(timeline, (struct thread_id){id.pid, id.pid}, when, &span);
    }
    if (thread) {
        struct space_version user = space_at(thread->process, when, &span);
        span.task.user_space = user.space;
        span.task.space_before_exec = user.before_exec;
    }
    span.task.kernel_space = space_at(timeline->kernel, when, &span).space;
    if (!span.task.comm) {
        char placeholder[16];
        snprintf(placeholder, sizeof placeholder, ":%d", id.tid);
        span.task.comm = intern_comm(timeline, placeholder);
        span.task.eventual_comm = first_name_after(timeline, span.task, when);
    }
    span.task.eventual_comm = span.task.eventual_comm ?: span.task.comm;
    return span;
}
