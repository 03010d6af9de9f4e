/* What opening a session leaves for running it. */
#pragma once

#include "pipeline/jit_schedule.h"
#include "pipeline/record_source.h"
#include "pipeline/trace_source.h"

struct session_private {
    struct scanner scanner;
    struct window window;  /* scanned, and not yet taken in */
    noted_records pending; /* changes to the timeline that lie beyond the watermark */
    size_t noted_in_header;
    struct deferred_chains chains;
    jit_schedule jit_code;
    struct filter *filter;
    struct trace_source *trace;
    struct record_source *records; /* while the session runs */
};
