/* A recorder on a thread of its own, whose output is read as a recording while it is being made. */
#pragma once

#include <pthread.h>

#include "capture/recorder.h"
#include "perfdata/recording.h"

/* A zeroed struct is none. */
struct live_recording {
    struct recorder *recorder;     /* for recorder_stop */
    struct recorder_result result; /* after live_recording_finish */
    pthread_t thread;
    bool is_running;
    int write_fd;
    struct error *error;
};

/* The options' path and pipe are not used. The caller owns `recording`. */
struct error *live_recording_start(struct live_recording *live, const struct kernel *kernel,
                                   const struct recorder_options *options,
                                   struct event_selection *selection, struct recording **recording);

/*
 * Stops the recorder, waits for it and returns its error. The recording must have been read to its
 * end or freed, or the recorder may be waiting to write.
 */
struct error *live_recording_finish(struct live_recording *live);

/* Finishes it if need be. */
void live_recording_release(struct live_recording *live);
