#include "base/number.h"
#include "view/core_types.h"
#include "view/stacks/builder.h"

struct stack_set *stack_set_new(const struct stack_set_options *options)
{
    struct stack_set *set = NEW(struct stack_set);
    set->options = *options;
    set->builder = NEW(struct stack_set_builder);
    vector_push(&set->nodes, (struct stack_node){0});
    vector_push(&set->builder->first_children, (struct first_child){0});
    return set;
}

void stack_set_free(struct stack_set *set)
{
    struct stack_set_builder *builder = set->builder;
    text_pool_release(&builder->texts);
    id_index_release(&builder->binaries);
    id_index_release(&builder->functions);
    id_index_release(&builder->frames);
    id_index_release(&builder->threads);
    text_id_map_release(&builder->events);
    vector_release(&builder->first_children);
    child_map_release(&builder->later_children);
    free(builder);
    VECTOR_FOR_EACH (thread, &set->threads) {
        vector_release(&thread->samples);
        vector_release(&thread->switches);
    }
    vector_release(&set->inputs);
    vector_release(&set->events);
    vector_release(&set->binaries);
    vector_release(&set->functions);
    vector_release(&set->frames);
    vector_release(&set->nodes);
    vector_release(&set->threads);
    vector_release(&set->weights);
    free(set);
}

struct profile *stack_set_new_profile(const struct stack_set *set, unsigned jobs)
{
    unsigned fields = PROFILE_COMM | PROFILE_THREAD | PROFILE_STACK;
    return profile_new(
        &(struct profile_options){.fields = fields | (set->options.history ? PROFILE_HISTORY : 0)},
        jobs);
}

static bool has_traced_samples(const event_list *events)
{
    VECTOR_FOR_EACH (event, events) {
        if ((*event)->is_synthesized)
            return true;
    }
    return false;
}

static struct error *order_traces(void *context, const event_list *events, struct sink_needs *needs)
{
    const struct profile *profile = context;
    if (profile->options.fields & PROFILE_HISTORY && has_traced_samples(events))
        needs->order = needs->one_worker = true;
    return NULL;
}

struct sink stack_set_sink(struct profile *profile)
{
    struct sink sink = profile_sink(profile);
    sink.start = order_traces;
    return sink;
}

struct context_place {
    uint32_t thread, event; /* the thread is NO_ID if the context is filtered out */
};

/* One recording on its way into the set. */
struct addition {
    struct stack_set *set;
    const struct session *session;
    const struct profile *profile;
    struct names *names;
    uint32_t *frame_of_site, *node_of_stack;
    struct context_place *places; /* by context */
};

static void release_addition(struct addition *addition)
{
    names_free(addition->names);
    free(addition->frame_of_site);
    free(addition->node_of_stack);
    free(addition->places);
}

static uint32_t intern_event(struct stack_set *set, const struct event *event)
{
    const char *key = stack_set_text(set, core_event_common_name(event->name) ?: event->name);
    bool added;
    struct text_id_map_entry *entry = text_id_map_insert(&set->builder->events, key, &added);
    if (added) {
        entry->value = (uint32_t)set->events.count;
        bool is_clock = event->attr.type == PERF_TYPE_SOFTWARE &&
                        (event->attr.config == PERF_COUNT_SW_CPU_CLOCK ||
                         event->attr.config == PERF_COUNT_SW_TASK_CLOCK);
        vector_push(&set->events, (struct stack_event){stack_set_text(set, event->name), is_clock});
    }
    return entry->value;
}

static uint32_t intern_thread(struct stack_set *set, const char *comm, int32_t pid, int32_t tid)
{
    struct stack_thread thread = {stack_set_text(set, comm), (uint32_t)set->inputs.count - 1, pid,
                                  tid};
    const struct stack_thread *known = set->threads.items;
    uint32_t id = ID_INDEX_INTERN(
        &set->builder->threads, hash_pair((uintptr_t)thread.comm + thread.input, (uint32_t)tid), at,
        known[at].comm == thread.comm && known[at].tid == tid && known[at].pid == pid &&
            known[at].input == thread.input);
    if (id == set->threads.count)
        vector_push(&set->threads, thread);
    return id;
}

static void place_contexts(struct addition *addition)
{
    const struct profile *profile = addition->profile;
    const event_list *events = &addition->session->recording->events;
    AUTO_FREE uint32_t *event_ids = NEW_ARRAY(uint32_t, events->count);
    for (uint32_t id = 0; id < profile->context_count; id++) {
        const struct profile_context *context = profile_context(profile, id);
        event_ids[context->event->index] |= !context->is_filtered_out;
    }
    for (size_t i = 0; i < events->count; i++) {
        if (event_ids[i])
            event_ids[i] = intern_event(addition->set, events->items[i]);
    }
    addition->places = NEW_ARRAY(struct context_place, profile->context_count);
    for (uint32_t id = 0; id < profile->context_count; id++) {
        const struct profile_context *context = profile_context(profile, id);
        addition->places[id] = (struct context_place){
            context->is_filtered_out
                ? NO_ID
                : intern_thread(addition->set, context->comm, context->pid, context->tid),
            event_ids[context->event->index],
        };
    }
}

/* Entries come in the order of their stacks. */
static void add_stacks(struct addition *addition)
{
    struct descent batch[DESCENT_BATCH_SIZE];
    size_t count = 0;
    uint32_t last = EMPTY_STACK;
    VECTOR_FOR_EACH (entry, &addition->profile->entries) {
        uint32_t stack = entry->key.stack;
        struct path path = addition->names->paths[stack];
        if (stack == last || !path.count || addition->places[entry->key.context].thread == NO_ID)
            continue;
        batch[count++] = (struct descent){path.sites, path.count, &addition->node_of_stack[stack]};
        last = stack;
        if (count == DESCENT_BATCH_SIZE) {
            stack_set_descend(addition->set, addition->frame_of_site, batch, count);
            count = 0;
        }
    }
    stack_set_descend(addition->set, addition->frame_of_site, batch, count);
}

/* A sample without a stack has the frames of its own location. */
static uint32_t node_of(struct addition *addition, uint32_t stack, location_id location)
{
    uint32_t node = addition->node_of_stack[stack];
    if (node)
        return node;
    struct location_sites at = addition->names->of_location[location];
    for (uint32_t i = 0; i < MAX(at.inlined, 1U); i++)
        node =
            stack_set_child(addition->set, node, addition->frame_of_site[at.own + at.inlined - i]);
    return node;
}

static void add_weights(struct addition *addition)
{
    struct stack_set *set = addition->set;
    vector_reserve(&set->weights, set->weights.count + addition->profile->entries.count);
    VECTOR_FOR_EACH (entry, &addition->profile->entries) {
        struct context_place place = addition->places[entry->key.context];
        if (place.thread == NO_ID)
            continue;
        uint32_t node = node_of(addition, entry->key.stack, entry->key.location);
        vector_push(&set->weights,
                    (struct stack_weight){node, place.thread, place.event, entry->weight});
        profile_weight_add(&set->events.items[place.event].total, entry->weight);
    }
}

static void add_samples(struct addition *addition)
{
    struct stack_set *set = addition->set;
    uint64_t first = NO_TIME, last = 0;
    VECTOR_FOR_EACH (tick, addition->profile->ticks) {
        struct context_place place = addition->places[tick->context];
        struct stack_sample sample = {
            tick->time,  tick->period,   node_of(addition, tick->stack, tick->location),
            place.event, tick->location, tick->stack_end};
        vector_push(&set->threads.items[place.thread].samples, sample);
        first = MIN(first, tick->time);
        last = tick->time == NO_TIME ? last : MAX(last, tick->time);
    }
    vector_last(&set->inputs)->first_time = first;
    vector_last(&set->inputs)->last_time = first == NO_TIME ? NO_TIME : last;
}

/* Filters choose samples, so under one a switch is kept where samples were. */
static void add_switches(struct addition *addition)
{
    struct stack_set *set = addition->set;
    const struct filter_options *filter = &addition->session->options.filter;
    const struct stack_input *input = vector_last(&set->inputs);
    bool needs_samples = filter->comms || filter->pids || filter->tids;
    VECTOR_FOR_EACH (change, addition->profile->switches) {
        if (filter->time && (change->time < input->first_time || change->time > input->last_time))
            continue;
        uint32_t id = intern_thread(set, change->comm, change->pid, change->tid);
        struct stack_thread *thread = &set->threads.items[id];
        if (thread->samples.count || !needs_samples)
            vector_push(&thread->switches, (struct stack_switch){change->time, change->kind});
    }
}

void stack_set_add(struct stack_set *set, const struct session *session, struct profile *profile)
{
    const struct recording *recording = session->recording;
    vector_push(&set->inputs, (struct stack_input){
                                  stack_set_text(set, recording->name),
                                  stack_set_text(set, recording->hostname),
                                  session->totals.first_sample_time,
                                  session->totals.last_sample_time,
                                  has_traced_samples(&recording->events),
                              });
    profile_merge(profile);
    struct names_options naming = {set->options.inlines, set->options.source_lines};
    CLEANUP(release_addition)
    struct addition addition = {set, session, profile,
                                names_new(profile, session->locations, &naming)};
    addition.frame_of_site =
        stack_set_add_frames(set, addition.names, location_table_limit(session->locations));
    addition.node_of_stack = NEW_ARRAY(uint32_t, profile->stack_count);
    place_contexts(&addition);
    add_stacks(&addition);
    add_weights(&addition);
    if (set->options.history) {
        add_samples(&addition);
        add_switches(&addition);
    }
}
