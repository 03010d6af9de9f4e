#include "profile/profile.h"

#include "profile/counter.h"

struct profile *profile_new(const struct profile_options *options, unsigned jobs)
{
    struct profile *profile = NEW(struct profile);
    profile->options = *options;
    profile->quality = quality_tally_new(jobs);
    profile->jobs = jobs;
    profile->counters = NEW_ARRAY(struct profile_counter, jobs);
    for (unsigned i = 0; i < jobs; i++)
        profile_counter_init(&profile->counters[i]);
    profile->ticks = &profile->counters[0].ticks;
    profile->switches = &profile->counters[0].switches;
    return profile;
}

void profile_free(struct profile *profile)
{
    for (unsigned i = 0; i < profile->jobs; i++)
        profile_counter_release(&profile->counters[i]);
    free(profile->counters);
    vector_release(&profile->entries);
    quality_tally_free(profile->quality);
    free(profile);
}

struct sink_needs profile_needs(const struct profile *profile)
{
    const struct profile_options *options = &profile->options;
    return (struct sink_needs){
        .location = true,
        .addr_location =
            options->fields & PROFILE_DATA_ADDRESS || options->unit == PROFILE_BRANCHES,
        .frames = options->fields & PROFILE_STACK,
        .branches = options->unit != PROFILE_SAMPLES && options->unit != PROFILE_ACCESSES,
        .filtered_out = options->counts_filtered_out,
        .totals_only = !(options->fields & (PROFILE_TIME | PROFILE_HISTORY)),
    };
}

void profile_count(struct profile *profile, unsigned worker, const struct sample *sample)
{
    profile_counter_add(&profile->counters[worker], &profile->options, sample);
    quality_tally_sample(profile->quality, worker, sample);
}

/* Keeps context switches. */
static void note_record(void *context, struct sink_worker *worker, const struct record *record,
                        const struct task *task)
{
    struct profile *profile = context;
    bool is_switch =
        record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE;
    if (!is_switch || task->tid <= 0 || record->origin.time == NO_TIME)
        return;
    enum switch_kind kind = !(record->misc & PERF_RECORD_MISC_SWITCH_OUT) ? SWITCH_IN
                            : record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT
                                ? SWITCH_OUT_PREEMPTED
                                : SWITCH_OUT_WAITING;
    vector_push(&profile->counters[worker->number].switches,
                (struct profile_switch){record->origin.time, task->eventual_comm, task->pid,
                                        task->tid, kind});
}

static void count_sample(void *profile, struct sink_worker *worker, const struct sample *sample)
{
    profile_count(profile, worker->number, sample);
}

struct sink profile_sink(struct profile *profile)
{
    return (struct sink){
        .context = profile,
        .needs = profile_needs(profile),
        .sample = count_sample,
        .record = profile->options.fields & PROFILE_HISTORY ? note_record : NULL,
    };
}

void profile_merge(struct profile *profile)
{
    struct profile_counter *merged = &profile->counters[0];
    profile_counter_flush(merged);
    for (unsigned i = 1; i < profile->jobs; i++)
        profile_counter_absorb(merged, &profile->counters[i], profile->options.unit);
    profile->context_count = merged->contexts.blobs.count;
    profile->stack_count = merged->stacks.blobs.count;

    /* Entries are put in the order of their stacks, so that walking them reads memory in order. */
    AUTO_FREE uint32_t *places = NEW_ARRAY(uint32_t, profile->stack_count + 1);
    HASH_MAP_FOR_EACH (entry, &merged->weights)
        places[entry->key.stack + 1]++;
    for (size_t i = 1; i < profile->stack_count; i++)
        places[i] += places[i - 1];
    vector_reserve(&profile->entries, merged->weights.count);
    profile->entries.count = merged->weights.count;
    HASH_MAP_FOR_EACH (entry, &merged->weights)
        profile->entries.items[places[entry->key.stack]++] =
            (struct profile_entry){entry->key, entry->value};
}

void profile_decay(struct profile *profile, unsigned eighths)
{
    profile_merge(profile);
    struct profile_counter *merged = &profile->counters[0];
    profile_weight_map_release(&merged->weights);
    VECTOR_FOR_EACH (samples, &merged->context_samples)
        *samples = *samples * eighths / 8;
    VECTOR_FOR_EACH (entry, &profile->entries) {
        struct profile_weight faded = {entry->weight.count * eighths / 8,
                                       entry->weight.period * eighths / 8};
        if (faded.count)
            profile_weight_map_insert(&merged->weights, entry->key, NULL)->value = faded;
    }
}

const struct profile_context *profile_context(const struct profile *profile, uint32_t context)
{
    return (const void *)profile->counters[0].contexts.blobs.items[context].data;
}

uint64_t profile_context_samples(const struct profile *profile, uint32_t context)
{
    return profile->counters[0].context_samples.items[context];
}

struct profile_stack profile_stack(const struct profile *profile, uint32_t stack)
{
    struct span bytes = profile->counters[0].stacks.blobs.items[stack];
    return (struct profile_stack){(const void *)bytes.data, bytes.size / sizeof(location_id)};
}
