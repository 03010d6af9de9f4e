/* The options that choose what record, stat and top watch. */
#pragma once

#include "capture/target.h"
#include "cli/options.h"

/* -a, -C, -p, -t, -u, -G and --per-thread; they fill a struct target_options. */
extern const struct option_spec target_option_table[];
