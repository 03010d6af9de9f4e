#include "output/rewrite/samples.h"

enum {
    WORD = sizeof(uint64_t),
    FIELDS_BEFORE_READ = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                         PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                         PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
    MOST_FIXED_BYTES = 16 * WORD,
};

static inline char *put(char *at, uint64_t word)
{
    memcpy(at, &word, WORD);
    return at + WORD;
}

static inline char *put_halves(char *at, uint32_t first, uint32_t second)
{
    memcpy(at, (uint32_t[]){first, second}, WORD);
    return at + WORD;
}

static inline char *put_array(char *at, const void *items, size_t size)
{
    return size ? mempcpy(at, items, size) : at;
}

static char *put_untyped_branches(char *at, const struct branch_entry *branches, size_t count)
{
    for (const struct branch_entry *branch = branches; count--; branch++) {
        at = put(put(at, branch->from), branch->to);
        at = put(at, bits_extract(branch->flags, 0, BRANCH_ENTRY_TYPE_SHIFT));
    }
    return at;
}

void encode_synthesized_sample(struct buffer *out, const struct event *event,
                               const struct sample *sample)
{
    const struct origin *origin = &sample->origin;
    uint64_t type = event->attr.sample_type, id = event->ids.items[0];
    size_t chain_size = MIN(sample->callchain.count, (size_t)MOST_CHAIN_WORDS) * WORD;
    size_t branch_count =
        MIN(sample->branch_count,
            (RECORD_MOST_BYTES - MOST_FIXED_BYTES - chain_size) / sizeof(struct branch_entry));
    size_t branches_size = branch_count * sizeof(struct branch_entry);
    char *start = buffer_room(out, MOST_FIXED_BYTES + chain_size + branches_size);
    char *at = put(start + RECORD_HEADER_SIZE, id);
    if (type & PERF_SAMPLE_IP)
        at = put(at, sample->ip);
    if (type & PERF_SAMPLE_TID)
        at = put_halves(at, (uint32_t)origin->pid, (uint32_t)origin->tid);
    if (type & PERF_SAMPLE_TIME)
        at = put(at, time_or_zero(origin->time));
    if (type & PERF_SAMPLE_ADDR)
        at = put(at, sample->addr);
    if (type & PERF_SAMPLE_ID)
        at = put(at, id);
    if (type & PERF_SAMPLE_CPU)
        at = put_halves(at, origin->cpu, 0);
    if (type & PERF_SAMPLE_PERIOD)
        at = put(at, sample->period);
    if (type & PERF_SAMPLE_CALLCHAIN)
        at = put_array(put(at, chain_size / WORD), sample->callchain.items, chain_size);
    if (type & PERF_SAMPLE_BRANCH_STACK) {
        at = put(at, branch_count);
        if (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
            at = put(at, UINT64_MAX); /* no hardware index */
        at = event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_TYPE_SAVE
                 ? put_array(at, sample->branches, branches_size)
                 : put_untyped_branches(at, sample->branches, branch_count);
    }
    struct perf_event_header header = {PERF_RECORD_SAMPLE, sample->cpu_mode,
                                       (uint16_t)(at - start)};
    memcpy(start, &header, sizeof header);
    out->size += header.size;
}

static size_t size_of_flags(uint64_t flags)
{
    return WORD * (size_t)__builtin_popcountll(flags);
}

/* Where the call chain is, or would be. */
static size_t chain_offset(const struct sample *sample)
{
    const struct event_attr *attr = &sample->event->attr;
    size_t offset = RECORD_HEADER_SIZE + size_of_flags(attr->sample_type & FIELDS_BEFORE_READ);
    if (!(attr->sample_type & PERF_SAMPLE_READ))
        return offset;
    uint64_t format = attr->read_format;
    size_t counter_size = WORD + size_of_flags(format & (PERF_FORMAT_ID | READ_FORMAT_LOST));
    return offset + sample->details->counter_count * counter_size +
           size_of_flags(format & (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
                                   PERF_FORMAT_TOTAL_TIME_RUNNING));
}

/* Of the raw data and the branches, which lie between the call chain and the registers. */
static size_t middle_size(const struct sample *sample)
{
    const struct event_attr *attr = &sample->event->attr;
    size_t size =
        attr->sample_type & PERF_SAMPLE_RAW ? sizeof(uint32_t) + sample->details->raw.size : 0;
    if (!(attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
        return size;
    size_t entry_size = sizeof(struct branch_entry) +
                        size_of_flags(attr->branch_sample_type & BRANCH_SAMPLE_COUNTERS);
    return size + WORD + size_of_flags(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) +
           sample->branch_count * entry_size;
}

/* The kernel's part as it was recorded, then the user frames that unwinding found. */
static void encode_chain(struct encoder encoder, const struct sample *sample,
                         const struct location_table *locations)
{
    size_t count_at = encoder.out->size, kept = 0;
    while (kept < sample->callchain.count &&
           sample->callchain.items[kept] != (uint64_t)PERF_CONTEXT_USER &&
           sample->callchain.items[kept] != CONTEXT_USER_DEFERRED)
        kept++;
    encode_u64(encoder, 0);
    encode_words(encoder, sample->callchain.items, kept);
    size_t first_user = 0;
    while (first_user < sample->frame_count &&
           location_table_get(locations, sample->frames[first_user].location)->key.cpu_mode !=
               CPU_MODE_USER)
        first_user++;
    if (first_user < sample->frame_count)
        encode_u64(encoder, (uint64_t)PERF_CONTEXT_USER);
    for (size_t i = first_user; i < MIN(sample->frame_count, (size_t)MOST_CHAIN_WORDS); i++)
        encode_u64(encoder, sample->frames[i].address);
    store_u64(encoder.out->data + count_at, (encoder.out->size - count_at) / WORD - 1,
              encoder.swap);
}

static void encode_converted_body(struct encoder encoder, const struct sample *sample,
                                  const struct location_table *locations)
{
    const uint8_t *record = sample->record.data, *stack = sample->details->user_stack.data;
    size_t offset = chain_offset(sample);
    buffer_append(encoder.out, record + RECORD_HEADER_SIZE, offset - RECORD_HEADER_SIZE);
    encode_chain(encoder, sample, locations);
    if (sample->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN)
        offset += WORD + sample->callchain.count * WORD;
    buffer_append(encoder.out, record + offset, middle_size(sample));
    /* A copy is followed by how much of it is filled, unless it is empty. */
    uint64_t copy_size = load_u64(stack - WORD, encoder.swap);
    const uint8_t *rest = stack + (copy_size ? copy_size + WORD : 0);
    buffer_append(encoder.out, rest, (size_t)(record + sample->record.size - rest));
}

bool encode_recorded_sample(struct encoder encoder, const struct event *event,
                            const struct sample *sample, const struct location_table *locations)
{
    uint64_t changed = event->attr.sample_type ^ sample->event->attr.sample_type;
    struct span record = sample->record;
    if (!changed) {
        buffer_append(encoder.out, record.data, record.size);
        return true;
    }
    size_t start = encode_record_begin(encoder, PERF_RECORD_SAMPLE, sample->misc);
    if (changed & PERF_SAMPLE_IDENTIFIER)
        encode_u64(encoder, sample->origin.id ?: event->ids.items[0]);
    if (changed & PERF_SAMPLE_STACK_USER)
        encode_converted_body(encoder, sample, locations);
    else
        buffer_append(encoder.out, record.data + RECORD_HEADER_SIZE,
                      record.size - RECORD_HEADER_SIZE);
    return encode_record_end(encoder, start);
}
