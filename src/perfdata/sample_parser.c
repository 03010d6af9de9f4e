#include "perfdata/sample_parser.h"

#include "base/number.h"

enum {
    WORD = sizeof(uint64_t),
    BEFORE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
    BEFORE_ID = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    AFTER_TRAILER_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
    TRAILER = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_TRAILER_ID |
              PERF_SAMPLE_IDENTIFIER,
    USUAL = TRAILER | BEFORE_ID | PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN,
};

static size_t size_of_fields(uint64_t sample_type)
{
    return WORD * (size_t)__builtin_popcountll(sample_type);
}

size_t event_trailer_size(const struct event *event)
{
    return event->attr.sample_id_all ? size_of_fields(event->attr.sample_type & TRAILER) : 0;
}

size_t event_sample_time_offset(const struct event *event)
{
    uint64_t type = event->attr.sample_type;
    return type & PERF_SAMPLE_TIME ? RECORD_HEADER_SIZE + size_of_fields(type & BEFORE_TIME) : 0;
}

/* Tools give the records that they make up an ID of 0, and the first event's layout. */
static const struct event *event_with_id_at(const struct recording *recording, struct span bytes,
                                            size_t offset)
{
    if (offset > bytes.size - WORD)
        return NULL;
    uint64_t id = load_u64(bytes.data + offset, recording->swap);
    const struct event_id_map_entry *entry = event_id_map_find(&recording->ids, id);
    return entry ? entry->value.event : id ? NULL : recording->events.items[0];
}

/* All events of a recording keep their ID in the same place; the first one says where. */
const struct event *recording_event_of_sample(const struct recording *recording, struct span bytes)
{
    const struct event *first = recording->events.items[0];
    uint64_t type = first->attr.sample_type;
    if (recording->events.count == 1 || !(type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)))
        return first;
    size_t before = type & PERF_SAMPLE_IDENTIFIER ? 0 : size_of_fields(type & BEFORE_ID);
    const struct event *event = event_with_id_at(recording, bytes, RECORD_HEADER_SIZE + before);
    /* Events synthesized from a trace do not make a single recorded event need its IDs. */
    return !event && recording->events.items[1]->is_synthesized ? first : event;
}

static inline void read_thread(struct cursor *cursor, struct origin *origin)
{
    origin->pid = (int32_t)cursor_u32(cursor);
    origin->tid = (int32_t)cursor_u32(cursor);
}

static inline void read_ids_and_cpu(struct cursor *cursor, uint64_t type, struct origin *origin)
{
    if (type & PERF_SAMPLE_ID)
        origin->id = cursor_u64(cursor);
    if (type & PERF_SAMPLE_STREAM_ID)
        origin->stream_id = cursor_u64(cursor);
    if (type & PERF_SAMPLE_CPU) {
        origin->cpu = cursor_u32(cursor);
        cursor_skip(cursor, sizeof(uint32_t));
    }
}

void recording_identify_record(const struct recording *recording, struct record *record)
{
    if (record->type >= RECORD_FIRST_TOOL_TYPE || !recording->events.count)
        return;
    const struct event *event = recording->events.items[0];
    uint64_t type = event->attr.sample_type;
    if (event->attr.sample_id_all && type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)) {
        size_t after = type & PERF_SAMPLE_IDENTIFIER ? 0 : size_of_fields(type & AFTER_TRAILER_ID);
        event =
            event_with_id_at(recording, record->bytes, record->bytes.size - after - WORD) ?: event;
    }
    record->event = event;
    size_t size = event_trailer_size(event);
    if (!size || size > record->bytes.size - RECORD_HEADER_SIZE)
        return;
    struct cursor trailer =
        cursor_within(record->bytes, record->bytes.size - size, size, record->swap);
    type = event->attr.sample_type;
    if (type & PERF_SAMPLE_TID)
        read_thread(&trailer, &record->origin);
    if (type & PERF_SAMPLE_TIME)
        record->origin.time = cursor_u64(&trailer);
    read_ids_and_cpu(&trailer, type, &record->origin);
    if (type & PERF_SAMPLE_IDENTIFIER)
        record->origin.id = cursor_u64(&trailer);
}

static uint64_t *copy_words(struct span bytes, bool swap, struct sample_scratch *scratch)
{
    uint64_t *words = scratch->words + scratch->used;
    for (size_t at = 0; at < bytes.size; at += WORD)
        scratch->words[scratch->used++] = load_u64(bytes.data + at, swap);
    return words;
}

static inline struct words read_words(struct cursor *cursor, uint64_t count,
                                      struct sample_scratch *scratch)
{
    struct span bytes = cursor_take_array(cursor, count, WORD);
    if (UNLIKELY(cursor->swap || (uintptr_t)bytes.data % WORD))
        return (struct words){copy_words(bytes, cursor->swap, scratch), bytes.size / WORD};
    return (struct words){(const uint64_t *)bytes.data, bytes.size / WORD};
}

static void read_counters(struct cursor *cursor, uint64_t format, struct sample_scratch *scratch)
{
    struct sample_details *details = &scratch->details;
    bool is_group = format & PERF_FORMAT_GROUP;
    uint64_t first_word = cursor_u64(cursor);
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED)
        details->time_enabled = cursor_u64(cursor);
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING)
        details->time_running = cursor_u64(cursor);
    scratch->counters.count = 0;
    for (uint64_t left = is_group ? first_word : 1; left && !cursor->failed; left--) {
        struct counter_value counter = {.value = is_group ? cursor_u64(cursor) : first_word};
        if (format & PERF_FORMAT_ID)
            counter.id = cursor_u64(cursor);
        if (format & READ_FORMAT_LOST)
            counter.lost = cursor_u64(cursor);
        vector_push(&scratch->counters, counter);
    }
    details->counters = scratch->counters.items;
    details->counter_count = scratch->counters.count;
}

/* A big-endian kernel lays the bit fields out from the top of the word down. */
static uint64_t mirror_branch_flags(uint64_t flags)
{
    static const uint8_t widths[] = {1, 1, 1, 1, 16, 4, 2, 4, 3, 1};
    uint64_t mirrored = 0;
    for (unsigned i = 0, low = 0; i < ARRAY_COUNT(widths); low += widths[i++])
        mirrored |= bits_extract(flags, 64 - low - widths[i], widths[i]) << low;
    return mirrored;
}

static void read_branches(struct cursor *cursor, uint64_t branch_type,
                          struct sample_scratch *scratch, struct sample *sample)
{
    uint64_t count = cursor_u64(cursor);
    if (branch_type & PERF_SAMPLE_BRANCH_HW_INDEX)
        scratch->details.branch_hardware_index = cursor_u64(cursor);
    struct span bytes = cursor_take_array(cursor, count, sizeof(struct branch_entry));
    sample->branch_count = bytes.size / sizeof(struct branch_entry);
    bool is_big_endian = cursor->swap != HOST_IS_BIG_ENDIAN;
    if (is_big_endian || cursor->swap || (uintptr_t)bytes.data % WORD) {
        struct branch_entry *copy = (struct branch_entry *)copy_words(bytes, cursor->swap, scratch);
        for (size_t i = 0; is_big_endian && i < sample->branch_count; i++)
            copy[i].flags = mirror_branch_flags(copy[i].flags);
        sample->branches = copy;
    } else {
        sample->branches = (const struct branch_entry *)bytes.data;
    }
    if (branch_type & BRANCH_SAMPLE_COUNTERS)
        scratch->details.branch_counters = read_words(cursor, count, scratch).items;
}

static struct registers read_registers(struct cursor *cursor, uint64_t mask,
                                       struct sample_scratch *scratch)
{
    uint64_t abi = cursor_u64(cursor);
    if (!abi)
        return (struct registers){0};
    struct words values = read_words(cursor, (uint64_t)__builtin_popcountll(mask), scratch);
    /* Vectors, then predicates: both counts and widths come first. */
    if (abi & REGISTERS_ABI_SIMD) {
        uint64_t sizes[4];
        for (size_t i = 0; i < ARRAY_COUNT(sizes); i++)
            sizes[i] = cursor_u64(cursor) & UINT16_MAX;
        cursor_take_array(cursor, sizes[0] * sizes[1] + sizes[2] * sizes[3], WORD);
    }
    return (struct registers){abi, mask, values.items};
}

static struct span read_user_stack(struct cursor *cursor)
{
    struct span stack = cursor_take(cursor, cursor_u64(cursor));
    uint64_t filled = stack.size ? cursor_u64(cursor) : 0;
    return (struct span){stack.data, (size_t)MIN(filled, stack.size)};
}

static void read_later_details(struct cursor *cursor, const struct event_attr *attr,
                               struct sample_scratch *scratch, struct sample *sample)
{
    struct sample_details *details = &scratch->details;
    uint64_t type = attr->sample_type;
    if (type & PERF_SAMPLE_RAW)
        details->raw = cursor_take(cursor, cursor_u32(cursor));
    if (type & PERF_SAMPLE_BRANCH_STACK)
        read_branches(cursor, attr->branch_sample_type, scratch, sample);
    if (type & PERF_SAMPLE_REGS_USER)
        details->user_registers = read_registers(cursor, attr->sample_regs_user, scratch);
    if (type & PERF_SAMPLE_STACK_USER)
        details->user_stack = read_user_stack(cursor);
    if (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT))
        details->weight = cursor_u64(cursor);
    if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
        details->instruction_latency = (uint16_t)(details->weight >> 32);
        details->weight3 = (uint16_t)(details->weight >> 48);
        details->weight &= UINT32_MAX;
    }
    if (type & PERF_SAMPLE_DATA_SRC)
        details->data_source = cursor_u64(cursor);
    if (type & PERF_SAMPLE_TRANSACTION)
        details->transaction = cursor_u64(cursor);
    if (type & PERF_SAMPLE_REGS_INTR)
        details->interrupt_registers = read_registers(cursor, attr->sample_regs_intr, scratch);
    if (type & PERF_SAMPLE_PHYS_ADDR)
        details->physical_address = cursor_u64(cursor);
    if (type & PERF_SAMPLE_CGROUP)
        details->cgroup = cursor_u64(cursor);
    if (type & PERF_SAMPLE_DATA_PAGE_SIZE)
        details->data_page_size = cursor_u64(cursor);
    if (type & PERF_SAMPLE_CODE_PAGE_SIZE)
        details->code_page_size = cursor_u64(cursor);
    if (type & PERF_SAMPLE_AUX)
        details->aux = cursor_take(cursor, cursor_u64(cursor));
}

bool sample_parse(const struct event *event, struct span bytes, bool swap,
                  struct sample_scratch *scratch, struct sample *sample)
{
    static const struct sample_details no_details;
    const struct event_attr *attr = &event->attr;
    uint64_t type = attr->sample_type;
    *sample = scratch->zeros;
    sample->origin = (struct origin){.pid = -1, .tid = -1, .time = NO_TIME, .cpu = NO_CPU};
    sample->count = 1;
    sample->details = &no_details;
    sample->event = event;
    sample->record = bytes;
    sample->misc = load_u16(bytes.data + 4, swap);
    sample->cpu_mode = sample->misc & PERF_RECORD_MISC_CPUMODE_MASK;
    scratch->used = 0;

    struct cursor cursor = {bytes.data + RECORD_HEADER_SIZE, bytes.data + bytes.size, swap};
    if (type & PERF_SAMPLE_IDENTIFIER)
        sample->origin.id = cursor_u64(&cursor);
    if (type & PERF_SAMPLE_IP)
        sample->ip = cursor_u64(&cursor);
    if (type & PERF_SAMPLE_TID)
        read_thread(&cursor, &sample->origin);
    if (type & PERF_SAMPLE_TIME)
        sample->origin.time = cursor_u64(&cursor);
    if (type & PERF_SAMPLE_ADDR)
        sample->addr = cursor_u64(&cursor);
    read_ids_and_cpu(&cursor, type, &sample->origin);
    sample->period = type & PERF_SAMPLE_PERIOD ? cursor_u64(&cursor) : attr->sample_period;
    if (LIKELY(!(type & ~(uint64_t)USUAL))) {
        if (type & PERF_SAMPLE_CALLCHAIN)
            sample->callchain = read_words(&cursor, cursor_u64(&cursor), scratch);
        return !cursor.failed;
    }

    /* A cursor of its own, so that the one above can stay in registers. */
    struct cursor rest = cursor;
    scratch->details = no_details;
    sample->details = &scratch->details;
    if (type & PERF_SAMPLE_READ)
        read_counters(&rest, attr->read_format, scratch);
    if (type & PERF_SAMPLE_CALLCHAIN)
        sample->callchain = read_words(&rest, cursor_u64(&rest), scratch);
    read_later_details(&rest, attr, scratch, sample);
    return !rest.failed;
}

void sample_scratch_free(struct sample_scratch *scratch)
{
    vector_release(&scratch->counters);
    free(scratch);
}
