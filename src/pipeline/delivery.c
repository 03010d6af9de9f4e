#include "pipeline/delivery.h"

#include "pipeline/resolver.h"
#include "pipeline/stack_builder.h"

struct error *delivery_start(struct delivery *delivery, struct session *session,
                             const struct sink *sink, struct filter *filter)
{
    *delivery = (struct delivery){session, *sink, filter_is_empty(filter) ? NULL : filter};
    struct sink_needs *needs = &delivery->sink.needs;
    if (sink->start)
        TRY(sink->start(sink->context, &session->recording->events, needs));
    needs->location |= filter_needs_location(filter);
    delivery->jobs = needs->one_worker ? 1 : session->options.jobs;
    delivery->workers = NEW_ARRAY(struct delivery_worker, delivery->jobs);
    for (unsigned number = 0; number < delivery->jobs; number++) {
        struct delivery_worker *worker = &delivery->workers[number];
        worker->sink_worker = (struct sink_worker){number, .resolver = resolver_new(session)};
        worker->stack_builder = stack_builder_new(session, worker->sink_worker.resolver);
        worker->branch_selector.filter = filter_branch_types(filter);
    }
    if (sink->write)
        delivery->sequencer = sequencer_new(delivery->jobs, sink->write, sink->context);
    return NULL;
}

struct error *delivery_finish(struct delivery *delivery)
{
    for (unsigned number = 0; number < delivery->jobs; number++) {
        struct delivery_worker *worker = &delivery->workers[number];
        delivery->session->totals.branches_of_unknown_type += worker->branch_selector.unknown_count;
        branch_selector_release(&worker->branch_selector);
        stack_builder_free(worker->stack_builder);
        resolver_free(worker->sink_worker.resolver);
        buffer_release(&worker->sink_worker.output);
        vector_release(&worker->branches);
        vector_release(&worker->filter_cache.verdicts);
    }
    free(delivery->workers);
    return delivery->sequencer ? sequencer_finish(delivery->sequencer) : NULL;
}

static void resolve_branches(struct delivery_worker *worker, struct sample *sample)
{
    struct resolver *resolver = worker->sink_worker.resolver;
    vector_reserve(&worker->branches, sample->branch_count);
    for (size_t i = 0; i < sample->branch_count; i++)
        worker->branches.items[i] = (struct resolved_branch){
            resolver_locate(resolver, sample->task, CPU_MODE_UNKNOWN, sample->branches[i].from),
            resolver_locate(resolver, sample->task, CPU_MODE_UNKNOWN, sample->branches[i].to),
        };
    sample->resolved_branches = worker->branches.items;
}

static const struct task *task_of(struct delivery_worker *worker, const struct origin *origin,
                                  struct moment when)
{
    return resolver_task(worker->sink_worker.resolver, (struct thread_id){origin->pid, origin->tid},
                         when);
}

void delivery_sample(struct delivery *delivery, unsigned number, struct sample *sample,
                     uint64_t order)
{
    struct delivery_worker *worker = &delivery->workers[number];
    struct resolver *resolver = worker->sink_worker.resolver;
    const struct sink_needs *needs = &delivery->sink.needs;
    const struct filter *filter = delivery->filter;
    if (filter && (!filter_covers_cpu(filter, sample->origin.cpu) ||
                   !filter_covers_time(filter, sample->origin.time)))
        return;
    if (!sample->task)
        sample->task =
            task_of(worker, &sample->origin, (struct moment){sample->origin.time, order});
    /* Frames go first where no filter may discard them: their look-ups then cover the leaf's. */
    if (needs->frames && !filter)
        stack_builder_build(worker->stack_builder, sample);
    if (needs->location)
        sample->location = resolver_locate(resolver, sample->task, sample->cpu_mode, sample->ip);
    if (needs->addr_location)
        sample->addr_location =
            resolver_locate(resolver, sample->task, CPU_MODE_UNKNOWN, sample->addr);
    sample->is_filtered_out = filter && !filter_accepts(filter, &worker->filter_cache,
                                                        delivery->session->locations, sample);
    if (sample->is_filtered_out && !needs->filtered_out)
        return;
    if (needs->frames && filter)
        stack_builder_build(worker->stack_builder, sample);
    if (branch_selector_applies(&worker->branch_selector, sample)) {
        if (!branch_selector_apply(&worker->branch_selector, resolver, delivery->session->locations,
                                   sample))
            return;
    } else if (needs->branches) {
        resolve_branches(worker, sample);
    }
    delivery->sink.sample(delivery->sink.context, &worker->sink_worker, sample);
}

void delivery_record_at(struct delivery *delivery, unsigned number, const struct record *record,
                        struct moment when)
{
    struct delivery_worker *worker = &delivery->workers[number];
    worker->sink_worker.record_moment = when;
    if (delivery->sink.record &&
        (!delivery->filter || filter_covers_cpu(delivery->filter, record->origin.cpu)))
        delivery->sink.record(delivery->sink.context, &worker->sink_worker, record,
                              task_of(worker, &record->origin, when));
}

void delivery_record(struct delivery *delivery, unsigned number, const struct record *record,
                     uint64_t order)
{
    delivery_record_at(delivery, number, record, (struct moment){record->origin.time, order});
}

bool delivery_end_batch(struct delivery *delivery, unsigned number, uint64_t batch)
{
    return !delivery->sequencer || sequencer_submit(delivery->sequencer, batch,
                                                    &delivery->workers[number].sink_worker.output);
}
