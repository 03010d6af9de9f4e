#include "pipeline/trace_world.h"

#include "base/number.h"
#include "task/address_space.h"

void session_world_note_record(struct session_world *world, const struct record *record,
                               struct moment when)
{
    bool is_switch =
        record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
    bool comes_on = record->type == PERF_RECORD_ITRACE_START ||
                    (is_switch && !(record->misc & PERF_RECORD_MISC_SWITCH_OUT));
    const struct origin *origin = &record->origin;
    if (comes_on && origin->cpu != NO_CPU && origin->tid != -1)
        vector_push(&world->switches,
                    (struct cpu_switch){origin->cpu, when, {origin->pid, origin->tid}});
}

static int compare_switches(const void *left, const void *right)
{
    const struct cpu_switch *a = left, *b = right;
    return COMPARE(a->cpu, b->cpu)
               ?: moment_is_before(b->when, a->when) - moment_is_before(a->when, b->when);
}

static struct task_span find_task(void *context, struct thread_id thread,
                                  struct thread_id otherwise, uint32_t cpu, struct moment when)
{
    const struct session_world *world = context;
    if (thread.tid != -1)
        return timeline_find(world->session->timeline, thread, when);
    const struct cpu_switch *switches = world->switches.items, wanted = {cpu, when};
    size_t next =
        PARTITION_POINT(at, world->switches.count, compare_switches(&switches[at], &wanted) <= 0);
    thread = next && switches[next - 1].cpu == cpu ? switches[next - 1].thread : otherwise;
    struct task_span span = timeline_find(world->session->timeline, thread, when);
    if (next < world->switches.count && switches[next].cpu == cpu &&
        moment_is_before(switches[next].when, span.until))
        span.until = switches[next].when;
    return span;
}

static struct code_place find_code(void *context, const struct trace_context *viewer,
                                   uint64_t address)
{
    const struct session_world *world = context;
    enum cpu_mode mode = viewer->cpu_mode;
    const struct mapping *mapping = NULL;
    if (mode == CPU_MODE_USER || mode == CPU_MODE_UNKNOWN)
        mapping = address_space_find(viewer->task.user_space, address);
    if (!mapping && (mode == CPU_MODE_KERNEL || mode == CPU_MODE_UNKNOWN))
        mapping = address_space_find(viewer->task.kernel_space, address);
    if (mapping && mapping->object) {
        uint64_t offset = address - mapping->start + mapping->offset;
        struct span bytes = object_code(mapping->object, offset);
        bytes.size = (size_t)MIN(bytes.size, mapping->end - address);
        return (struct code_place){mapping->object, offset, bytes,
                                   object_kind(mapping->object) == OBJECT_MODULE};
    }
    struct object *object = mode == CPU_MODE_KERNEL
                                ? object_store_find_kernel_object(world->session->objects, address)
                                : NULL;
    return object ? (struct code_place){object, address, object_code(object, address)}
                  : (struct code_place){0};
}

static uint64_t look_for_vectors(const struct session *session)
{
    struct machine machine = session->recording->machine;
    if (machine.arch != ARCH_ARM || machine.abi != ABI_64)
        return 0;
    for (size_t index = 0; index < object_store_count(session->objects); index++) {
        struct object *object = object_store_at(session->objects, index);
        size_t count = object_kind(object) == OBJECT_KERNEL ? object_symbol_count(object) : 0;
        for (size_t i = 0; i < count; i++)
            if (strcmp(symbol_linkage_name(object_symbol_at(object, i)), "vectors") == 0)
                return object_symbol_at(object, i)->start;
    }
    return 0;
}

static uint64_t find_vectors(void *context)
{
    struct session_world *world = context;
    if (once_begin(&world->vectors_once)) {
        world->vectors = look_for_vectors(world->session);
        once_end(&world->vectors_once);
    }
    return world->vectors;
}

struct trace_world session_world_open(struct session_world *world, struct session *session)
{
    world->session = session;
    vector_sort(&world->switches, compare_switches);
    return (struct trace_world){world, find_task, find_code, find_vectors};
}

void session_world_release(struct session_world *world)
{
    vector_release(&world->switches);
}
