#include "pipeline/trace_source.h"

#include "base/log.h"

struct trace_source {
    bool has_trace;
};

struct error *trace_source_open_snapshot(const char *path, struct recording **recording,
                                         struct trace_source **source)
{
    *recording = NULL;
    *source = NULL;
    return NULL;
}

struct trace_source *trace_source_new(void)
{
    return NEW(struct trace_source);
}

void trace_source_free(struct trace_source *source)
{
    free(source);
}

struct error *trace_source_note_record(struct trace_source *source, const struct record *record,
                                       struct moment when)
{
    source->has_trace |= record->type == RECORD_AUXTRACE_INFO;
    return NULL;
}

struct error *trace_source_prepare(struct trace_source *source, struct session *session,
                                   const struct sink *sink)
{
    return NULL;
}

struct error *trace_source_run(struct trace_source *source, struct delivery *delivery)
{
    return NULL;
}

void trace_source_explain_problems(const struct trace_source *source)
{
    if (source->has_trace)
        log_warning("the recording's hardware trace is not decoded");
}
