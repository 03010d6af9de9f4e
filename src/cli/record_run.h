/* The work of `record`, which `profile` shares. */
#pragma once

#include "cli/command.h"
#include "cli/record_options.h"

/*
 * Records the invocation's operands, and sets its exit status to theirs. `stop_signal`, which
 * starts as 0, gets the signal that ended the recording or the workload.
 */
struct error *record_run(struct invocation *invocation, struct record_values *values,
                         int *stop_signal);
