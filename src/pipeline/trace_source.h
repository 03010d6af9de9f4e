/*
 * Hardware trace as a source of samples. A traced recording is scanned whole before it is decoded,
 * so the records given here, and their payloads, stay valid as long as the session.
 */
#pragma once

#include "pipeline/delivery.h"

/* perf gives synthesized events IDs this far above the trace event's. */
enum { SYNTHESIZED_ID_OFFSET = 1000000000 };

struct trace_source;

/*
 * If `path` is a debug-and-trace snapshot directory, opens it as a recording and a source.
 * Otherwise leaves both NULL.
 */
struct error *trace_source_open_snapshot(const char *path, struct recording **recording,
                                         struct trace_source **source);

struct trace_source *trace_source_new(void);
void trace_source_free(struct trace_source *source);

/* Gets, in file order, every record that is not a sample. */
struct error *trace_source_note_record(struct trace_source *source, const struct record *record,
                                       struct moment when);

/*
 * Once the timeline is complete and before a sink starts: checks --itrace, and adds the events
 * that it synthesizes to the recording.
 */
struct error *trace_source_prepare(struct trace_source *source, struct session *session,
                                   const struct sink *sink);

/*
 * Decodes and delivers. To keep an ordered sink in time order with the recording's own samples and
 * records, it calls session_deliver_until between its batches; the caller delivers what is left.
 */
struct error *trace_source_run(struct trace_source *source, struct delivery *delivery);

/* Logs how much trace was lost, and why. */
void trace_source_explain_problems(const struct trace_source *source);

/* While the session runs: appends the packets in an AUXTRACE record, if perch knows their kind. */
void session_dump_trace(const struct session *session, const struct record *record,
                        struct buffer *text);

/* Whether the input is a snapshot directory, whose addresses belong to no object. */
bool session_is_snapshot(const struct session *session);
