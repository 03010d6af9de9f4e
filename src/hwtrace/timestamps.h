/* Decides whether a trace's timestamps can be set beside the times of the recording's records. */
#pragma once

#include "hwtrace/path_builder.h"

/*
 * They can if the trace units say that they count perf's clock, or if the first one falls between
 * `earliest`, the time of the first record, and the end of its own fragment.
 */
bool timestamps_are_comparable(const struct trace_input *input, const struct trace_world *world,
                               uint64_t earliest);

/* Whether every unit was set to stamp times. */
bool timestamps_are_present(const struct trace_input *input);
