#include "pipeline/stack_builder.h"

#include "base/number.h"
#include "pipeline/trace_source.h"
#include "task/address_space.h"
#include "unwind/walker.h"

enum {
    DEEPEST_STACK = 16384,        /* a 64 KB copy holds no more return addresses */
    SURE_COPY_SIZE = 56 * 1024,   /* the kernel may trim a larger copy to fit the record */
    USUAL_CHAIN_LIMIT = 127,      /* the default of kernel.perf_event_max_stack */
    SHALLOWEST_BRANCH_STACK = 16, /* of the processors that record calls */
};

/* What it means when a recorded chain ends at a location. */
enum ending {
    ENDING_NOT_EXAMINED,
    ENDING_NOT_CODE,
    ENDING_UNCLEAR,
    ENDING_ROOT,
    ENDING_WITHOUT_FRAME_POINTER,
    ENDING_NAMELESS_WITHOUT_FRAME_POINTER,
};

struct stack_builder {
    struct session *session;
    struct resolver *resolver;
    struct site_cache *sites;
    address_list addresses;
    VECTOR(struct frame) frames;
    VECTOR(uint8_t) endings; /* by location */
};

struct stack_builder *stack_builder_new(struct session *session, struct resolver *resolver)
{
    struct stack_builder *builder = NEW(struct stack_builder);
    *builder = (struct stack_builder){session, resolver, site_cache_new()};
    return builder;
}

void stack_builder_free(struct stack_builder *builder)
{
    site_cache_free(builder->sites);
    vector_release(&builder->addresses);
    vector_release(&builder->frames);
    vector_release(&builder->endings);
    free(builder);
}

static struct location_key key_of(const struct stack_builder *builder, const struct frame *frame)
{
    return location_table_get(builder->session->locations, frame->location)->key;
}

static size_t count_kernel_frames(const struct stack_builder *builder, const struct sample *sample)
{
    size_t count = 0;
    while (count < sample->frame_count &&
           key_of(builder, &sample->frames[count]).cpu_mode != CPU_MODE_USER)
        count++;
    return count;
}

static void append_frames(struct stack_builder *builder, const struct frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        vector_push(&builder->frames, frames[i]);
}

static void hand_over_frames(struct stack_builder *builder, struct sample *sample)
{
    size_t most = builder->session->options.max_stack;
    sample->frames = builder->frames.items;
    sample->frame_count = most && most < builder->frames.count ? most : builder->frames.count;
}

/* Keeps the first `kept` frames and puts the builder's addresses after them. */
static void replace_user_frames(struct stack_builder *builder, struct sample *sample, size_t kept,
                                const struct task *task)
{
    builder->frames.count = 0;
    append_frames(builder, sample->frames, kept);
    VECTOR_FOR_EACH (address, &builder->addresses) {
        location_id location = resolver_locate(builder->resolver, task, CPU_MODE_USER, *address);
        vector_push(&builder->frames, (struct frame){*address, location});
    }
    hand_over_frames(builder, sample);
}

/* A recording that is cut short has lost its architecture, but the process's program has one. */
static struct machine machine_of(const struct stack_builder *builder, const struct task *task)
{
    struct machine machine = builder->session->recording->machine;
    struct object *program =
        machine.arch ? NULL : timeline_program(builder->session->timeline, task->pid);
    return program ? object_machine(program) : machine;
}

static void unwind_copied_stack(struct stack_builder *builder, struct sample *sample)
{
    struct task task = *sample->task;
    struct walk_input input = {machine_of(builder, &task), task.user_space,
                               sample->details->user_registers, sample->details->user_stack,
                               DEEPEST_STACK};
    builder->addresses.count = 0;
    sample->stack_end = input.kernel.arch ? walk_stack(builder->sites, &input, &builder->addresses)
                                          : STACK_END_NO_BINARY;
    if (!builder->addresses.count)
        return;
    /* The kernel stops copying at a page that is not in memory. */
    if (sample->stack_end == STACK_END_COPY_TOO_SMALL &&
        input.stack.size < MIN(sample->event->attr.sample_stack_user, (uint32_t)SURE_COPY_SIZE))
        sample->stack_end = STACK_END_NOT_COPIED;
    /* During an exec the registers are still the old program's, but its stack is gone. */
    if (sample->stack_end == STACK_END_NO_BINARY && task.space_before_exec &&
        !address_space_find(task.user_space, builder->addresses.items[0])) {
        task.user_space = task.space_before_exec;
        sample->stack_end = STACK_END_UNCHECKED;
    }
    replace_user_frames(builder, sample, count_kernel_frames(builder, sample), &task);
}

static enum ending examine_ending(struct stack_builder *builder, const struct frame *frame)
{
    struct location_key key = key_of(builder, frame);
    if (key.cpu_mode != CPU_MODE_USER)
        return ENDING_UNCLEAR;
    struct site_key site_key = {key.object, key.offset, key.is_return_address};
    struct site *site = key.object ? site_cache_get(builder->sites, site_key) : NULL;
    if (!site)
        return ENDING_NOT_CODE;
    if (site_is_root(site))
        return ENDING_ROOT;
    if (site->kind == RULE_NONE || site_keeps_frame_pointer(site))
        return ENDING_UNCLEAR;
    return object_find_symbol(key.object, key.offset - key.is_return_address)
               ? ENDING_WITHOUT_FRAME_POINTER
               : ENDING_NAMELESS_WITHOUT_FRAME_POINTER;
}

static enum ending shared_ending(struct stack_builder *builder, const struct frame *frame)
{
    struct location *location = location_table_get(builder->session->locations, frame->location);
    if (!location->key.object)
        return examine_ending(builder, frame);
    if (location->ending_cache == ENDING_NOT_EXAMINED)
        location->ending_cache = examine_ending(builder, frame);
    return location->ending_cache;
}

static inline enum ending ending_at(struct stack_builder *builder, const struct frame *frame)
{
    uint8_t *ending = vector_at_grown(&builder->endings, frame->location);
    if (UNLIKELY(*ending == ENDING_NOT_EXAMINED))
        *ending = shared_ending(builder, frame);
    return *ending;
}

/* Whether a file's chains were made from stack copies or from a trace, rather than by the kernel.
 */
static bool has_converted_chains(const struct event *event)
{
    const struct event_attr *attr = &event->attr;
    return attr->sample_stack_user ||
           (attr->type == PERF_TYPE_HARDWARE && !attr->freq && event->ids.count == 1 &&
            *event->ids.items >= SYNTHESIZED_ID_OFFSET);
}

/* Old recorders leave the limit unsaid. A chain beyond the usual one shows that it was raised. */
static bool has_reached_limit(const struct sample *sample, size_t depth)
{
    size_t limit = sample->event->attr.sample_max_stack;
    return limit ? depth >= limit
                 : depth >= USUAL_CHAIN_LIMIT && sample->frame_count <= USUAL_CHAIN_LIMIT + 1;
}

/* Judges by the last frame that is in some code, since a walk that goes astray adds rubbish. */
static enum stack_end judge_chain(struct stack_builder *builder, const struct sample *sample)
{
    size_t count = sample->frame_count;
    enum ending ending = ENDING_NOT_CODE;
    while (count && ending == ENDING_NOT_CODE)
        ending = ending_at(builder, &sample->frames[--count]);
    if (ending == ENDING_ROOT)
        return STACK_END_COMPLETE;
    if (has_converted_chains(sample->event))
        return STACK_END_UNCHECKED;
    if (has_reached_limit(sample, count + 1))
        return STACK_END_TOO_DEEP;
    if (sample->frame_count == builder->session->options.max_stack)
        return STACK_END_UNCHECKED;
    /* A nameless caller may be where a stripped C library starts its threads. */
    if (ending == ENDING_NAMELESS_WITHOUT_FRAME_POINTER &&
        !key_of(builder, &sample->frames[count]).is_return_address)
        return STACK_END_NO_FRAME_POINTER;
    return ending == ENDING_WITHOUT_FRAME_POINTER ? STACK_END_NO_FRAME_POINTER
                                                  : STACK_END_UNCHECKED;
}

/* An Arm function that has no frame record yet leaves its caller out of the chain. */
static void add_leaf_caller(struct stack_builder *builder, struct sample *sample)
{
    const struct registers *registers = &sample->details->user_registers;
    /* An arm64 kernel gives a 32-bit process's link register under the same number. */
    uint64_t link_mask = register_leaf_caller_mask(builder->session->recording->machine), link;
    if (!link_mask || !registers_get(registers, (unsigned)__builtin_ctzll(link_mask), &link))
        return;
    const struct address_space *space = sample->task->user_space;
    size_t leaf = count_kernel_frames(builder, sample);
    if (leaf == sample->frame_count)
        return;
    const struct frame *frames = &sample->frames[leaf];
    const struct site *site = site_cache_find(builder->sites, space, frames[0].address, false);
    const struct site *link_site = find_signed_return(builder->sites, space, &link);
    bool is_listed = leaf + 1 < sample->frame_count && frames[1].address == link;
    if (!site || !link_site ||
        !(site_hides_caller(site) || (!is_listed && site_surely_calls(link_site, site))))
        return;
    link = (link & ~UINT64_C(1)) - 1; /* within the call, like any unwound frame */
    location_id caller = resolver_locate(builder->resolver, sample->task, CPU_MODE_USER, link);
    builder->frames.count = 0;
    append_frames(builder, sample->frames, leaf + 1);
    vector_push(&builder->frames, (struct frame){link, caller});
    append_frames(builder, sample->frames + leaf + 1, sample->frame_count - leaf - 1);
    hand_over_frames(builder, sample);
}

/* In call-stack mode, the branch records are the calls that have not returned yet. */
static void use_branch_stack(struct stack_builder *builder, struct sample *sample)
{
    size_t kept = count_kernel_frames(builder, sample);
    builder->addresses.count = 0;
    vector_push(&builder->addresses, kept < sample->frame_count ? sample->frames[kept].address
                                     : sample->cpu_mode == CPU_MODE_USER ? sample->ip
                                                                         : sample->branches[0].to);
    for (size_t i = 0; i < sample->branch_count; i++)
        vector_push(&builder->addresses, sample->branches[i].from);
    replace_user_frames(builder, sample, kept, sample->task);
    if (ending_at(builder, vector_last(&builder->frames)) == ENDING_ROOT)
        sample->stack_end = STACK_END_COMPLETE;
    else if (sample->branch_count % SHALLOWEST_BRANCH_STACK == 0)
        sample->stack_end = STACK_END_TOO_DEEP;
}

void stack_builder_build(struct stack_builder *builder, struct sample *sample)
{
    const struct event_attr *attr = &sample->event->attr;
    bool has_registers = sample->details->user_registers.abi;
    sample->stack_end = STACK_END_UNCHECKED;
    resolver_resolve_callchain(builder->resolver, sample);
    if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK && sample->branch_count) {
        use_branch_stack(builder, sample);
    } else if (has_registers && attr->sample_type & PERF_SAMPLE_STACK_USER) {
        unwind_copied_stack(builder, sample);
    } else if (attr->defer_callchain && chain_is_deferred(&sample->callchain)) {
        if (!builder->session->options.keep_deferred_apart)
            sample->stack_end = STACK_END_STILL_DEFERRED;
    } else if (!sample->event->is_synthesized) {
        sample->stack_end = judge_chain(builder, sample);
        if (has_registers)
            add_leaf_caller(builder, sample);
    }
}
