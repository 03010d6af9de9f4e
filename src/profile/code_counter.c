#include "profile/code_counter_internal.h"

#include "base/text.h"
#include "dwarf/source.h"
#include "sample/branch_filter.h"

enum { SPECULATED_ON_WRONG_PATH = 1 };

struct code_counter *code_counter_new(const struct code_counter_options *options)
{
    struct code_counter *counter = NEW(struct code_counter);
    counter->options = *options;
    counter->workers = NEW_ARRAY(struct code_counter_worker, options->jobs);
    return counter;
}

void code_counter_free(struct code_counter *counter)
{
    for (unsigned i = 0; i < counter->options.jobs; i++) {
        flow_map_release(&counter->workers[i].flows);
        hit_map_release(&counter->workers[i].hits);
        HASH_MAP_FOR_EACH (cell, &counter->workers[i].cells)
            flow_count_map_release(&cell->value);
        cell_map_release(&counter->workers[i].cells);
    }
    free(counter->workers);
    free(counter);
}

static struct error *start(void *context, const event_list *events, struct sink_needs *needs)
{
    struct code_counter *counter = context;
    counter->events = events;
    VECTOR_FOR_EACH (event, events)
        needs->addr_location |= attr_samples_every_branch(&(*event)->attr);
    return NULL;
}

static uint64_t round_time(void *context, struct sink_worker *sink_worker, uint64_t time)
{
    struct code_counter *counter = context;
    return time_slicer_round(&counter->workers[sink_worker->number].slicer, time);
}

static void enter_cell(struct code_counter_worker *worker, const struct task *task, uint64_t time)
{
    struct code_cell_key key = {task->pid, task->tid, task->eventual_comm, time};
    worker->cell = &cell_map_insert(&worker->cells, key, NULL)->value;
}

static inline struct branch_tally *add_flow(struct code_counter_worker *worker, struct flow_key key,
                                            uint64_t count)
{
    if (worker->cell)
        flow_count_map_insert(worker->cell, key, NULL)->value += count;
    struct branch_tally *tally = &flow_map_insert(&worker->flows, key, NULL)->value;
    tally->count += count;
    return tally;
}

/* Oldest first: each branch's target starts the run that the next branch ends. */
static void count_stack(struct code_counter_worker *worker, const struct sample *sample,
                        bool gives_ranges)
{
    location_id first = NO_LOCATION;
    for (size_t i = sample->branch_count; i-- > 0;) {
        const struct branch_entry *entry = &sample->branches[i];
        struct branch_info info = branch_entry_info(entry);
        if (info.not_taken || info.speculation == SPECULATED_ON_WRONG_PATH)
            continue;
        if (!entry->from || !entry->to) {
            first = entry->to && gives_ranges ? sample->resolved_branches[i].to : NO_LOCATION;
            continue;
        }
        struct resolved_branch ends = sample->resolved_branches[i];
        struct flow_key key = {first, ends.from, ends.to, .in_transaction = info.in_transaction};
        if (info.type || info.aborted)
            key.kind = info.aborted ? BRANCH_TRANSACTION_ABORT : branch_saved_kind(info);
        struct branch_tally *tally = add_flow(worker, key, sample->count);
        /* Stacks made from a trace call every branch predicted. */
        if (sample->event->is_synthesized)
            worker->has_traced_cycles |= info.cycles > 0;
        else
            tally->judged += info.predicted || info.mispredicted;
        tally->mispredicted += info.mispredicted;
        tally->timed += info.cycles > 0;
        tally->cycles += info.cycles;
        first = gives_ranges ? ends.to : NO_LOCATION;
    }
}

/* Unpacking debug information takes one thread as long as all the counting, so it starts early. */
static void read_source_ahead(struct code_counter *counter, location_id id)
{
    struct location *location = location_table_get(counter->options.locations, id);
    const struct symbol *symbol = location_symbol(location);
    if (symbol && text_equal(symbol_name(symbol), counter->options.expected_symbol) &&
        !atomic_exchange(&counter->has_met_symbol, true))
        location_source(location);
}

static void count_sample(void *context, struct sink_worker *sink_worker,
                         const struct sample *sample)
{
    struct code_counter *counter = context;
    struct code_counter_worker *worker = &counter->workers[sink_worker->number];
    const struct event_attr *attr = &sample->event->attr;
    if (!counter->options.skips_hits && sample->location) {
        struct hit_key key = {sample->event->index, sample->location};
        bool is_new;
        code_weight_add(&hit_map_insert(&worker->hits, key, &is_new)->value,
                        (struct code_weight){sample->count, sample->period});
        if (is_new && counter->options.expected_symbol && !counter->has_met_symbol)
            read_source_ahead(counter, sample->location);
    }
    if (counter->options.keeps_history && (sample->branch_count || attr_samples_every_branch(attr)))
        enter_cell(worker, sample->task, round_time(counter, sink_worker, sample->origin.time));
    if (attr_samples_every_branch(attr)) {
        struct flow_key key = {NO_LOCATION, sample->location, sample->addr_location,
                               sample->branch_kind};
        if (sample->ip && sample->addr)
            add_flow(worker, key, sample->count);
    } else if (sample->branch_count) {
        bool gives_ranges =
            !counter->options.stacks_are_filtered && branch_filter_keeps_all_types(attr);
        worker->has_filtered_stacks |= !gives_ranges;
        count_stack(worker, sample, gives_ranges);
    }
}

static void count_flow(void *context, struct sink_worker *sink_worker, const struct flow *flow)
{
    struct code_counter *counter = context;
    struct code_counter_worker *worker = &counter->workers[sink_worker->number];
    struct flow_key key = {flow->first, flow->last,
                           flow->kind == BRANCH_NONE ? NO_LOCATION : flow->target, flow->kind,
                           .is_traced = true};
    if (counter->options.keeps_history)
        enter_cell(worker, flow->task, flow->time);
    add_flow(worker, key, flow->count)->cycles += flow->cycles;
    worker->has_traced_flows = true;
    worker->has_traced_cycles |= flow->cycles > 0;
}

struct sink code_counter_sink(struct code_counter *counter)
{
    return (struct sink){
        .context = counter,
        .needs = {.location = true, .branches = true, .totals_only = true},
        .start = start,
        .sample = count_sample,
        .flow = count_flow,
        .round_time = counter->options.keeps_history ? round_time : NULL,
    };
}
