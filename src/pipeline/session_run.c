/* The schedule: take a window into the timeline, then deliver it while the next one is scanned. */
#include "base/log.h"
#include "base/parallel.h"
#include "perfdata/header.h"
#include "perfdata/sample_parser.h"
#include "pipeline/session_private.h"
#include "pipeline/side_band.h"

/* How much of a stream is held back for samples whose deferred call chain has not come. */
enum { MOST_BYTES_HELD_FOR_CHAINS = 256 << 20 };

struct stage {
    struct session *session;
    struct delivery *delivery;
    uint64_t limit;
    bool scans;
    struct error *scan_error;
};

static void note_chain(struct session *session, const struct record *record, uint64_t time,
                       struct sample_scratch *scratch)
{
    struct deferred_chains *chains = &session->internal->chains;
    if (session->options.keep_deferred_apart)
        return;
    if (record->type == RECORD_CALLCHAIN_DEFERRED) {
        deferred_chains_note_record(chains, record, time);
        return;
    }
    const struct event *event = recording_event_of_sample(session->recording, record->bytes);
    struct sample sample;
    if (event && sample_parse(event, record->bytes, record->swap, scratch, &sample))
        deferred_chains_note_sample(chains, &sample, time);
}

static struct error *take_in_record(struct session *session, size_t index, bool is_first_window,
                                    struct sample_scratch *scratch)
{
    struct session_private *internal = session->internal;
    const struct noted_record *noted = &internal->window.noted.items[index];
    struct record record = noted_record_open(session->recording, noted);
    if (record.type == PERF_RECORD_SAMPLE || record.type == RECORD_CALLCHAIN_DEFERRED) {
        note_chain(session, &record, noted->when.time, scratch);
        return NULL;
    }
    if (record.type == PERF_RECORD_LOST)
        internal->scanner.totals.lost_records += record_lost_count(&record);
    else if (record.type == PERF_RECORD_LOST_SAMPLES)
        internal->scanner.totals.lost_samples += record_lost_count(&record);
    else if (record.type < RECORD_FIRST_TOOL_TYPE)
        vector_push(&internal->pending, *noted);
    else if (!is_first_window || index >= internal->noted_in_header)
        TRY(header_apply_record(session->recording, &record));
    if (is_first_window && internal->scanner.has_trace)
        TRY(trace_source_note_record(internal->trace, &record, noted->when));
    return NULL;
}

/* Brings the timeline up to the time that the window has settled, which `limit` gets. */
static struct error *take_in_window(struct session *session, bool is_first, uint64_t *limit)
{
    struct session_private *internal = session->internal;
    CLEANUP(sample_scratch_freep) struct sample_scratch *scratch = NEW(struct sample_scratch);
    for (size_t i = 0; i < internal->window.noted.count; i++)
        TRY(take_in_record(session, i, is_first, scratch));
    internal->window.noted.count = 0;
    session->totals = internal->scanner.totals;
    if (session->totals.records[RECORD_BUILD_ID])
        object_store_update_build_ids(session->objects);

    *limit = internal->window.watermark;
    uint64_t wait = deferred_chains_earliest_wait(&internal->chains);
    if (*limit != NO_TIME && wait && wait <= *limit &&
        session->recording->reader->blocks.bytes_held < MOST_BYTES_HELD_FOR_CHAINS)
        *limit = wait - 1;
    side_band_apply(session, &internal->pending, *limit);
    return NULL;
}

static void run_stage_task(void *context, unsigned thread, size_t index)
{
    struct stage *stage = context;
    struct session_private *internal = stage->session->internal;
    /* The scan may wait for live input, so it comes after the first worker has started. */
    if (stage->scans && index == 1)
        stage->scan_error = scanner_read_window(&internal->scanner, &internal->window);
    else
        record_source_work(internal->records, (unsigned)index - (stage->scans && index > 1),
                           LAST_MOMENT_AT(stage->limit));
}

static struct error *run_stage(struct delivery *delivery, uint64_t limit, bool scans)
{
    struct stage stage = {delivery->session, delivery, limit, scans};
    parallel_for(delivery->session->options.jobs, delivery->jobs + scans, run_stage_task, &stage);
    return stage.scan_error;
}

struct moment session_next_moment(struct delivery *delivery)
{
    return record_source_next_moment(delivery->session->internal->records);
}

void session_deliver_until(struct delivery *delivery, struct moment limit)
{
    /* These stretches are short, so starting threads for each would cost more than it saves. */
    record_source_work(delivery->session->internal->records, 0, limit);
}

static void release_delivered(struct session *session, uint64_t limit)
{
    struct session_private *internal = session->internal;
    struct backlog backlog = record_source_backlog(internal->records);
    uint64_t oldest = backlog.block;
    VECTOR_FOR_EACH (noted, &internal->pending)
        oldest = MIN(oldest, noted->block);
    VECTOR_FOR_EACH (run, &internal->window.runs)
        oldest = MIN(oldest, run->block);
    block_pool_release_before(&session->recording->reader->blocks, oldest);
    /* A waiting run may hold samples older than the limit, and their chains must stay. */
    if (backlog.time)
        deferred_chains_forget_until(&internal->chains, MIN(limit, backlog.time - 1));
}

static struct error *deliver_windows(struct delivery *delivery, uint64_t limit)
{
    struct session *session = delivery->session;
    struct session_private *internal = session->internal;
    record_source_add(internal->records, &internal->window.runs);
    TRY(trace_source_run(internal->trace, delivery));
    while (limit != NO_TIME && !record_source_is_stopped(internal->records)) {
        TRY(run_stage(delivery, limit, true));
        release_delivered(session, limit);
        if (delivery->sink.pause)
            TRY(delivery->sink.pause(delivery->sink.context));
        TRY(take_in_window(session, false, &limit));
        for (unsigned number = 0; number < delivery->jobs; number++)
            resolver_forget_tasks(delivery->workers[number].sink_worker.resolver);
        record_source_add(internal->records, &internal->window.runs);
    }
    return run_stage(delivery, limit, false);
}

static struct error *first_of(struct error *first, struct error *second)
{
    if (!first)
        return second;
    error_free(second);
    return first;
}

struct error *session_run(struct session *session, const struct sink *sink)
{
    struct session_private *internal = session->internal;
    uint64_t limit;
    internal->scanner.reads_all = filter_needs_time_span(internal->filter);
    scanner_look_ahead(&internal->scanner, session->options.jobs);
    TRY(scanner_read_window(&internal->scanner, &internal->window));
    TRY(take_in_window(session, true, &limit));
    if (internal->scanner.reads_all && session->totals.first_sample_time == NO_TIME)
        return error_new("%s: has no sample times to take a share of; give --time in seconds",
                         session->recording->name);
    if (internal->scanner.reads_all)
        filter_set_time_span(internal->filter, session->totals.first_sample_time,
                             session->totals.last_sample_time);
    TRY(trace_source_prepare(internal->trace, session, sink));

    struct delivery delivery;
    TRY(delivery_start(&delivery, session, sink, internal->filter));
    internal->records = record_source_new(&delivery, &internal->scanner.clock, &internal->chains);
    struct error *error = deliver_windows(&delivery, limit);
    error = first_of(error, record_source_finish(TAKE(internal->records)));
    error = first_of(error, delivery_finish(&delivery));
    log_progress_end();
    if (!error)
        session_explain_early_end(session);
    return error;
}
