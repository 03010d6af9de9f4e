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
    vector_release(&counter->ticks);
    vector_release(&counter->switches);
    buffer_release(&counter->context_bytes);
    vector_release(&counter->queued_locations);
    branch_history_release(&counter->history);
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

static struct profile_key with_history(struct profile_counter *counter, struct profile_key key,
                                       const struct sample *sample)
{
    struct branch_history *history = &counter->history;
    branch_history_make(history, sample);
    size_t count = history->locations.count;
    if (count) {
        key.stack = blob_table_intern(&counter->stacks, history->locations.items,
                                      count * sizeof(location_id));
        key.branch = blob_table_intern(&counter->stacks, history->steps.items,
                                       count * sizeof(struct history_step));
    }
    return key;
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

static void add_weights(struct profile_counter *counter, const struct profile_entry *entries,
                        size_t count)
{
    for (size_t i = 0; i < count; i++)
        profile_weight_map_prefetch(&counter->weights, entries[i].key);
    for (size_t i = 0; i < count; i++)
        add_weight(counter, entries[i].key, entries[i].weight.count, entries[i].weight.period);
}

static void flush_queue(struct profile_counter *counter)
{
    struct span stacks[BLOB_BATCH_SIZE] = {0};
    uint32_t ids[BLOB_BATCH_SIZE];
    struct profile_entry *queue = counter->queue;
    size_t count = counter->queue_length;
    for (size_t i = 0, at = 0; i < count; at += queue[i++].key.stack)
        stacks[i] = (struct span){(const uint8_t *)&counter->queued_locations.items[at],
                                  queue[i].key.stack * sizeof(location_id)};
    blob_table_intern_all(&counter->stacks, stacks, count, ids);
    for (size_t i = 0; i < count; i++)
        queue[i].key.stack = ids[i];
    add_weights(counter, queue, count);
    for (size_t i = 0; counter->queue_has_ticks && i < count; i++)
        counter->ticks.items[counter->ticks.count - count + i].stack = ids[i];
    counter->queue_length = counter->queued_locations.count = 0;
}

static void add_stacked(struct profile_counter *counter, struct profile_entry entry,
                        const struct sample *sample)
{
    size_t start = counter->queued_locations.count, count = sample->frame_count;
    vector_reserve(&counter->queued_locations, start + count + 1);
    location_id *locations = counter->queued_locations.items + start;
    for (size_t i = 0; i < count; i++)
        locations[i] = sample->frames[i].location;
    counter->queued_locations.count += count;
    entry.key.stack = (uint32_t)count;
    counter->queue[counter->queue_length++] = entry;
    if (counter->queue_length == BLOB_BATCH_SIZE)
        flush_queue(counter);
}

static void add_tick(struct profile_counter *counter, struct profile_entry entry,
                     const struct sample *sample)
{
    counter->queue_has_ticks = true;
    vector_push(&counter->ticks,
                (struct profile_tick){sample->origin.time, entry.weight.period, entry.key.context,
                                      .location = entry.key.location,
                                      .stack_end = sample->frame_count ? sample->stack_end
                                                                       : STACK_END_COUNT});
    add_stacked(counter, entry, sample);
}

void profile_counter_flush(struct profile_counter *counter)
{
    if (counter->queue_length)
        flush_queue(counter);
    for (location_id location = 0; location < counter->pending.count; location++)
        flush_location(counter, location);
}

static void add_flat(struct profile_counter *counter, struct profile_key key,
                     struct profile_weight weight)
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
    if (attr_samples_every_branch(&sample->event->attr)) {
        /* Where a trace starts or ends, there is only half a branch. */
        if (sample->ip && sample->addr)
            add_weight(counter,
                       (struct profile_key){context, sample->location, sample->addr_location},
                       sample->count, sample->count);
        return;
    }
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
    /* Where each branch is a sample, the older entries belong to other samples. */
    size_t count = sample->branch_count;
    if (attr_samples_every_branch(&sample->event->attr))
        count = MIN(count, sample->ip && sample->addr ? 1U : 0U);
    for (size_t i = 0; i < count; i++) {
        uint64_t cycles = branch_entry_info(&sample->branches[i]).cycles;
        /* In a trace, no cycles means that a later branch has them, not that they are unknown. */
        bool has_start = (cycles || sample->event->is_synthesized) &&
                         i + 1 < sample->branch_count && !branch_is_blank(&sample->branches[i + 1]);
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
    struct profile_weight weight = {sample->count, sample->period};
    if (options->unit == PROFILE_ACCESSES)
        weight.period = MAX(sample->details->weight, 1U) * sample->count;
    if (options->fields & PROFILE_DATA_ADDRESS)
        key.target = sample->addr_location;

    if (options->unit == PROFILE_BRANCHES)
        add_branches(counter, options->fields, key.context, sample);
    else if (options->unit == PROFILE_BLOCKS)
        add_blocks(counter, key.context, sample);
    else if (options->unit == PROFILE_BRANCH_HISTORY)
        add_weight(counter, with_history(counter, key, sample), weight.count, weight.period);
    else if (options->fields & PROFILE_HISTORY && !sample->is_filtered_out)
        add_tick(counter, (struct profile_entry){key, weight}, sample);
    else if (options->fields & PROFILE_STACK && sample->frame_count && !sample->is_filtered_out)
        add_stacked(counter, (struct profile_entry){key, weight}, sample);
    else if (key.target)
        add_weight(counter, key, weight.count, weight.period);
    else
        add_flat(counter, key, weight);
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
    blob_table_intern_all(&counter->stacks, other->stacks.blobs.items, other->stacks.blobs.count,
                          stacks);
    /* Filling a smaller table in hash order would make its probe sequences very long. */
    while (counter->weights.capacity < other->weights.capacity)
        profile_weight_map_grow(&counter->weights);
    /* The queue is empty, and holds the entries whose places are being loaded. */
    size_t count = 0;
    HASH_MAP_FOR_EACH (entry, &other->weights) {
        struct profile_key key = entry->key;
        key.context = contexts[key.context];
        key.stack = stacks[key.stack];
        if (unit == PROFILE_BRANCH_HISTORY)
            key.branch = stacks[key.branch];
        counter->queue[count++] = (struct profile_entry){key, entry->value};
        if (count == BLOB_BATCH_SIZE) {
            add_weights(counter, counter->queue, count);
            count = 0;
        }
    }
    add_weights(counter, counter->queue, count);
    vector_reserve(&counter->ticks, counter->ticks.count + other->ticks.count);
    VECTOR_FOR_EACH (tick, &other->ticks) {
        tick->context = contexts[tick->context];
        tick->stack = stacks[tick->stack];
        vector_push(&counter->ticks, *tick);
    }
    VECTOR_FOR_EACH (change, &other->switches)
        vector_push(&counter->switches, *change);
    profile_counter_release(other);
    profile_counter_init(other);
}
