#include "pipeline/trace_run.h"

#include <unistd.h>

#include "base/log.h"
#include "base/parallel.h"
#include "pipeline/trace_totals.h"

/* Small enough that a batch's text stays in a core's cache. See sample_recipe_cost. */
enum { BATCH_COST = 48 << 10, MOST_WAITING_BATCHES = 1024 };

struct run_worker {
    _Alignas(CACHE_LINE) struct sampler *sampler;
    struct tally *tally; /* in its place, if only totals are wanted */
    struct buffer error_record;
};

struct trace_run {
    struct delivery *delivery;
    struct trace_problems *problems;
    struct sample_recipe recipe;
    bool makes_flows, counts_only;
    struct stitcher *stitcher;
    struct run_worker *workers;
    VECTOR(struct stitch) stitches;
    VECTOR(size_t) batch_ends;
    uint64_t open_cost; /* of the stitches after the last batch */
    atomic_bool is_stopped;
};

static void deliver_sample(void *context, unsigned worker, struct sample *sample)
{
    delivery_sample(context, worker, sample, 0);
}

static uint64_t time_of(const struct trace_run *run, const struct segment *segment)
{
    return run->recipe.has_times ? segment->time : NO_TIME;
}

static uint64_t tally_time(struct trace_run *run, unsigned number, const struct segment *segment)
{
    const struct sink *sink = &run->delivery->sink;
    if (!run->makes_flows || !sink->round_time)
        return NO_TIME;
    return sink->round_time(sink->context, &run->delivery->workers[number].sink_worker,
                            time_of(run, segment));
}

static void take_stitch(struct trace_run *run, unsigned number, const struct stitch *stitch)
{
    struct run_worker *worker = &run->workers[number];
    const struct segment *segment = stitch->segment;
    const struct filter *filter = run->delivery->filter;
    if (!worker->tally)
        sampler_take(worker->sampler, stitch);
    else if (!filter || (filter_covers_cpu(filter, segment->context->cpu) &&
                         filter_covers_time(filter, time_of(run, segment))))
        tally_take(worker->tally, stitch, tally_time(run, number, segment));
    if (stitch->has_new_problem && run->recipe.itrace.errors) {
        struct record record = trace_problems_record(run->problems, segment, time_of(run, segment),
                                                     &worker->error_record);
        delivery_record(run->delivery, number, &record, 0);
    }
}

static void take_batch(void *context, unsigned number, size_t index)
{
    struct trace_run *run = context;
    size_t start = index ? run->batch_ends.items[index - 1] : 0;
    for (size_t at = start; at < run->batch_ends.items[index] && !run->is_stopped; at++)
        take_stitch(run, number, &run->stitches.items[at]);
    if (!delivery_end_batch(run->delivery, number, run->delivery->next_batch + index))
        run->is_stopped = true;
}

static void end_batch(struct trace_run *run)
{
    if (run->open_cost)
        vector_push(&run->batch_ends, run->stitches.count);
    run->open_cost = 0;
    stitcher_end_batch(run->stitcher);
}

static void deliver_batches(struct trace_run *run)
{
    end_batch(run);
    parallel_for(run->delivery->jobs, run->batch_ends.count, take_batch, run);
    run->delivery->next_batch += run->batch_ends.count;
    run->stitches.count = run->batch_ends.count = 0;
    stitcher_reuse_stacks(run->stitcher);
}

static void add_segment(struct trace_run *run, const struct placed_segment *placed)
{
    const struct segment *segment = placed->segment;
    const struct stitch *stitch = vector_push(&run->stitches, stitcher_add(run->stitcher, placed));
    if (segment->problem != PROBLEM_NONE)
        trace_problems_note(run->problems, segment, stitch->has_new_problem);
    run->open_cost +=
        run->counts_only ? 1 + segment->step_count : sample_recipe_cost(&run->recipe, stitch);
    if (run->open_cost >= BATCH_COST)
        end_batch(run);
    if (run->batch_ends.count == MOST_WAITING_BATCHES)
        deliver_batches(run);
}

static void deliver_window(struct trace_run *run, struct decoding *decoding)
{
    struct delivery *delivery = run->delivery;
    bool keeps_order = delivery->sink.needs.order;
    struct moment next_stored = keeps_order ? session_next_moment(delivery) : LAST_MOMENT;
    for (struct placed_segment placed; !run->is_stopped && decoding_next(decoding, &placed);) {
        if (moment_is_before(next_stored, placed.when)) {
            deliver_batches(run);
            session_deliver_until(delivery, placed.when);
            next_stored = session_next_moment(delivery);
        }
        add_segment(run, &placed);
    }
    deliver_batches(run);
}

static void expand_tally(void *context, unsigned number, size_t index)
{
    struct trace_run *run = context;
    if (run->makes_flows)
        trace_totals_as_flows(run->workers[index].tally, run->delivery, number);
    else
        trace_totals_as_samples(run->workers[index].tally, &run->recipe, number);
}

/* Whether the samples would be the same for every execution of a block. */
static bool can_be_counted(const struct itrace *itrace)
{
    return itrace->period <= 1 && !itrace->period_is_time && !itrace->callchain_size &&
           !itrace->branch_stack_size && !itrace->skip;
}

static void start_workers(struct trace_run *run)
{
    run->workers = NEW_ARRAY(struct run_worker, run->delivery->jobs);
    for (unsigned number = 0; number < run->delivery->jobs; number++) {
        struct run_worker *worker = &run->workers[number];
        if (run->counts_only) {
            worker->tally = tally_new(run->recipe.table);
        } else {
            worker->sampler = NEW(struct sampler);
            worker->sampler->recipe = &run->recipe;
            worker->sampler->worker = number;
        }
    }
}

static void release_run(struct trace_run *run)
{
    for (unsigned number = 0; number < run->delivery->jobs; number++) {
        struct run_worker *worker = &run->workers[number];
        if (worker->tally)
            tally_free(worker->tally);
        free(worker->sampler);
        buffer_release(&worker->error_record);
    }
    free(run->workers);
    stitcher_free(run->stitcher);
    vector_release(&run->stitches);
    vector_release(&run->batch_ends);
}

void trace_run(const struct trace_job *job, struct delivery *delivery,
               struct trace_problems *problems)
{
    const struct sink *sink = &delivery->sink;
    const struct itrace *itrace = &job->recipe.itrace;
    CLEANUP(decoding_freep) struct decoding *decoding = decoding_new(&job->decoding);
    CLEANUP(release_run) struct trace_run run = {delivery, problems, job->recipe, job->makes_flows};
    run.recipe.table = decoding_blocks(decoding);
    run.recipe.context = delivery;
    run.recipe.deliver = deliver_sample;
    run.counts_only = job->makes_flows || (sink->needs.totals_only && can_be_counted(itrace));
    run.stitcher = stitcher_new(run.recipe.table, itrace,
                                itrace->callchain_size || sink->needs.instruction_details);
    start_workers(&run);

    bool shows_progress = !(sink->write && isatty(STDOUT_FILENO));
    while (!run.is_stopped && decoding_advance(decoding)) {
        deliver_window(&run, decoding);
        uint64_t done, total;
        decoding_progress(decoding, &done, &total);
        if (shows_progress)
            log_progress("Decoding", done, total);
    }
    if (run.counts_only)
        parallel_for(delivery->jobs, delivery->jobs, expand_tally, &run);
    problems->unknown_ids = *decoding_unknown_ids(decoding);
    problems->has_too_much_code = block_table_is_full(run.recipe.table);
}
