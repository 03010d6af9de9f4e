/*
 * The data of `top`: a recorder feeds a report while it runs, and old samples fade. This knows
 * nothing of terminals; whoever shows it gets a frame to draw, and frequent ticks to read keys in.
 */
#pragma once

#include "capture/live_recording.h"
#include "view/report/report.h"

struct top_options {
    struct recorder_options recorder;
    struct session_options session;
    struct report_options report;
    double refresh_seconds;
    bool forgets; /* each frame shows only what came since the one before */
    bool hides_kernel, hides_user;
};

/* Since the previous frame. */
struct top_activity {
    uint64_t samples, kernel_samples, exact_samples;
};

/* It is valid during the call that receives it. */
struct top_frame {
    const struct report *report; /* built */
    struct top_activity activity;
    double seconds;
    uint64_t lost, total_lost;
};

/* All are called on the thread of top_run, while nothing is being counted. */
struct top_display {
    void *context;
    struct error *(*draw)(void *context, const struct top_frame *frame);
    bool (*tick)(void *context); /* about ten times a second; false ends the run */

    /* The rest is for a browser, which may use the report between these two calls. */
    struct error *(*attach)(void *context, struct report *report, struct sink *counting);
    void (*detach)(void *context);
    const bool *is_frozen; /* no frames are made meanwhile */
    const bool *forgets;   /* in place of the option */
};

/* Runs until the target ends, a signal comes, or the display says so; then draws a last frame. */
struct error *top_run(const struct kernel *kernel, const struct top_options *options,
                      struct event_selection *selection, struct top_display display);
