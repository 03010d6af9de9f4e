#include "pipeline/resolver.h"

#include "base/number.h"
#include "task/address_space.h"

enum { TASK_CACHE_SIZE = 256, ADDRESS_CACHE_BITS = 15 };

enum { USUAL_CHAIN_OFFSET = 56, MOST_EXPECTED_BYTES = 256 };

struct cached_task {
    struct thread_id id;
    struct task_span span; /* zeroed, it holds for no moment */
};

struct cached_address {
    uint64_t address;
    const struct address_space *space;
    location_id location;
    uint8_t cpu_mode;
    bool is_return_address;
};

/* A frame that the cache lacks. A chain's are looked up together, so that their waits overlap. */
struct missed_frame {
    size_t index;
    struct cached_address wanted;
    struct location_key key;
};

struct resolver {
    struct session *session;
    VECTOR(struct frame) frames;
    VECTOR(struct missed_frame) missed;
    const struct address_space *last_space; /* a caller is usually in its callee's mapping */
    const struct mapping *last_mapping;
    struct cached_task tasks[TASK_CACHE_SIZE];
    struct cached_address addresses[1 << ADDRESS_CACHE_BITS];
};

struct resolver *resolver_new(struct session *session)
{
    struct resolver *resolver = NEW(struct resolver);
    resolver->session = session;
    return resolver;
}

void resolver_free(struct resolver *resolver)
{
    vector_release(&resolver->frames);
    vector_release(&resolver->missed);
    free(resolver);
}

void resolver_forget_tasks(struct resolver *resolver)
{
    memset(resolver->tasks, 0, sizeof resolver->tasks);
}

const struct task *resolver_task(struct resolver *resolver, struct thread_id thread,
                                 struct moment when)
{
    struct cached_task *cached = &resolver->tasks[(uint32_t)thread.tid % TASK_CACHE_SIZE];
    if (UNLIKELY(cached->id.tid != thread.tid || cached->id.pid != thread.pid ||
                 moment_is_before(when, cached->span.from) ||
                 !moment_is_before(when, cached->span.until)))
        *cached =
            (struct cached_task){thread, timeline_find(resolver->session->timeline, thread, when)};
    return &cached->span.task;
}

static const struct mapping *find_mapping(struct resolver *resolver,
                                          const struct address_space *space, uint64_t address)
{
    const struct mapping *last = resolver->last_mapping;
    if (last && resolver->last_space == space && address >= last->start && address < last->end)
        return last;
    resolver->last_space = space;
    return resolver->last_mapping = address_space_find(space, address);
}

static struct location_key key_for(struct resolver *resolver, const struct cached_address *wanted)
{
    struct location_key key = {NULL, wanted->address, wanted->cpu_mode, wanted->is_return_address};
    const struct mapping *mapping = find_mapping(resolver, wanted->space, wanted->address);
    if (mapping) {
        key.object = mapping->object;
        key.offset = wanted->address - mapping->start + mapping->offset;
    } else if (wanted->cpu_mode == CPU_MODE_KERNEL) {
        key.object = object_store_find_kernel_object(resolver->session->objects, wanted->address);
    }
    return key;
}

static inline struct cached_address *cache_slot(struct resolver *resolver,
                                                struct cached_address wanted)
{
    uint64_t hash = wanted.address + (uintptr_t)wanted.space * 33 + wanted.is_return_address;
    return &resolver->addresses[hash * 0x9e3779b97f4a7c15 >> (64 - ADDRESS_CACHE_BITS)];
}

static inline location_id find_cached(struct resolver *resolver, struct cached_address wanted)
{
    const struct cached_address *cached = cache_slot(resolver, wanted);
    /* Joined by `&&`, the two bytes are stored and then compared as one word, which stalls. */
    int other_kind = (cached->cpu_mode ^ wanted.cpu_mode) +
                     (cached->is_return_address ^ wanted.is_return_address);
    bool is_hit = cached->address == wanted.address && cached->space == wanted.space && !other_kind;
    return is_hit ? cached->location : NO_LOCATION;
}

static location_id intern_and_cache(struct resolver *resolver, struct cached_address wanted,
                                    struct location_key key)
{
    wanted.location = location_table_intern(resolver->session->locations, key);
    *cache_slot(resolver, wanted) = wanted;
    return wanted.location;
}

static __attribute__((noinline)) location_id look_up(struct resolver *resolver,
                                                     struct cached_address wanted)
{
    return intern_and_cache(resolver, wanted, key_for(resolver, &wanted));
}

static inline location_id locate_in(struct resolver *resolver, const struct address_space *space,
                                    uint8_t cpu_mode, uint64_t address)
{
    struct cached_address wanted = {address, space, NO_LOCATION, cpu_mode};
    location_id cached = find_cached(resolver, wanted);
    return LIKELY(cached) ? cached : look_up(resolver, wanted);
}

static const struct address_space *space_for(const struct task *task, enum cpu_mode cpu_mode)
{
    return cpu_mode == CPU_MODE_USER     ? task->user_space
           : cpu_mode == CPU_MODE_KERNEL ? task->kernel_space
                                         : NULL;
}

static bool is_mapped(const struct resolver *resolver, location_id location)
{
    return location_table_get(resolver->session->locations, location)->key.object;
}

static location_id locate_in_any_mode(struct resolver *resolver, const struct task *task,
                                      uint64_t address)
{
    bool is_high = address >> 63;
    if (!is_high) {
        location_id user = locate_in(resolver, task->user_space, CPU_MODE_USER, address);
        /* The kernels of s390 and of 32-bit machines have low addresses too. */
        if (is_mapped(resolver, user) || !address_space_find(task->kernel_space, address))
            return user;
    }
    return locate_in(resolver, task->kernel_space, CPU_MODE_KERNEL, address);
}

location_id resolver_locate(struct resolver *resolver, const struct task *task,
                            enum cpu_mode cpu_mode, uint64_t address)
{
    if (cpu_mode == CPU_MODE_UNKNOWN)
        return locate_in_any_mode(resolver, task, address);
    return locate_in(resolver, space_for(task, cpu_mode), cpu_mode, address);
}

/* CPU_MODE_UNKNOWN for a word that ends the chain. */
static enum cpu_mode mode_after_marker(uint64_t marker)
{
    switch (marker) {
    case (uint64_t)PERF_CONTEXT_KERNEL:
        return CPU_MODE_KERNEL;
    case (uint64_t)PERF_CONTEXT_USER:
        return CPU_MODE_USER;
    case (uint64_t)PERF_CONTEXT_HV:
        return CPU_MODE_HYPERVISOR;
    case (uint64_t)PERF_CONTEXT_GUEST:
    case (uint64_t)PERF_CONTEXT_GUEST_KERNEL:
        return CPU_MODE_GUEST_KERNEL;
    case (uint64_t)PERF_CONTEXT_GUEST_USER:
        return CPU_MODE_GUEST_USER;
    default:
        /* A cookie follows, or a walk without frame pointers took a small negative number. */
        return CPU_MODE_UNKNOWN;
    }
}

static __attribute__((noinline)) void note_miss(struct resolver *resolver, size_t index,
                                                struct cached_address wanted)
{
    struct location_key key = key_for(resolver, &wanted);
    location_table_prefetch(resolver->session->locations, key);
    vector_push(&resolver->missed, (struct missed_frame){index, wanted, key});
}

/* Where a chain leaves the kernel during an exec, it enters the program that called it. */
static const struct address_space *space_of_entry(const struct task *task, uint64_t address)
{
    return task->space_before_exec && !address_space_find(task->user_space, address)
               ? task->space_before_exec
               : task->user_space;
}

void resolver_expect(struct resolver *resolver, const struct task *task, struct span record)
{
    /* A guess that needs no parsing: most words of a sample are its callers in user space. */
    size_t end = MIN(record.size, (size_t)MOST_EXPECTED_BYTES);
    for (size_t at = USUAL_CHAIN_OFFSET; at + sizeof(uint64_t) <= end; at += sizeof(uint64_t)) {
        struct cached_address wanted = {load_u64(record.data + at, false), task->user_space};
        wanted.is_return_address = at > USUAL_CHAIN_OFFSET;
        memory_prefetch_whole(cache_slot(resolver, wanted), sizeof wanted);
    }
}

void resolver_resolve_callchain(struct resolver *resolver, struct sample *sample)
{
    const struct task *task = sample->task;
    const struct words chain = sample->callchain;
    size_t most = resolver->session->options.max_stack ?: chain.count, count = 0;
    vector_reserve(&resolver->frames, chain.count);
    struct frame *frames = resolver->frames.items;
    enum cpu_mode cpu_mode = CPU_MODE_USER;
    const struct address_space *space = task->user_space;
    bool is_return_address = false;
    for (size_t i = 0; i < chain.count && count < most; i++) {
        uint64_t address = chain.items[i];
        if (address >= (uint64_t)PERF_CONTEXT_MAX) {
            cpu_mode = mode_after_marker(address);
            if (cpu_mode == CPU_MODE_UNKNOWN)
                break;
            space = space_for(task, cpu_mode);
            is_return_address = false;
            continue;
        }
        struct cached_address wanted = {address, space, NO_LOCATION, cpu_mode, is_return_address};
        if (!is_return_address && count && cpu_mode == CPU_MODE_USER)
            wanted.space = space_of_entry(task, address);
        frames[count] = (struct frame){address, find_cached(resolver, wanted)};
        if (UNLIKELY(!frames[count].location))
            note_miss(resolver, count, wanted);
        count++;
        is_return_address = true;
    }
    VECTOR_FOR_EACH (missed, &resolver->missed)
        frames[missed->index].location = intern_and_cache(resolver, missed->wanted, missed->key);
    resolver->missed.count = 0;
    sample->frames = frames;
    sample->frame_count = count;
}
