#include <inttypes.h>

#include "base/percent.h"
#include "output/dump/parts.h"
#include "output/record_text.h"

void event_tally_sample(struct event_tally *tally, const struct sample *sample)
{
    vector_at_grown(&tally->events, sample->event->index)->samples += sample->count;
}

void event_tally_record(struct event_tally *tally, const struct record *record)
{
    if (record->type == PERF_RECORD_LOST_SAMPLES && record->event)
        vector_at_grown(&tally->events, record->event->index)->lost += record_lost_count(record);
}

/* With a `total`, the count's share of it follows. */
static void put_count(struct buffer *out, const char *name, uint64_t count, uint64_t total)
{
    buffer_format(out, "%20s events: %10" PRIu64, name, count);
    if (total && count)
        buffer_format(out, "  (%4.1f%%)", percent_of(count, total));
    buffer_char(out, '\n');
}

static void put_totals(struct buffer *out, const struct session *session)
{
    const struct session_totals *totals = &session->totals;
    uint64_t total = totals->unknown_records;
    for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
        total += totals->records[type];
    bool has_trace = session->recording->features[FEATURE_AUXTRACE].data;
    buffer_format(out, "\nAggregated stats:%s\n",
                  has_trace
                      ? " (excludes AUX area (e.g. instruction trace) decoded / synthesized events)"
                      : "");
    put_count(out, "TOTAL", total, 0);
    for (uint32_t type = 0; type < RECORD_TYPE_LIMIT; type++)
        if (totals->records[type])
            put_count(out, record_type_name(type), totals->records[type], total);
    if (totals->unknown_records)
        put_count(out, "UNKNOWN", totals->unknown_records, total);
}

void record_counts_text(struct buffer *out, const struct session *session,
                        const struct event_tally *tallies, bool skips_empty_events)
{
    put_totals(out, session);
    VECTOR_FOR_EACH (event, &session->recording->events) {
        struct event_counts sum = {0};
        uint32_t index = (*event)->index;
        for (const struct event_tally *tally = tallies; tally < tallies + session->options.jobs;
             tally++) {
            if (index < tally->events.count) {
                sum.samples += tally->events.items[index].samples;
                sum.lost += tally->events.items[index].lost;
            }
        }
        if (skips_empty_events && !sum.samples && !sum.lost)
            continue;
        buffer_format(out, "%s stats:\n", (*event)->name);
        if (sum.samples || !skips_empty_events)
            put_count(out, "SAMPLE", sum.samples, 0);
        if (sum.lost)
            put_count(out, "LOST_SAMPLES", sum.lost, 0);
    }
}
