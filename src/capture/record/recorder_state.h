/* What the recorder's parts share: recorder.c sets up, loop.c waits and steers, parts.c writes. */
#pragma once

#include "capture/control.h"
#include "capture/record/collector.h"
#include "capture/record/destination.h"
#include "capture/recorder.h"

struct recorder {
    const struct kernel *kernel;
    struct recorder_options options;
    struct event_selection *selection;
    struct target target;
    struct open_events events;
    const struct open_event *tracker; /* has the records about tasks */
    const struct open_event *trace;   /* or NULL */
    struct ring_set rings;
    struct control control;
    int stop_fd;
    struct recording *described; /* the events as the file has them */

    struct destination destination;
    struct collector collector; /* its writer is that of the current file */
    text_list finished_paths;
    uint64_t preamble_bytes; /* of the current file; they do not count towards a switch */
    uint64_t lost_samples;
    VECTOR(uint64_t) reported_losses; /* for each descriptor in turn */
    struct recorder_result result;
};

/* Creates the next file, and appends the records that it must start with. */
struct error *recorder_prepare_part(struct recorder *recorder, struct buffer *preamble);

/* Gives the file its name and writes its start. */
struct error *recorder_begin_part(struct recorder *recorder, const struct buffer *preamble);

/* Once the rings are empty: saves what the file needs and finishes it. */
struct error *recorder_end_part(struct recorder *recorder);
