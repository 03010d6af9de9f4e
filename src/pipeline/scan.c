#include "pipeline/scan.h"

#include "base/log.h"
#include "perfdata/header.h"
#include "perfdata/sample_parser.h"

enum {
    MOST_RUN_BYTES = 128 << 10,
    WINDOW_BYTES = 4 << 20,
    PROGRESS_STEP = 16 << 20,
    LIVE_WAIT_MS = 20,
    LIVE_WINDOW_NS = 200000000,
};

struct scanner scanner_over(struct recording *recording)
{
    return (struct scanner){
        .recording = recording,
        .clock = {recording},
        .totals = {.first_sample_time = NO_TIME, .last_sample_time = NO_TIME},
        .order = 1,
        .is_in_header = true,
    };
}

static void learn_events(struct scanner *scanner)
{
    const event_list *events = &scanner->recording->events;
    if (!events->count)
        return;
    struct record_clock *clock = &scanner->clock;
    const struct event *newest = *vector_last(events);
    clock->is_used = events->items[0]->attr.sample_id_all;
    clock->sample_time_offset = clock->is_used ? event_sample_time_offset(newest) : 0;
    VECTOR_FOR_EACH (event, events) {
        if (event_sample_time_offset(*event) != clock->sample_time_offset)
            clock->sample_time_offset = 0;
        scanner->has_deferred_chains |= (*event)->attr.defer_callchain;
    }
}

uint64_t record_clock_slow_time(const struct record_clock *clock, const uint8_t *at)
{
    if (!clock->is_used)
        return 0;
    struct record record = record_at(at, clock->recording->swap);
    if (record.type != PERF_RECORD_SAMPLE) {
        recording_identify_record(clock->recording, &record);
        return time_or_zero(record.origin.time);
    }
    const struct event *event = recording_event_of_sample(clock->recording, record.bytes);
    size_t offset = event ? event_sample_time_offset(event) : 0;
    struct cursor field = cursor_within(record.bytes, offset, sizeof(uint64_t), record.swap);
    uint64_t time = offset ? cursor_u64(&field) : 0;
    return MIN(time, NO_TIME - 1);
}

struct record noted_record_open(const struct recording *recording, const struct noted_record *noted)
{
    struct record record = record_at(noted->at, recording->swap);
    record.position = noted->position;
    if (record.type != PERF_RECORD_SAMPLE)
        recording_identify_record(recording, &record);
    return record;
}

static bool concerns_session(const struct scanner *scanner, uint32_t type)
{
    switch (type) {
    case PERF_RECORD_SAMPLE:
        return scanner->has_deferred_chains;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_KSYMBOL:
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
    case RECORD_CALLCHAIN_DEFERRED:
        return true;
    case RECORD_FINISHED_ROUND:
        return false;
    default:
        return scanner->has_trace || type >= RECORD_FIRST_TOOL_TYPE;
    }
}

/* Opens a run with the record at `offset` in the batch. */
static struct run *start_run(struct scanner *scanner, struct window *window,
                             const struct record_batch *batch, size_t offset, uint64_t time)
{
    /* As in perf, a record without a time takes effect where it is met. */
    struct moment first = {time ? time : scanner->watermark, scanner->order + offset};
    return vector_push(&window->runs,
                       (struct run){
                           .at = batch->bytes.data + offset,
                           .first = first,
                           .last_time = first.time,
                           .position = batch->position + (batch->is_decompressed ? 0 : offset),
                           .block = batch->block,
                           .input_done = scanner->recording->reader->size_read + offset,
                           .has_own_times = time != 0,
                           .is_decompressed = batch->is_decompressed,
                       });
}

/* Counts the record at `at`, which is the last of `run`, and notes it if need be. */
static void take_note(struct scanner *scanner, struct window *window, const struct run *run,
                      const uint8_t *at)
{
    uint32_t type = load_u32(at, scanner->recording->swap);
    if (type < RECORD_TYPE_LIMIT)
        scanner->totals.records[type]++;
    else
        scanner->totals.unknown_records++;
    if (!concerns_session(scanner, type))
        return;
    vector_push(&window->noted,
                (struct noted_record){at, run_record_moment(run, at, run->last_time),
                                      run_record_position(run, at), run->block});
}

static void note_sample_times(struct scanner *scanner, uint64_t first, uint64_t last)
{
    struct session_totals *totals = &scanner->totals;
    totals->first_sample_time = MIN(totals->first_sample_time, first);
    if (totals->last_sample_time == NO_TIME || last > totals->last_sample_time)
        totals->last_sample_time = last;
}

/* The record at `at`, with the samples that follow it where nothing has to be noted of them. */
static struct stretch next_stretch(struct scanner *scanner, const uint8_t *at, size_t size,
                                   const uint8_t *end)
{
    if (scanner->stretches.time_offset) {
        struct stretch samples = stretch_finder_take(&scanner->stretches, at, end);
        if (samples.count)
            return samples;
    }
    uint64_t time = record_clock_time(&scanner->clock, at);
    return (struct stretch){at, at + size, time, time, 1};
}

/* Takes the kernel's records from the start of the batch, and returns how many bytes they fill. */
static size_t scan_kernel_records(struct scanner *scanner, struct window *window,
                                  const struct record_batch *batch)
{
    const bool swap = scanner->recording->swap;
    const uint8_t *start = batch->bytes.data, *end = start + batch->bytes.size, *at = start;
    struct run *run = NULL;
    for (size_t size; (size = record_size_if_plain(at, (size_t)(end - at), swap)); at = run->end) {
        bool is_sample = load_u32(at, swap) == PERF_RECORD_SAMPLE;
        if ((is_sample && scanner->is_in_header) || at - start > PROGRESS_STEP)
            break;
        struct stretch stretch = next_stretch(scanner, at, size, end);
        uint64_t time = stretch.first_time;
        if (!run || run->has_own_times != (time != 0) || (time && time < run->last_time) ||
            stretch.end - run->at > MOST_RUN_BYTES)
            run = start_run(scanner, window, batch, (size_t)(at - start), time);
        run->end = stretch.end;
        run->last_time = time ? stretch.last_time : run->last_time;
        run->has_samples |= is_sample;
        take_note(scanner, window, run, at);
        scanner->totals.records[PERF_RECORD_SAMPLE] += stretch.count - 1;
        if (is_sample && time)
            note_sample_times(scanner, time, stretch.last_time);
        scanner->latest_time = MAX(scanner->latest_time, run->last_time);
    }
    return (size_t)(at - start);
}

static struct error *scan_tool_record(struct scanner *scanner, struct window *window,
                                      const struct record_batch *batch, const struct record *record)
{
    scanner->has_trace |= record->type == RECORD_AUXTRACE_INFO;
    struct run *run = start_run(scanner, window, batch, 0, 0);
    run->end = record->payload.data + record->payload.size;
    take_note(scanner, window, run, run->at);
    if (record->type == RECORD_FINISHED_ROUND) {
        scanner->watermark = scanner->latest_time_of_last_round;
        scanner->latest_time_of_last_round = scanner->latest_time;
    }
    if (scanner->is_in_header) {
        TRY(header_apply_record(scanner->recording, record));
        if (record->type == RECORD_ATTR)
            learn_events(scanner);
    } else if (record->type == RECORD_ATTR) {
        return error_new("%s: describes an event after its first samples; recordings that were "
                         "joined end to end cannot be read, so give them one at a time",
                         scanner->recording->name);
    }
    return NULL;
}

/* Takes one tool record or a stretch of the kernel's. `type` gets the first one's, or 0 at the end.
 */
static struct error *scan_step(struct scanner *scanner, struct window *window, uint32_t *type)
{
    struct record_reader *reader = scanner->recording->reader;
    struct record_batch batch;
    TRY(record_reader_peek(reader, &batch));
    *type = 0;
    scanner->is_at_end = !batch.bytes.size;
    if (scanner->is_at_end)
        return NULL;
    struct record record = record_at(batch.bytes.data, reader->swap);
    size_t size = record.bytes.size + record.payload.size;
    *type = record.type;
    if (record.type < RECORD_FIRST_TOOL_TYPE)
        size = scan_kernel_records(scanner, window, &batch);
    else
        TRY(scan_tool_record(scanner, window, &batch, &record));
    record_reader_consume(reader, &batch, size);
    scanner->order += size;
    return NULL;
}

struct error *scanner_read_header(struct scanner *scanner, struct window *window)
{
    learn_events(scanner);
    uint32_t type;
    do
        TRY(scan_step(scanner, window, &type));
    while (!scanner->is_at_end && type != PERF_RECORD_SAMPLE &&
           (type != RECORD_FINISHED_ROUND || !scanner->recording->events.count));
    scanner->is_in_header = false;
    scanner->stretches.swap = scanner->recording->swap;
    if (!scanner->has_deferred_chains)
        scanner->stretches.time_offset = scanner->clock.sample_time_offset;
    if (!scanner->recording->events.count)
        return error_new("%s: ends before it describes any event; record it again",
                         scanner->recording->name);
    return NULL;
}

static bool window_may_end(const struct scanner *scanner)
{
    const struct record_reader *reader = scanner->recording->reader;
    return reader->blocks.bytes_held && reader->parts.count == 1 && !scanner->reads_all &&
           !scanner->has_trace;
}

void scanner_look_ahead(struct scanner *scanner, unsigned jobs)
{
    const struct record_reader *reader = scanner->recording->reader;
    if (!scanner->stretches.time_offset || scanner->has_trace || reader->blocks.bytes_held ||
        reader->parts.count != 1)
        return;
    const struct byte_source *file = &reader->parts.items[0].source;
    stretch_finder_look_ahead(&scanner->stretches,
                              (struct span){file->at, byte_source_available(file)}, jobs);
}

struct error *scanner_read_window(struct scanner *scanner, struct window *window)
{
    const struct record_reader *reader = scanner->recording->reader;
    uint64_t first_order = scanner->order, began = clock_monotonic_ns();
    uint64_t next_progress = first_order + PROGRESS_STEP;
    while (!scanner->is_at_end) {
        uint32_t type;
        TRY(scan_step(scanner, window, &type));
        /* Without times, file order is all there is, and a window can end anywhere. */
        bool is_boundary = type == RECORD_FINISHED_ROUND || !scanner->latest_time;
        if (is_boundary && window_may_end(scanner) &&
            (scanner->order - first_order >= WINDOW_BYTES ||
             clock_monotonic_ns() - began > LIVE_WINDOW_NS ||
             !record_reader_is_ready(reader, LIVE_WAIT_MS)))
            break;
        if (scanner->order >= next_progress && !scanner->stretches.ahead.count) {
            log_progress("Scanning", reader->size_read, reader->total_size);
            next_progress = scanner->order + PROGRESS_STEP;
        }
    }
    window->watermark = scanner->is_at_end ? NO_TIME : scanner->watermark;
    return NULL;
}
