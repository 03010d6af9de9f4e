#include "profile/counter.h"

#include "base/number.h"

enum {
    DETAIL_FIELDS = PROFILE_IP | PROFILE_DATA_ADDRESS | PROFILE_DATA_SOURCE | PROFILE_WEIGHTS |
                    PROFILE_PAGE_SIZES | PROFILE_RAW,
    BRANCH_CYCLE_BITS = 0xffff << 4,
    BRANCH_FLAG_BITS = ((1 << 30) - 1) & ~BRANCH_CYCLE_BITS,
};

void profile_counter_init(struct profile_counter *counter)
{
    *counter = (struct profile_counter){0};
    blob_table_intern(&counter->stacks, "", 0); /* EMPTY_STACK */
}

void profile_counter_release(struct profile_counter *counter)
{
    profile_weight_map_release(&counter->weights);
    blob_table_release(&counter->contexts);
    blob_table_release(&counter->stacks);
    vector_release(&counter->pending);
    vector_release(&counter->context_samples);
    buffer_release(&counter->context_bytes);
    vector_release(&counter->locations);
    vector_release(&counter->branch_flags);
}

static void copy_details(struct profile_context *context, unsigned fields,
                         const struct sample *sample)
{
    const struct sample_details *details = sample->details;
    if (fields & PROFILE_IP)
        context->ip = sample->ip;
    if (fields & PROFILE_DATA_ADDRESS) {
        context->data_address = sample->addr;
        context->physical_address = details->physical_address;
    }
    if (fields & PROFILE_DATA_SOURCE)
        context->data_source = details->data_source;
    if (fields & PROFILE_WEIGHTS) {
        context->weights[0] = details->weight;
        context->weights[1] = details->instruction_latency;
        context->weights[2] = details->weight3;
    }
    if (fields & PROFILE_PAGE_SIZES) {
        context->code_page_size = details->code_page_size;
        context->data_page_size = details->data_page_size;
    }
    if (fields & PROFILE_RAW)
        context->raw_size = (uint16_t)MIN(details->raw.size, (size_t)UINT16_MAX);
}

static uint32_t intern_context(struct profile_counter *counter, const void *bytes, size_t size)
{
    uint32_t id = blob_table_intern(&counter->contexts, bytes, size);
    vector_at_grown(&counter->context_samples, id);
    return id;
}

static uint32_t find_context(struct profile_counter *counter, const struct profile_options *options,
                             const struct sample *sample)
{
    unsigned fields = options->fields;
    const char *comm = fields & PROFILE_COMM ? sample->task->eventual_comm : NULL;
    int32_t pid = fields & PROFILE_THREAD ? sample->task->pid : 0;
    int32_t tid = fields & PROFILE_THREAD ? sample->task->tid : 0;
    uint32_t cpu = fields & PROFILE_CPU ? sample->origin.cpu : 0;
    uint64_t time = fields & PROFILE_TIME ? sample->origin.time : 0;
    if (time && time != NO_TIME && options->time_quantum)
        time -= time % options->time_quantum;

    const struct profile_context *last = counter->last_context;
    if (LIKELY(last && last->event == sample->event && last->comm == comm && last->tid == tid &&
               last->pid == pid && last->cpu == cpu && last->time == time &&
               last->is_filtered_out == sample->is_filtered_out && !(fields & DETAIL_FIELDS)))
        return counter->last_context_id;

    struct profile_context context = {
        sample->event, comm, time, pid, tid, cpu, sample->is_filtered_out,
    };
    copy_details(&context, fields, sample);
    struct buffer *bytes = &counter->context_bytes;
    bytes->size = 0;
    buffer_append(bytes, &context, sizeof context);
    buffer_append(bytes, sample->details->raw.data, context.raw_size);
    uint32_t id = intern_context(counter, bytes->data, bytes->size);
    counter->last_context = (const void *)counter->contexts.blobs.items[id].data;
    return counter->last_context_id = id;
}

static uint32_t intern_stack(struct profile_counter *counter, const uint32_t *words, size_t count)
{
    return count ? blob_table_intern(&counter->stacks, words, count * sizeof *words) : EMPTY_STACK;
}

static uint32_t find_stack(struct profile_counter *counter, const struct sample *sample)
{
    vector_reserve(&counter->locations, sample->frame_count);
    location_id *locations = counter->locations.items;
    for (size_t i = 0; i < sample->frame_count; i++)
        locations[i] = sample->frames[i].location;
    return intern_stack(counter, locations, sample->frame_count);
}

static void push_history_frame(struct profile_counter *counter, location_id location,
                               uint32_t flags)
{
    vector_push(&counter->locations, location);
    vector_push(&counter->branch_flags, flags);
}

/* The most bytes by which a return address follows the start of its call, on any processor. */
enum { LONGEST_CALL = 8 };

static void find_history(struct profile_counter *counter, const struct sample *sample,
                         struct profile_key *key)
{
    counter->locations.count = counter->branch_flags.count = 0;
    size_t caller = 1; /* the first frame that the branches do not show already */
    for (size_t i = 0; i < sample->branch_count; i++) {
        const struct branch_entry *branch = &sample->branches[i];
        if (branch_is_blank(branch))
            continue;
        uint32_t flags = branch->flags & (BRANCH_FLAG_BITS | BRANCH_CYCLE_BITS);
        push_history_frame(counter, sample->resolved_branches[i].to, 0);
        push_history_frame(counter, sample->resolved_branches[i].from,
                           flags | PROFILE_IS_BRANCH_SOURCE);
        if (caller < sample->frame_count &&
            sample->frames[caller].address - branch->from - 1 < LONGEST_CALL)
            caller++;
    }
    for (size_t i = counter->locations.count ? caller : 0; i < sample->frame_count; i++)
        push_history_frame(counter, sample->frames[i].location, 0);
    key->stack = intern_stack(counter, counter->locations.items, counter->locations.count);
    key->branch = intern_stack(counter, counter->branch_flags.items, counter->branch_flags.count);
}

static inline void add_weight(struct profile_counter *counter, struct profile_key key,
                              uint64_t count, uint64_t period)
{
    profile_weight_add(&profile_weight_map_insert(&counter->weights, key, NULL)->value,
                       (struct profile_weight){count, period});
}

static void flush_location(struct profile_counter *counter, location_id location)
{
    struct pending_weight *pending = &counter->pending.items[location];
    if (pending->weight.count)
        add_weight(counter, (struct profile_key){pending->context, location}, pending->weight.count,
                   pending->weight.period);
    pending->weight = (struct profile_weight){0};
}

void profile_counter_flush(struct profile_counter *counter)
{
    for (location_id location = 0; location < counter->pending.count; location++)
        flush_location(counter, location);
}

static void add_flat(struct profile_counter *counter, struct profile_key key, struct profile_weight weight)
{
    struct pending_weight *pending = vector_at_grown(&counter->pending, key.location);
    if (UNLIKELY(pending->context != key.context)) {
        flush_location(counter, key.location);
        pending->context = key.context;
    }
    profile_weight_add(&pending->weight, weight);
}

static void add_branches(struct profile_counter *counter, unsigned fields, uint32_t context,
                         const struct sample *sample)
{
    uint32_t kept_bits = (fields & PROFILE_BRANCH_FLAGS ? BRANCH_FLAG_BITS : 0) |
                         (fields & PROFILE_BRANCH_CYCLES ? BRANCH_CYCLE_BITS : 0);
    for (size_t i = 0; i < sample->branch_count; i++) {
        struct resolved_branch ends = sample->resolved_branches[i];
        struct profile_key key = {
            context,
            ends.from,
            ends.to,
            EMPTY_STACK,
            (uint32_t)sample->branches[i].flags & kept_bits,
        };
        add_weight(counter, key, sample->count, sample->count);
    }
}

/* A branch's cycles are those since the branch before it, whose target starts the block. */
static void add_blocks(struct profile_counter *counter, uint32_t context,
                       const struct sample *sample)
{
    for (size_t i = 0; i < sample->branch_count; i++) {
        uint64_t cycles = branch_entry_info(&sample->branches[i]).cycles;
        bool has_start = cycles && i + 1 < sample->branch_count && !branch_is_blank(&sample->branches[i + 1]);
        struct profile_key key = {context,
                                  has_start ? sample->resolved_branches[i + 1].to : NO_LOCATION,
                                  sample->resolved_branches[i].from};
        add_weight(counter, key, sample->count, sample->count * cycles);
    }
}

void profile_counter_add(struct profile_counter *counter, const struct profile_options *options,
                         const struct sample *sample)
{
    struct profile_key key = {find_context(counter, options, sample), sample->location};
    counter->context_samples.items[key.context] += sample->count;
    uint64_t period = sample->period;
    switch (options->unit) {
    case PROFILE_BRANCHES:
        add_branches(counter, options->fields, key.context, sample);
        return;
    case PROFILE_BLOCKS:
        add_blocks(counter, key.context, sample);
        return;
    case PROFILE_BRANCH_HISTORY:
        find_history(counter, sample, &key);
        break;
    case PROFILE_ACCESSES:
        period = MAX(sample->details->weight, 1U) * sample->count;
        /* fall through */
    case PROFILE_SAMPLES:
        if (options->fields & PROFILE_STACK && !sample->is_filtered_out)
            key.stack = find_stack(counter, sample);
    }
    if (options->fields & PROFILE_DATA_ADDRESS)
        key.target = sample->addr_location;
    if (key.stack || key.target)
        add_weight(counter, key, sample->count, period);
    else
        add_flat(counter, key, (struct profile_weight){sample->count, period});
}

void profile_counter_absorb(struct profile_counter *counter, struct profile_counter *other,
                            enum profile_unit unit)
{
    profile_counter_flush(other);
    AUTO_FREE uint32_t *contexts = NEW_ARRAY(uint32_t, other->contexts.blobs.count);
    for (size_t i = 0; i < other->contexts.blobs.count; i++) {
        struct span bytes = other->contexts.blobs.items[i];
        contexts[i] = intern_context(counter, bytes.data, bytes.size);
        counter->context_samples.items[contexts[i]] += other->context_samples.items[i];
    }
    id_index_reserve(&counter->stacks.index,
                     counter->stacks.blobs.count + other->stacks.blobs.count);
    AUTO_FREE uint32_t *stacks = NEW_ARRAY(uint32_t, other->stacks.blobs.count);
    for (size_t i = 0; i < other->stacks.blobs.count; i++) {
        struct span bytes = other->stacks.blobs.items[i];
        stacks[i] = blob_table_intern(&counter->stacks, bytes.data, bytes.size);
    }
    /* Filling a smaller table in hash order would make its probe sequences very long. */
    while (counter->weights.capacity < other->weights.capacity)
        profile_weight_map_grow(&counter->weights);
    HASH_MAP_FOR_EACH (entry, &other->weights) {
        struct profile_key key = entry->key;
        key.context = contexts[key.context];
        key.stack = stacks[key.stack];
        if (unit == PROFILE_BRANCH_HISTORY)
            key.branch = stacks[key.branch];
        add_weight(counter, key, entry->value.count, entry->value.period);
    }
    profile_counter_release(other);
    profile_counter_init(other);
}
