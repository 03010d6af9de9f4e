#include "view/top.h"

#include "base/number.h"

enum { TICK_MILLISECONDS = 100, DELAY_NS = 2 * TICK_MILLISECONDS * 1000000, EIGHTHS_KEPT = 7 };

/* A browser has nothing to show, and takes no keys, until its first frame. */
#define FIRST_BROWSER_FRAME_SECONDS 0.5

struct worker_activity {
    _Alignas(CACHE_LINE) struct top_activity counts;
};

struct top {
    const struct top_options *options;
    struct top_display display;
    struct live_recording *live;
    struct report *report;
    struct sink counting; /* the report's */
    struct worker_activity *workers;
    uint64_t drawn_at, lost_before;
    bool has_drawn;
};

static struct error *start(void *context, const event_list *events, struct sink_needs *needs)
{
    const struct top *top = context;
    return top->counting.start(top->counting.context, events, needs);
}

static void take_sample(void *context, struct sink_worker *worker, const struct sample *sample)
{
    const struct top *top = context;
    struct top_activity *counts = &top->workers[worker->number].counts;
    bool is_kernel = sample->cpu_mode == CPU_MODE_KERNEL;
    counts->samples += sample->count;
    counts->kernel_samples += is_kernel ? sample->count : 0;
    counts->exact_samples += sample->misc & PERF_RECORD_MISC_EXACT_IP ? sample->count : 0;
    if (!(is_kernel ? top->options->hides_kernel : top->options->hides_user))
        top->counting.sample(top->counting.context, worker, sample);
}

static struct error *draw(struct top *top, uint64_t now)
{
    const struct session *session = top->report->session;
    uint64_t lost = session->totals.lost_records;
    struct top_frame frame = {
        .report = top->report,
        .seconds = (double)(now - top->drawn_at) / NANOSECONDS_PER_SECOND,
        .lost = lost - top->lost_before,
        .total_lost = lost,
    };
    for (unsigned i = 0; i < session->options.jobs; i++) {
        struct top_activity *counts = &top->workers[i].counts;
        frame.activity.samples += counts->samples;
        frame.activity.kernel_samples += counts->kernel_samples;
        frame.activity.exact_samples += counts->exact_samples;
        *counts = (struct top_activity){0};
    }
    top->drawn_at = now;
    top->lost_before = lost;
    TRY(report_build(top->report));
    TRY(top->display.draw(top->display.context, &frame));
    top->has_drawn = true;
    bool forgets = top->display.forgets ? *top->display.forgets : top->options->forgets;
    profile_decay(top->report->profile, forgets ? 0 : EIGHTHS_KEPT);
    return NULL;
}

static struct error *between_windows(void *context)
{
    struct top *top = context;
    if (!top->display.tick(top->display.context))
        recorder_stop(top->live->recorder);
    uint64_t now = clock_monotonic_ns();
    double wait = top->options->refresh_seconds;
    if (top->display.attach && !top->has_drawn)
        wait = MIN(wait, FIRST_BROWSER_FRAME_SECONDS);
    bool is_due = (double)(now - top->drawn_at) >= wait * NANOSECONDS_PER_SECOND &&
                  !(top->display.is_frozen && *top->display.is_frozen);
    struct error *error = is_due ? draw(top, now) : NULL;
    if (error)
        recorder_stop(top->live->recorder);
    return error;
}

static void detach_display(const struct top_display *display)
{
    if (display->detach)
        display->detach(display->context);
}

static struct error *follow(struct top *top, struct recording *recording)
{
    CLEANUP(session_freep) struct session *session = NULL;
    TRY(session_adopt(&top->options->session, recording, &session));
    CLEANUP(report_freep) struct report *report = report_new(session, &top->options->report);
    AUTO_FREE struct worker_activity *workers =
        NEW_ARRAY(struct worker_activity, session->options.jobs);
    top->report = report;
    top->workers = workers;
    top->counting = report_sink(report);
    CLEANUP(detach_display) struct top_display display = top->display;
    if (display.attach)
        TRY(display.attach(display.context, report, &top->counting));
    top->drawn_at = clock_monotonic_ns();
    struct sink sink = {top, top->counting.needs, start, take_sample, .pause = between_windows};
    TRY(session_run(session, &sink));
    /* Samples arrive two ticks late, except at the end, when all the rest come at once. */
    return draw(top, clock_monotonic_ns() + DELAY_NS);
}

struct error *top_run(const struct kernel *kernel, const struct top_options *options,
                      struct event_selection *selection, struct top_display display)
{
    struct recorder_options recorder = options->recorder;
    recorder.flush_milliseconds = TICK_MILLISECONDS;
    recorder.marks_idle_rounds = true;
    recorder.no_build_id_cache = true;
    CLEANUP(live_recording_release) struct live_recording live = {0};
    struct recording *recording;
    TRY(live_recording_start(&live, kernel, &recorder, selection, &recording));
    TRY(follow(&(struct top){options, display, &live}, recording));
    return live_recording_finish(&live);
}
