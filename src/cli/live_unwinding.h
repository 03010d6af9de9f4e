/* record --unwind: the recorder feeds a session, which is rewritten as by --convert-callchain. */
#pragma once

#include "capture/live_recording.h"

/* The result is `live`'s, with the figures of the file. Release `live` whatever the outcome. */
struct error *record_unwinding(struct live_recording *live, const struct kernel *kernel,
                               const struct recorder_options *options,
                               struct event_selection *selection);
