/* The options and the work of `record`, which `profile` shares. */
#pragma once

#include "capture/recorder.h"
#include "cli/command.h"

struct record_values {
    struct recorder_options recorder;
    struct event_selection selection;
    unsigned realtime_priority;
    bool unwinds, is_dry_run;
};

extern const struct option_spec record_options[];
void record_values_release(struct record_values *values);

/*
 * Records the invocation's operands, and sets its exit status to theirs. `stop_signal`, which
 * starts as 0, gets the signal that ended the recording or the workload.
 */
struct error *record_run(struct invocation *invocation, struct record_values *values,
                         int *stop_signal);
