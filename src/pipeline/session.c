#include "pipeline/session.h"

#include <inttypes.h>

#include "base/log.h"
#include "pipeline/session_private.h"

static struct error *open_on(const struct session_options *options, struct recording *recording,
                             struct trace_source *trace, struct session **opened)
{
    CLEANUP(session_freep) struct session *session = NEW(struct session);
    struct session_private *internal = NEW(struct session_private);
    *session = (struct session){*options, recording, .internal = internal};
    session->timeline = timeline_new();
    session->locations = location_table_new();
    internal->trace = trace ? trace : trace_source_new();
    internal->scanner = scanner_over(recording);

    TRY(filter_new(&options->filter, &internal->filter));
    TRY(scanner_read_header(&internal->scanner, &internal->window));
    internal->noted_in_header = internal->window.noted.count;
    session->totals = internal->scanner.totals;
    TRY(object_store_new(&session->options.objects, recording, &session->objects));
    *opened = TAKE(session);
    return NULL;
}

struct error *session_adopt(const struct session_options *options, struct recording *recording,
                            struct session **session)
{
    return open_on(options, recording, NULL, session);
}

struct error *session_open(const struct session_options *options, struct session **session)
{
    struct recording *recording;
    struct trace_source *trace;
    TRY(trace_source_open_snapshot(options->input, &recording, &trace));
    if (!recording)
        TRY(recording_open(options->input, &recording));
    return open_on(options, recording, trace, session);
}

void session_explain_early_end(const struct session *session)
{
    if (session->recording->reader->warning)
        log_warning("%s", session->recording->reader->warning);
}

void session_explain_damage(struct session *session)
{
    const struct session_totals *totals = &session->totals;
    const char *name = session->recording->name;
    if (totals->samples_of_unknown_events)
        log_warning("%s: %" PRIu64
                    " samples belong to no event that it describes, and are left out",
                    name, totals->samples_of_unknown_events);
    branch_selector_explain(totals->branches_of_unknown_type);
    trace_source_explain_problems(session->internal->trace);
}

void session_explain_problems(struct session *session)
{
    session_explain_damage(session);
    object_store_explain_problems(session->objects);
}

void session_free(struct session *session)
{
    struct session_private *internal = session->internal;
    trace_source_free(internal->trace);
    if (internal->filter)
        filter_free(internal->filter);
    deferred_chains_forget_until(&internal->chains, NO_TIME);
    vector_release(&internal->scanner.stretches.ahead);
    vector_release(&internal->window.runs);
    vector_release(&internal->window.noted);
    vector_release(&internal->pending);
    jit_schedule_release(&internal->jit_code);
    free(internal);
    location_table_free(session->locations);
    timeline_free(session->timeline);
    if (session->objects)
        object_store_free(session->objects);
    recording_free(session->recording);
    free(session);
}
