/* The options that say how record and top sample. */
#pragma once

#include "capture/record/sampling.h"
#include "cli/options.h"

/* Both fill a struct sampling_options. */
extern const struct option_spec sampling_rate_options[]; /* the rate, stacks and branches */
extern const struct option_spec sampling_option_table[]; /* those, and what else a file holds */

/* -m, for a struct ring_sizes. */
option_callback option_set_ring_sizes;

/* For a recorder's `before_attempt`: with -vv, prints the attr as perf does. */
void sampling_show_attempt(const struct selected_event *event);
