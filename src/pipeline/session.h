/*
 * A session is one recording with all that is learnt about it: objects, tasks and locations.
 * Open it, run it into a sink, then name and show what the sink counted.
 */
#pragma once

#include "object/store.h"
#include "pipeline/filter.h"
#include "sample/sink.h"
#include "task/timeline.h"

struct session_options {
    const char *input; /* a path, or "-" */
    unsigned jobs;
    struct object_store_options objects;
    struct filter_options filter;
    const char *itrace; /* NULL if not given */
    bool no_itrace;
    const char *default_itrace; /* the command's own choice; NULL counts every instruction */
    bool keep_deferred_apart;   /* do not join deferred call chains to their samples */
    unsigned max_stack;         /* 0: no limit but the format's */
};

struct session_totals {
    uint64_t records[RECORD_TYPE_LIMIT]; /* by type */
    uint64_t unknown_records;
    uint64_t lost_records, lost_samples;
    uint64_t samples_of_unknown_events, branches_of_unknown_type;
    uint64_t first_sample_time, last_sample_time; /* NO_TIME if no sample has one */
};

struct session {
    struct session_options options;
    struct recording *recording;
    struct object_store *objects;
    struct timeline *timeline;
    struct location_table *locations;
    struct session_totals totals; /* complete after session_run */
    struct session_private *internal;
};

/* Afterwards the recording's events and features are known, even in a pipe. */
struct error *session_open(const struct session_options *options, struct session **session);

/* The same for a recording that is already open, which the session takes over. */
struct error *session_adopt(const struct session_options *options, struct recording *recording,
                            struct session **session);

/* Delivers the whole recording. Call it once. */
struct error *session_run(struct session *session, const struct sink *sink);

/* Logs that the recording is cut short or unfinished, if that is known. session_run does so too. */
void session_explain_early_end(const struct session *session);

/* Logs what had to be left out, such as undecodable trace. Call it after the command's output. */
void session_explain_damage(struct session *session);

/* The same, and what could not be named: for commands without a summary of quality. */
void session_explain_problems(struct session *session);

void session_free(struct session *session);
DEFINE_CLEANUP(session)
