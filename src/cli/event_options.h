/* The options that choose what record, stat and top count. */
#pragma once

#include "cli/options.h"
#include "event/selection.h"

/* -e, --pfm-events, --filter and --exclude-perf; they fill a struct event_selection. */
extern const struct option_spec event_options[];
