/* The options of `record`, which `profile` shares. */
#pragma once

#include "capture/recorder.h"
#include "cli/options.h"

struct record_values {
    struct recorder_options recorder;
    struct event_selection selection;
    unsigned realtime_priority;
    bool unwinds, is_dry_run;
};

extern const struct option_spec record_options[];
void record_values_release(struct record_values *values);
