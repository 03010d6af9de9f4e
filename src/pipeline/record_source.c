#include "pipeline/record_source.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/log.h"
#include "perfdata/sample_parser.h"
#include "pipeline/counter_deltas.h"
#include "pipeline/resolver.h"

enum { BATCHES_PER_PROGRESS = 16, PREFETCH_BYTES = 1024 };

struct source_worker {
    _Alignas(CACHE_LINE) run_list batch;
    delta_list deltas;
    size_t deltas_used;
    address_list joined_chain;
    struct task joined_task;
    struct sample_scratch *scratch;
    uint64_t malformed_count, unknown_id_count;
};

struct record_source {
    struct delivery *delivery;
    const struct recording *recording;
    const struct deferred_chains *chains;
    struct source_worker *workers;
    bool expands_counters, shows_progress;
    atomic_bool is_stopped;
    _Alignas(CACHE_LINE) pthread_mutex_t mutex;
    struct run_queue queue;
    struct counter_values counters;
};

struct record_source *record_source_new(struct delivery *delivery, const struct record_clock *clock,
                                        const struct deferred_chains *chains)
{
    const struct sink *sink = &delivery->sink;
    struct record_source *source = NEW(struct record_source);
    source->delivery = delivery;
    source->recording = clock->recording;
    source->chains = chains;
    source->workers = NEW_ARRAY(struct source_worker, delivery->jobs);
    VECTOR_FOR_EACH (event, &clock->recording->events)
        source->expands_counters |= event_has_counters(*event) && !sink->needs.file_order;
    source->shows_progress = !sink->pause && !(sink->write && isatty(STDOUT_FILENO));
    source->queue.clock = clock;
    source->queue.merges_by_time =
        source->expands_counters || (sink->needs.order && !sink->needs.file_order);
    return source;
}

void record_source_add(struct record_source *source, run_list *runs)
{
    const struct sink *sink = &source->delivery->sink;
    VECTOR_FOR_EACH (run, runs)
        if (sink->record || (sink->sample && run->has_samples))
            run_queue_push(&source->queue, *run);
    runs->count = 0;
}

/* Each counter that a sample read becomes a sample of that counter's event, if it has moved. */
static void deliver_counters(struct record_source *source, unsigned number,
                             const struct sample *sample)
{
    struct source_worker *worker = &source->workers[number];
    for (size_t i = 0; i < sample->details->counter_count; i++) {
        struct sample member = *sample;
        member.origin.id = sample->details->counters[i].id;
        member.period = worker->deltas.items[worker->deltas_used++];
        const struct event_id_map_entry *known =
            event_id_map_find(&source->recording->ids, member.origin.id);
        worker->unknown_id_count += !known;
        if (known && member.period) {
            member.event = known->value.event;
            delivery_sample(source->delivery, number, &member, 0);
        }
    }
}

/* A chain that waited for an exec to finish is the new program's. */
static void join_deferred_chain(struct record_source *source, unsigned number,
                                struct sample *sample)
{
    struct source_worker *worker = &source->workers[number];
    uint64_t time = deferred_chains_join(source->chains, sample, &worker->joined_chain);
    if (time == NO_TIME)
        return;
    struct resolver *resolver = source->delivery->workers[number].sink_worker.resolver;
    struct thread_id thread = {sample->origin.pid, sample->origin.tid};
    worker->joined_task = *sample->task;
    worker->joined_task.user_space =
        resolver_task(resolver, thread, LAST_MOMENT_AT(time))->user_space;
    sample->task = &worker->joined_task;
}

static void deliver_sample(struct record_source *source, unsigned number, const struct run *run,
                           struct span bytes)
{
    struct source_worker *worker = &source->workers[number];
    const struct event *event = recording_event_of_sample(source->recording, bytes);
    struct sample sample;
    if (UNLIKELY(!event)) {
        worker->unknown_id_count++;
        return;
    }
    if (UNLIKELY(!sample_parse(event, bytes, source->recording->swap, worker->scratch, &sample))) {
        worker->malformed_count++;
        return;
    }
    struct moment when = run_record_moment(run, bytes.data, sample.origin.time);
    sample.position = run_record_position(run, bytes.data);
    sample.task = resolver_task(source->delivery->workers[number].sink_worker.resolver,
                                (struct thread_id){sample.origin.pid, sample.origin.tid}, when);
    const uint8_t *next = bytes.data + bytes.size;
    /* A chain of just a marker and the sampled address suggests that the next has no callers. */
    if (source->delivery->sink.needs.frames && sample.callchain.count > 2 && next < run->end)
        resolver_expect(source->delivery->workers[number].sink_worker.resolver, sample.task,
                        (struct span){next, run_record_size(run, next, source->recording->swap)});
    if (source->chains->count)
        join_deferred_chain(source, number, &sample);
    if (source->expands_counters && event_has_counters(event))
        deliver_counters(source, number, &sample);
    else
        delivery_sample(source->delivery, number, &sample, when.order);
}

static void deliver_record(struct record_source *source, unsigned number, const struct run *run,
                           const uint8_t *at)
{
    struct noted_record noted = {at, .position = run_record_position(run, at)};
    struct record record = noted_record_open(source->recording, &noted);
    delivery_record_at(source->delivery, number, &record,
                       run_record_moment(run, at, record.origin.time));
}

static void deliver_run(struct record_source *source, unsigned number, const struct run *run)
{
    const struct sink *sink = &source->delivery->sink;
    bool swap = source->recording->swap;
    for (const uint8_t *at = run->at; at < run->end;) {
        memory_prefetch((const void *)((uintptr_t)at + PREFETCH_BYTES));
        size_t size = run_record_size(run, at, swap);
        if (LIKELY(load_u32(at, swap) == PERF_RECORD_SAMPLE)) {
            if (sink->sample)
                deliver_sample(source, number, run, (struct span){at, size});
        } else if (sink->record) {
            deliver_record(source, number, run, at);
        }
        at += size;
    }
}

static bool take_batch(struct record_source *source, struct source_worker *worker,
                       struct moment limit, uint64_t *batch_number)
{
    LOCK_SCOPE(&source->mutex);
    if (source->is_stopped || !run_queue_take(&source->queue, limit, &worker->batch))
        return false;
    *batch_number = source->delivery->next_batch++;
    worker->deltas.count = worker->deltas_used = 0;
    if (source->expands_counters)
        VECTOR_FOR_EACH (run, &worker->batch)
            counter_deltas_compute(&source->counters, source->recording, run, worker->scratch,
                                   &worker->deltas);
    if (source->shows_progress && *batch_number % BATCHES_PER_PROGRESS == 0)
        log_progress("Reading", worker->batch.items->input_done,
                     source->recording->reader->total_size);
    return true;
}

void record_source_work(struct record_source *source, unsigned number, struct moment limit)
{
    struct source_worker *worker = &source->workers[number];
    if (!worker->scratch)
        worker->scratch = NEW(struct sample_scratch);
    for (uint64_t batch_number; take_batch(source, worker, limit, &batch_number);) {
        VECTOR_FOR_EACH (run, &worker->batch)
            deliver_run(source, number, run);
        if (!delivery_end_batch(source->delivery, number, batch_number))
            source->is_stopped = true;
    }
}

struct moment record_source_next_moment(const struct record_source *source)
{
    return source->is_stopped ? LAST_MOMENT : run_queue_next_moment(&source->queue);
}

struct backlog record_source_backlog(const struct record_source *source)
{
    return run_queue_backlog(&source->queue);
}

bool record_source_is_stopped(const struct record_source *source)
{
    return source->is_stopped;
}

struct error *record_source_finish(struct record_source *source)
{
    const char *name = source->recording->name;
    uint64_t malformed_count = 0;
    for (unsigned i = 0; i < source->delivery->jobs; i++) {
        struct source_worker *worker = &source->workers[i];
        malformed_count += worker->malformed_count;
        source->delivery->session->totals.samples_of_unknown_events += worker->unknown_id_count;
        vector_release(&worker->batch);
        vector_release(&worker->deltas);
        vector_release(&worker->joined_chain);
        if (worker->scratch)
            sample_scratch_free(worker->scratch);
    }
    free(source->workers);
    vector_release(&source->queue.heap);
    counter_values_release(&source->counters);
    free(source);
    if (malformed_count)
        return error_new("%s: is damaged: %" PRIu64 " samples are too short for the fields that "
                         "their event declares; record it again",
                         name, malformed_count);
    return NULL;
}
