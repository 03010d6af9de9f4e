#include "capture/record/collector.h"

#include "perfdata/record_encoding.h"
#include "perfdata/record_reader.h"
#include "perfdata/sample_parser.h"

/* Small enough to stay in the processor's cache until it is written. */
enum { WORD = sizeof(uint64_t), STAGED_BYTES = 256 << 10 };

/* A reader uses a record only when the round after its own has ended too. */
enum { ROUNDS_TO_SETTLE = 2 };

/* The kernel always gives a stack copy its full size, though a shallow stack fills little of it. */
static void stage_without_unused_stack(struct buffer *staged, const struct sample *sample)
{
    struct span record = sample->record, stack = sample->details->user_stack;
    const uint8_t *size_field = stack.data - WORD;
    const uint8_t *rest = stack.data + load_u64(size_field, false);
    size_t start = staged->size, kept = align_up(stack.size, WORD);
    buffer_append(staged, record.data, (size_t)(stack.data - record.data) + kept);
    buffer_append(staged, rest, (size_t)(record.data + record.size - rest));
    store_u64(staged->data + start + (size_field - record.data), kept, false);
    encode_record_end((struct encoder){staged}, start);
}

static void stage_sample(struct collector *collector, struct span bytes)
{
    struct collector_totals *totals = &collector->totals;
    const struct event *event = recording_event_of_sample(collector->described, bytes);
    struct sample sample;
    if (!collector->scratch)
        collector->scratch = NEW(struct sample_scratch);
    totals->samples++;
    if (!event || !sample_parse(event, bytes, false, collector->scratch, &sample)) {
        buffer_append(&collector->staged, bytes.data, bytes.size);
        return;
    }
    used_files_note_sample(collector->files, &sample);
    uint64_t time = sample.origin.time;
    if (time != NO_TIME) {
        totals->first_time = totals->first_time ? MIN(totals->first_time, time) : time;
        totals->last_time = MAX(totals->last_time, time);
    }
    if (sample.details->user_stack.size)
        stage_without_unused_stack(&collector->staged, &sample);
    else
        buffer_append(&collector->staged, bytes.data, bytes.size);
}

static void note_record(struct collector *collector, const uint8_t *at)
{
    struct record record = record_at(at, false);
    struct aux_record aux;
    recording_identify_record(collector->described, &record);
    if (record.type == PERF_RECORD_LOST)
        collector->totals.lost_records += record_lost_count(&record);
    else if (record.type == PERF_RECORD_AUX && record_parse_aux(&record, &aux))
        collector->totals.truncated_traces += (aux.flags & PERF_AUX_FLAG_TRUNCATED) != 0;
    else
        used_files_note_record(collector->files, &record);
}

static void stage(struct collector *collector, struct span bytes)
{
    collector->rounds_owed = ROUNDS_TO_SETTLE;
    if (load_u32(bytes.data, false) == PERF_RECORD_SAMPLE) {
        stage_sample(collector, bytes);
        return;
    }
    note_record(collector, bytes.data);
    buffer_append(&collector->staged, bytes.data, bytes.size);
}

static struct error *write_staged(struct collector *collector)
{
    size_t size = collector->staged.size;
    collector->staged.size = 0;
    return writer_append(collector->writer, collector->staged.data, size);
}

static struct span record_in(const struct buffer *records, size_t offset)
{
    return record_at((const uint8_t *)records->data + offset, false).bytes;
}

struct error *collector_add(struct collector *collector, const struct buffer *records)
{
    for (size_t at = 0; at < records->size; at += record_in(records, at).size)
        note_record(collector, record_in(records, at).data);
    TRY(write_staged(collector));
    return writer_append(collector->writer, records->data, records->size);
}

static bool places_samples(struct span record)
{
    uint32_t type = load_u32(record.data, false);
    return type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 || type == PERF_RECORD_COMM ||
           type == PERF_RECORD_FORK || type == PERF_RECORD_KSYMBOL;
}

/* Without times, a record's place in its ring is all that orders it. */
static bool has_times(const struct collector *collector)
{
    VECTOR_FOR_EACH (event, &collector->described->events)
        if (!((*event)->attr.sample_type & PERF_SAMPLE_TIME))
            return false;
    return true;
}

void collector_begin_pass(struct collector *collector, struct ring_set *rings)
{
    collector->takes_mappings_first = rings->slots.count > 1 && has_times(collector);
    VECTOR_FOR_EACH (slot, &rings->slots)
        if (!slot->overwrites)
            ring_begin_pass(&slot->ring);
    VECTOR_FOR_EACH (slot, &rings->slots) {
        if (slot->overwrites || !collector->takes_mappings_first)
            continue;
        struct ring ahead = slot->ring;
        for (struct span record; (record = ring_next(&ahead, &collector->wrapped)).size;)
            if (places_samples(record))
                stage(collector, record);
    }
}

struct error *collector_take_records(struct collector *collector, struct ring_slot *slot)
{
    struct ring *ring = &slot->ring;
    if (slot->overwrites) {
        CLEANUP(buffer_release) struct buffer records = {0};
        ring_copy_overwritable(ring, &records);
        for (size_t at = 0; at < records.size; at += record_in(&records, at).size)
            stage(collector, record_in(&records, at));
        return write_staged(collector);
    }
    collector->totals.saw_full_ring |= ring_is_nearly_full(ring);
    for (struct span record; (record = ring_next(ring, &collector->wrapped)).size;) {
        if (!collector->takes_mappings_first || !places_samples(record))
            stage(collector, record);
        if (collector->staged.size >= STAGED_BYTES) {
            ring_release_room(ring);
            TRY(write_staged(collector));
        }
    }
    ring_release_room(ring);
    return NULL;
}

struct error *collector_take_trace(struct collector *collector, struct ring_slot *slot, size_t most)
{
    if (!ring_has_new_aux(&slot->ring))
        return NULL;
    TRY(write_staged(collector));
    /* The header's size is fixed, so it is encoded twice: to make room, then with its values. */
    struct buffer *out = &collector->staged;
    struct auxtrace_record auxtrace = {
        .reference = ++collector->totals.trace_buffers,
        .index = slot->index,
        .tid = slot->tid,
        .cpu = slot->cpu,
    };
    encode_auxtrace((struct encoder){out}, &auxtrace);
    size_t header_size = out->size;
    auxtrace.offset = ring_copy_aux(&slot->ring, most, out);
    buffer_repeat(out, '\0', align_up(out->size, WORD) - out->size);
    auxtrace.size = out->size - header_size;
    out->size = 0;
    encode_auxtrace((struct encoder){out}, &auxtrace);
    out->size = 0;
    collector->rounds_owed = ROUNDS_TO_SETTLE;
    return writer_append(collector->writer, out->data, header_size + auxtrace.size);
}

struct error *collector_flush(struct collector *collector, bool ends_round)
{
    used_files_end_pass(collector->files);
    if (ends_round && collector->rounds_owed) {
        collector->rounds_owed--;
        encode_empty_record((struct encoder){&collector->staged}, RECORD_FINISHED_ROUND);
    }
    return write_staged(collector);
}

void collector_release(struct collector *collector)
{
    buffer_release(&collector->staged);
    buffer_release(&collector->wrapped);
    if (collector->scratch)
        sample_scratch_free(TAKE(collector->scratch));
}
