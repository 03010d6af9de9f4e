#include "hwtrace/input/cs_etm.h"

#include "base/number.h"
#include "hwtrace/frames.h"
#include "perfdata/records.h"

enum {
    AUX_FORMAT_MASK = 0xff00,
    AUX_FORMAT_RAW = 0x0100,
    /* Snapshots overlap, and the last that starts before a fragment's end may hold less of it. */
    SNAPSHOTS_TO_TRY = 8,
};

/* What one AUXTRACE record copied out of a ring. */
struct aux_buffer {
    uint64_t ring;   /* see ring_of_cpu and ring_of_thread */
    uint64_t offset; /* of its first byte, in all that the ring ever held */
    const struct cs_etm_record *stored;
    struct auxtrace_record header;
    uint64_t used_until; /* an offset; 0 if no AUX record has pointed into it */
};

struct reader {
    const struct recording *recording;
    struct trace_input *input;
    VECTOR(struct aux_buffer) buffers; /* by ring and offset */
    bool has_raw_trace;
};

bool cs_etm_wants_record(uint32_t type)
{
    return type == PERF_RECORD_AUX || type == RECORD_AUXTRACE || type == RECORD_AUX_OUTPUT_HW_ID ||
           type == RECORD_TIME_CONV;
}

static uint64_t ring_of_cpu(uint32_t cpu)
{
    return cpu;
}

static uint64_t ring_of_thread(int32_t tid)
{
    return UINT64_C(1) << 32 | (uint32_t)tid;
}

static uint32_t cpu_of(const struct reader *reader, const struct record *record)
{
    if (record->origin.cpu != NO_CPU)
        return record->origin.cpu;
    const struct event_id_map_entry *id =
        event_id_map_find(&reader->recording->ids, record->origin.id);
    return id ? (uint32_t)id->value.cpu : NO_CPU;
}

static struct trace_unit *unit_of_cpu(const struct trace_input *input, uint32_t cpu)
{
    VECTOR_FOR_EACH (unit, &input->units)
        if (unit->cpu == cpu)
            return unit;
    return NULL;
}

/* Newer kernels choose the trace IDs as they go, and those in the metadata mean nothing. */
static struct error *read_trace_ids(const struct reader *reader, const cs_etm_records *records)
{
    bool is_first = true;
    VECTOR_FOR_EACH (stored, records) {
        if (stored->record.type != RECORD_AUX_OUTPUT_HW_ID)
            continue;
        struct cursor body = record_body(&stored->record);
        uint64_t value = cursor_u64(&body);
        if (bits_extract(value, 60, 4))
            return error_new("gives trace IDs in a form that perch does not know; use --no-itrace "
                             "to read the rest");
        struct trace_unit *unit = unit_of_cpu(reader->input, cpu_of(reader, &stored->record));
        if (!unit || body.failed)
            continue;
        for (size_t at = 0; is_first && at < reader->input->units.count; at++)
            reader->input->units.items[at].trace_id = 0;
        is_first = false;
        unit->trace_id = value & 0x7f;
        unit->sink = bits_extract(value, 56, 4) ? (uint32_t)bits_extract(value, 8, 32) : ANY_SINK;
    }
    return NULL;
}

static struct trace_clock read_clock(const struct record *record)
{
    struct cursor body = record_body(record);
    struct trace_clock clock;
    clock.shift = cursor_u64(&body);
    clock.multiplier = cursor_u64(&body);
    clock.zero = cursor_u64(&body);
    clock.cycles = cursor_u64(&body);
    clock.mask = cursor_u64(&body);
    cursor_skip(&body, 1);
    if (!cursor_u8(&body)) /* whether the counter is short */
        clock.mask = 0;
    return clock.shift < 64 ? clock : (struct trace_clock){0};
}

static int compare_buffers(const void *left, const void *right)
{
    const struct aux_buffer *a = left, *b = right;
    return COMPARE(a->ring, b->ring) ?: COMPARE(a->offset, b->offset) ?: COMPARE(a->stored, b->stored);
}

static void add_buffer(struct reader *reader, const struct cs_etm_record *stored)
{
    struct auxtrace_record header;
    if (!record_parse_auxtrace(&stored->record, &header) ||
        header.offset > UINT64_MAX - stored->record.payload.size)
        return;
    uint64_t ring = header.cpu < 0 ? ring_of_thread(header.tid) : ring_of_cpu((uint32_t)header.cpu);
    vector_push(&reader->buffers, (struct aux_buffer){ring, header.offset, stored, header});
}

static uint64_t buffer_end(const struct aux_buffer *buffer)
{
    return buffer->offset + buffer->stored->record.payload.size;
}

/* The buffer that holds the most of [start, end), or NULL. */
static struct aux_buffer *find_buffer(const struct reader *reader, uint64_t ring, uint64_t start,
                                      uint64_t end)
{
    struct aux_buffer *buffers = reader->buffers.items, *best = NULL;
    size_t after = PARTITION_POINT(at, reader->buffers.count,
                                   buffers[at].ring < ring ||
                                       (buffers[at].ring == ring && buffers[at].offset < end));
    uint64_t most = 0;
    for (size_t at = after; at-- && after - at <= SNAPSHOTS_TO_TRY && buffers[at].ring == ring;) {
        uint64_t from = MAX(start, buffers[at].offset), to = MIN(end, buffer_end(&buffers[at]));
        if (from < to && to - from >= most) {
            best = &buffers[at];
            most = to - from;
        }
    }
    return best;
}

static struct trace_fragment fragment_in(const struct reader *reader,
                                         const struct aux_buffer *buffer, uint32_t cpu, bool is_raw)
{
    const struct trace_input *input = reader->input;
    const struct trace_unit *unit =
        unit_of_cpu(input, buffer->header.cpu < 0 ? cpu : (uint32_t)buffer->header.cpu);
    return (struct trace_fragment){
        .bytes = buffer->stored->record.payload,
        .raw_unit = !is_raw ? NULL
                    : unit  ? unit
                            : input->units.items,
        .sink = unit ? unit->sink : ANY_SINK,
        .position = buffer->stored->record.position,
        .end = buffer->stored->when,
        .thread = {-1, buffer->header.tid},
        .is_per_thread = buffer->header.cpu < 0,
    };
}

static void add_marked_fragment(struct reader *reader, const struct cs_etm_record *stored)
{
    const struct record *record = &stored->record;
    struct aux_record aux;
    if (!record_parse_aux(record, &aux) || !aux.size)
        return;
    /* In snapshot mode the offset is that of the end. */
    uint64_t start =
        aux.offset - (aux.flags & PERF_AUX_FLAG_OVERWRITE ? MIN(aux.size, aux.offset) : 0);
    uint64_t end = aux.flags & PERF_AUX_FLAG_OVERWRITE ? aux.offset : start + MIN(aux.size, ~start);
    uint32_t cpu = cpu_of(reader, record);
    struct aux_buffer *buffer =
        find_buffer(reader, ring_of_cpu(cpu), start, end)
            ?: find_buffer(reader, ring_of_thread(record->origin.tid), start, end);
    bool is_raw = (aux.flags & AUX_FORMAT_MASK) == AUX_FORMAT_RAW;
    reader->has_raw_trace |= is_raw;
    uint64_t from = end, to = end;
    if (buffer) {
        uint64_t skipped = MAX(MAX(buffer->offset, buffer->used_until), start) - start;
        to = MIN(end, buffer_end(buffer));
        from = start + MIN(is_raw ? skipped : align_up(skipped, FRAME_SIZE), to - start);
        buffer->used_until = MAX(buffer->used_until, to);
    }
    if (!(aux.flags & PERF_AUX_FLAG_OVERWRITE))
        reader->input->absent_bytes += aux.size - (to - from);
    if (from == to)
        return;
    struct trace_fragment fragment = fragment_in(reader, buffer, cpu, is_raw);
    fragment.bytes = (struct span){fragment.bytes.data + (from - buffer->offset), to - from};
    fragment.end = stored->when;
    fragment.is_truncated = aux.flags & PERF_AUX_FLAG_TRUNCATED;
    if (record->origin.tid != -1)
        fragment.thread = (struct thread_id){record->origin.pid, record->origin.tid};
    vector_push(&reader->input->fragments, fragment);
}

static int compare_fragments(const void *left, const void *right)
{
    const struct trace_fragment *a = left, *b = right;
    return COMPARE(a->position, b->position)
               ?: COMPARE((uintptr_t)a->bytes.data, (uintptr_t)b->bytes.data);
}

struct error *cs_etm_read_trace(const cs_etm_records *records, const struct recording *recording,
                                struct trace_input *input)
{
    struct reader reader = {recording, input};
    TRY(read_trace_ids(&reader, records));
    /* A 32-bit kernel keeps the address space's ID in the low byte. */
    input->context_id_shift = recording->machine.abi == ABI_32 ? 8 : 0;
    VECTOR_FOR_EACH (stored, records) {
        if (stored->record.type == RECORD_TIME_CONV)
            input->clock = read_clock(&stored->record);
        else if (stored->record.type == RECORD_AUXTRACE)
            add_buffer(&reader, stored);
    }
    vector_sort(&reader.buffers, compare_buffers);
    VECTOR_FOR_EACH (stored, records)
        if (stored->record.type == PERF_RECORD_AUX)
            add_marked_fragment(&reader, stored);

    /* Where the AUX records were lost or never written, a buffer is all there is to go by. */
    uint64_t ring = UINT64_MAX, covered = 0;
    VECTOR_FOR_EACH (buffer, &reader.buffers) {
        if (!buffer->used_until && (buffer->ring != ring || buffer->offset >= covered))
            trace_input_add_with_barriers(
                input, fragment_in(&reader, buffer, NO_CPU, reader.has_raw_trace));
        ring = buffer->ring;
        covered = buffer->used_until;
    }
    vector_release(&reader.buffers);
    vector_sort(&input->fragments, compare_fragments);
    return NULL;
}
