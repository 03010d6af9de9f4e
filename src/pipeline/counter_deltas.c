#include "pipeline/counter_deltas.h"

static void add_deltas(struct counter_values *previous, const struct sample *sample,
                       delta_list *deltas)
{
    int32_t tid = sample->event->attr.inherit ? sample->origin.tid : 0;
    for (size_t i = 0; i < sample->details->counter_count; i++) {
        const struct counter_value *counter = &sample->details->counters[i];
        uint64_t *value =
            &counter_values_insert(previous, (struct counter_key){counter->id, tid}, NULL)->value;
        /* A total that fell belongs to a new thread with a reused ID. */
        vector_push(deltas, counter->value - (counter->value < *value ? 0 : *value));
        *value = counter->value;
    }
}

void counter_deltas_compute(struct counter_values *previous, const struct recording *recording,
                            const struct run *run, struct sample_scratch *scratch,
                            delta_list *deltas)
{
    for (struct span bytes = {run->at}; bytes.data < run->end; bytes.data += bytes.size) {
        bytes.size = run_record_size(run, bytes.data, recording->swap);
        if (load_u32(bytes.data, recording->swap) != PERF_RECORD_SAMPLE)
            continue;
        const struct event *event = recording_event_of_sample(recording, bytes);
        struct sample sample;
        if (event && event_has_counters(event) &&
            sample_parse(event, bytes, recording->swap, scratch, &sample))
            add_deltas(previous, &sample, deltas);
    }
}
