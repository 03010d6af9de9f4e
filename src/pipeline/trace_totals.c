#include "pipeline/trace_totals.h"

#include "pipeline/resolver.h"

struct expansion {
    struct delivery *delivery;
    const struct sample_recipe *recipe;
    unsigned worker;
};

static location_id locate(struct resolver *resolver, const struct trace_context *context,
                          enum cpu_mode cpu_mode, uint64_t address)
{
    return address ? resolver_locate(resolver, &context->task, cpu_mode, address) : NO_LOCATION;
}

static void deliver_flow(void *context, const struct tally_entry *entry)
{
    const struct expansion *expansion = context;
    struct delivery *delivery = expansion->delivery;
    struct delivery_worker *worker = &delivery->workers[expansion->worker];
    struct resolver *resolver = worker->sink_worker.resolver;
    enum branch_kind kind = entry->branch.kind;
    if (kind == BRANCH_TRACE_START || kind == BRANCH_TRACE_END)
        return;
    enum cpu_mode mode = entry->context->cpu_mode;
    struct flow flow = {
        .first =
            locate(resolver, entry->context, mode, entry->block ? block_start(entry->block) : 0),
        .last = locate(resolver, entry->context, mode, entry->source),
        .target = locate(resolver, entry->context, CPU_MODE_UNKNOWN, entry->branch.target),
        .kind = kind,
        .count = entry->count,
        .cycles = entry->cycles,
        .task = &entry->context->task,
        .time = entry->time,
    };
    struct sample filtered = {.task = &entry->context->task, .location = flow.last};
    const struct filter *filter = delivery->filter;
    if (flow.last && (!filter || filter_accepts(filter, &worker->filter_cache,
                                                delivery->session->locations, &filtered)))
        delivery->sink.flow(delivery->sink.context, &worker->sink_worker, &flow);
}

void trace_totals_as_flows(const struct tally *tally, struct delivery *delivery, unsigned worker)
{
    tally_visit(tally, deliver_flow, &(struct expansion){delivery, .worker = worker});
}

static void deliver_samples(void *context, const struct tally_entry *entry)
{
    const struct expansion *expansion = context;
    const struct sample_recipe *recipe = expansion->recipe;
    const struct code_block *block = entry->block;
    struct sample sample = sample_in_context(entry->context, NO_TIME);
    sample.count = sample.period = entry->count;
    if (block && recipe->instruction_event) {
        sample_set_event(&sample, recipe->instruction_event);
        for (size_t offset = 0; offset < block->size; offset += sample.instruction.size) {
            sample_set_instruction(&sample, block, offset);
            recipe->deliver(recipe->context, expansion->worker, &sample);
        }
    }
    if (itrace_wants_branch(&recipe->itrace, entry->branch.kind)) {
        sample_set_event(&sample, recipe->branch_event);
        sample.ip = entry->source;
        sample.addr = entry->branch.target;
        sample.branch_kind = entry->branch.kind;
        recipe->deliver(recipe->context, expansion->worker, &sample);
    }
}

void trace_totals_as_samples(const struct tally *tally, const struct sample_recipe *recipe,
                             unsigned worker)
{
    tally_visit(tally, deliver_samples, &(struct expansion){NULL, recipe, worker});
}
