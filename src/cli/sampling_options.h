/* The options that say how record and top sample. */
#pragma once

#include "capture/record/sampling.h"
#include "cli/options.h"

/* The rate, stacks, branches, and the fields of samples; they fill a struct sampling_options. */
extern const struct option_spec sampling_option_table[];

/* For a recorder's `before_attempt`: with -vv, prints the attr as perf does. */
void sampling_show_attempt(const struct selected_event *event);
