#include "output/dump.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/text.h"
#include "output/dump/parts.h"
#include "output/hex_dump.h"
#include "output/record_text.h"
#include "output/standard_output.h"
#include "pipeline/trace_source.h"

struct dump {
    struct session *session;
    bool shows_records;
    const char *name;     /* the recording's, printable */
    uint64_t sample_type; /* the fields that any event has */
    struct event_tally *tallies;
};

/* The record's bytes, and its line as far as the name. */
static void begin_record(struct buffer *out, const struct dump *dump, const struct record *record)
{
    static const struct hex_dump_form form = {16, ".  ", ".  ", ": "};
    const struct origin *origin = &record->origin;
    size_t size = record->bytes.size;
    buffer_format(out, "\n%#" PRIx64 "@%s [%#zx]: event: %u\n.\n. ... raw event: size %zu bytes\n",
                  record->position, dump->name, size, record->type, size);
    hex_dump(out, record->bytes, &form);
    buffer_char(out, '\n');
    if (dump->sample_type & PERF_SAMPLE_CPU)
        buffer_format(out, "%d ", record->event ? (int32_t)origin->cpu : 0);
    if (dump->sample_type & PERF_SAMPLE_TIME)
        buffer_format(out, "%" PRIu64 " ", time_or_zero(origin->time));
    buffer_format(out, "%#" PRIx64 " [%#zx]: PERF_RECORD_%s", record->position, size,
                  record_type_name(record->type));
}

static void take_sample(void *context, struct sink_worker *worker, const struct sample *sample)
{
    const struct dump *dump = context;
    event_tally_sample(&dump->tallies[worker->number], sample);
    if (!dump->shows_records)
        return;
    struct record record = {PERF_RECORD_SAMPLE, .bytes = sample->record,
                            .position = sample->position, .event = sample->event,
                            .origin = sample->origin};
    begin_record(&worker->output, dump, &record);
    dump_sample_body(&worker->output, dump->session, sample);
}

static void take_record(void *context, struct sink_worker *worker, const struct record *record,
                        const struct task *task)
{
    const struct dump *dump = context;
    event_tally_record(&dump->tallies[worker->number], record);
    if (!dump->shows_records)
        return;
    begin_record(&worker->output, dump, record);
    dump_record_body(&worker->output, dump->session->recording, record);
    session_dump_trace(dump->session, record, &worker->output);
}

static void dump_release(struct dump *dump)
{
    for (unsigned i = 0; i < dump->session->options.jobs; i++)
        vector_release(&dump->tallies[i].events);
    free(dump->tallies);
}

static struct error *run(struct session *session, bool shows_records, bool skips_empty_events)
{
    CLEANUP(arena_release) struct arena arena = {0};
    CLEANUP(dump_release)
    struct dump dump = {
        .session = session,
        .shows_records = shows_records,
        .name = text_printable(&arena, session->recording->name),
        .tallies = NEW_ARRAY(struct event_tally, session->options.jobs),
    };
    VECTOR_FOR_EACH (event, &session->recording->events)
        dump.sample_type |= (*event)->attr.sample_type;
    struct sink sink = {
        .context = &dump,
        .needs = {.order = shows_records, .file_order = shows_records, .location = shows_records},
        .sample = take_sample,
        .record = take_record,
        .write = shows_records ? write_standard_output : NULL,
    };
    /* Both are about what is stored, so nothing is decoded or joined. */
    session->options.no_itrace = true;
    session->options.keep_deferred_apart = true;
    TRY(session_run(session, &sink));
    CLEANUP(buffer_release) struct buffer counts = {0};
    record_counts_text(&counts, session, dump.tallies, skips_empty_events);
    TRY(file_print(&counts));
    session_explain_damage(session);
    return NULL;
}

struct error *dump_stats(struct session *session, bool skips_empty_events)
{
    return run(session, false, skips_empty_events);
}

struct error *dump_records(struct session *session)
{
    return run(session, true, true);
}
