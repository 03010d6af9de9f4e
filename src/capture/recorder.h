/*
 * The recorder samples a target and writes a recording: to a file, a series of files, or a pipe.
 * Open it on the thread that forked the workload; it may then run on any.
 */
#pragma once

#include "capture/record/ring_set.h"
#include "capture/record/sampling.h"
#include "capture/record/schedule.h"
#include "capture/workload.h"
#include "perfdata/writer.h"

struct recorder;

struct recorder_output {
    const char *path; /* "-" is standard output; NULL means `pipe_fd` */
    int pipe_fd;      /* stays the caller's: close it after recorder_run to end the stream */
    unsigned compression_level;
    uint64_t most_bytes; /* stop once this much is written; 0 for no limit */
    struct switching switching;
    unsigned most_files; /* with switching: remove the oldest beyond these; 0 keeps all */
    bool has_stamped_name, has_kcore;
};

/* Zeros give the defaults. Everything that it points to must outlive the recorder. */
struct recorder_options {
    struct target_options target;
    struct sampling_options sampling;
    struct recorder_output output;
    struct ring_sizes ring_sizes;
    struct delay delay;
    struct snapshots snapshots;
    const char *control;
    unsigned flush_milliseconds; /* the longest that a record waits in its ring */
    bool marks_idle_rounds;      /* a live reader hears of each flush, even an empty one */

    const char *build_id_directory;
    bool no_build_ids, no_build_id_cache, all_build_ids;
    bool omits_existing_tasks, omits_existing_mappings, omits_existing_cgroups;
    bool describes_at_end; /* what exists is described at a file's end rather than its start */

    struct workload *workload;     /* held, or NULL; the recorder starts it and stops with it */
    const struct signals *signals; /* or NULL if the caller handles them */
    char *const *command_line;     /* for the header, or NULL */

    /* Optional. */
    void (*before_attempt)(const struct selected_event *event);
    void (*after_switch)(const char *finished_path);
};

struct recorder_result {
    const char *path; /* of the last file; it lasts as long as the recorder */
    uint64_t samples;
    struct writer_totals written; /* over all files */
    int stop_signal;              /* the signal that ended it, or 0 */
};

/* Completes the selection, opens its events and maps their buffers. Nothing is written yet. */
struct error *recorder_open(const struct kernel *kernel, const struct recorder_options *options,
                            struct event_selection *selection, struct recorder **result);

/* Records until the workload or the target ends, or it is told to stop. Call it once. */
struct error *recorder_run(struct recorder *recorder, struct recorder_result *result);

/* Any thread may call this. */
void recorder_stop(struct recorder *recorder);

void recorder_free(struct recorder *recorder);
DEFINE_CLEANUP(recorder)
