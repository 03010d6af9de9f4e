/* The options that many commands share. */
#pragma once

#include "cli/command.h"
#include "pipeline/session.h"

/* -v and -q. These set the log level, so the member given to OPT_GROUP is not used. */
extern const struct option_spec verbosity_options[];

/* All of these fill a struct session_options. */
extern const struct option_spec input_options[];  /* -i, -f, --jobs, and -v and -q */
extern const struct option_spec symbol_options[]; /* --symfs, --vmlinux, --kallsyms, ... */
extern const struct option_spec filter_options[]; /* --comms, --pid, --cpu, --time, ... */
extern const struct option_spec itrace_options[]; /* --itrace and --no-itrace */

/* perf.data; but under the name perf, as with perf, a pipe on standard output. */
const char *default_recording_output(void);

/* False for standard input and for pipes, also under a name such as /dev/fd/63. */
bool input_can_be_read_again(const char *input);

/*
 * Opens the session, after filling in the defaults: perf.data or a piped standard input. Fails if
 * the command's output would go to one of the files that the options name.
 */
struct error *command_open_session(const struct invocation *invocation,
                                   const struct session_options *options, struct session **session);
