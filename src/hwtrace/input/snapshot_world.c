/* What a decoder asks about code and threads, answered from a snapshot. */
#include "base/number.h"
#include "hwtrace/input/snapshot.h"

/* There are no threads to look up: a task is a core, with the context ID if there is one. */
static struct task_span find_task(void *context, struct thread_id thread,
                                  struct thread_id otherwise, uint32_t cpu, struct moment when)
{
    const struct snapshot *snapshot = context;
    int32_t id = MAX(thread.tid, 0);
    const char *name = snapshot->cores.items[cpu].name;
    return (struct task_span){{id, id, .comm = name, .eventual_comm = name}, .until = LAST_MOMENT};
}

static struct code_place find_code(void *context, const struct trace_context *viewer,
                                   uint64_t address)
{
    const struct snapshot *snapshot = context;
    VECTOR_FOR_EACH (dump, &snapshot->cores.items[viewer->cpu].dumps) {
        uint64_t offset = address - dump->address;
        if (offset < dump->bytes.size)
            return (struct code_place){
                dump, offset, {dump->bytes.data + offset, dump->bytes.size - (size_t)offset}};
        if (offset < dump->size)
            return (struct code_place){dump, offset};
    }
    return (struct code_place){0};
}

struct trace_world snapshot_world(struct snapshot *snapshot)
{
    return (struct trace_world){snapshot, find_task, find_code};
}
