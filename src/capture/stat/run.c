#include "capture/stat/run.h"

#include <errno.h>
#include <poll.h>

#include "base/log.h"
#include "base/number.h"

#define NEVER UINT64_MAX
#define MILLISECOND UINT64_C(1000000)

/* Nothing announces the end of a thread that is not a child, so it is looked for. */
#define LIVENESS_PERIOD (50 * MILLISECOND)

struct progress {
    const struct stat_plan *plan;
    struct stat_run *run;
    uint64_t started_at;
    uint64_t enable_at, interval_at, stop_at, liveness_at; /* or NEVER */
    unsigned intervals;
    bool is_over;
};

static uint64_t after(uint64_t now, unsigned milliseconds)
{
    return milliseconds ? now + milliseconds * MILLISECOND : NEVER;
}

static void start_clock(struct progress *progress)
{
    progress->started_at = clock_monotonic_ns();
    progress->interval_at = after(progress->started_at, progress->plan->schedule.interval_ms);
    progress->stop_at = after(progress->started_at, progress->plan->schedule.timeout_ms);
}

static struct error *switch_counters(struct progress *progress, bool enabled)
{
    TRY(open_events_enable(&progress->run->counters.set, enabled));
    log_warning("Events %s", enabled ? "enabled" : "disabled");
    return NULL;
}

static struct error *read_counters(struct progress *progress, uint64_t now)
{
    const struct workload *workload = &progress->run->workload;
    return counters_read(&progress->run->counters, now - progress->started_at,
                         workload->has_ended ? &workload->usage : NULL);
}

static struct error *report_interval(struct progress *progress)
{
    const struct stat_observer *observer = &progress->plan->observer;
    TRY(observer->interval(observer->context, &progress->run->counters.counts));
    stat_counts_begin_interval(&progress->run->counters.counts);
    return NULL;
}

static struct error *obey_control(struct progress *progress)
{
    const char *argument;
    for (enum control_command command;
         (command = control_next(progress->plan->control, &argument));) {
        if (command == CONTROL_ENABLE || command == CONTROL_DISABLE)
            TRY(switch_counters(progress, command == CONTROL_ENABLE));
        progress->is_over |= command == CONTROL_STOP;
        control_acknowledge(progress->plan->control);
    }
    return NULL;
}

static struct error *keep_schedule(struct progress *progress)
{
    const struct stat_schedule *schedule = &progress->plan->schedule;
    uint64_t now = clock_monotonic_ns();
    if (now >= progress->enable_at) {
        progress->enable_at = NEVER;
        start_clock(progress);
        return switch_counters(progress, true);
    }
    if (now >= progress->interval_at) {
        while (progress->interval_at <= now)
            progress->interval_at = after(progress->interval_at, schedule->interval_ms);
        TRY(read_counters(progress, now));
        TRY(report_interval(progress));
        progress->is_over |= ++progress->intervals == schedule->interval_count;
    }
    if (now >= progress->liveness_at) {
        progress->liveness_at = now + LIVENESS_PERIOD;
        progress->is_over |= !target_is_alive(progress->plan->kernel, &progress->run->target);
    }
    progress->is_over |= now >= progress->stop_at;
    return NULL;
}

static struct error *wait_for_news(const struct progress *progress)
{
    uint64_t deadline = MIN(MIN(progress->enable_at, progress->interval_at),
                            MIN(progress->stop_at, progress->liveness_at));
    uint64_t now = clock_monotonic_ns(), left = deadline > now ? deadline - now : 0;
    struct timespec timeout = {(time_t)(left / NANOSECONDS_PER_SECOND),
                               (long)(left % NANOSECONDS_PER_SECOND)};
    struct pollfd watched[] = {{progress->plan->signals->fd, POLLIN},
                               {progress->plan->control->fd, POLLIN}};
    if (ppoll(watched, ARRAY_COUNT(watched), deadline == NEVER ? NULL : &timeout, NULL) < 0 &&
        errno != EINTR)
        return error_system(errno, "cannot wait");
    return NULL;
}

static struct error *wait_for_end(struct progress *progress)
{
    struct stat_run *run = progress->run;
    while (!progress->is_over) {
        TRY(wait_for_news(progress));
        for (int number; (number = signals_next(progress->plan->signals));)
            run->stop_signal = signal_asks_to_stop(number) ? number : run->stop_signal;
        if (run->stop_signal || (run->workload.pid && workload_reap(&run->workload, false)))
            break;
        TRY(obey_control(progress));
        TRY(keep_schedule(progress));
    }
    return NULL;
}

static struct error *prepare(const struct stat_plan *plan, struct stat_run *run)
{
    if (plan->command)
        TRY(workload_prepare(
            &run->workload, plan->command,
            (struct workload_options){plan->signals, plan->command_output_to_stderr}));
    struct error *error =
        target_resolve(plan->kernel, plan->target, run->workload.pid, &run->target);
    /* Scripts look for perf's words when a CPU is offline. */
    if (error && text_starts_with(error->message, "-C: CPU"))
        return error_prefix(error, "No supported events found");
    TRY(error);
    struct counter_options options = plan->counters;
    options.starts_at_exec = run->target.kind == TARGET_WORKLOAD && !plan->schedule.delay_ms;
    TRY(counters_open(&run->counters, plan->kernel, &run->target, plan->selection, options));
    return plan->observer.start(plan->observer.context, &run->counters.counts);
}

static struct error *start(struct progress *progress)
{
    struct stat_run *run = progress->run;
    int delay_ms = progress->plan->schedule.delay_ms;
    start_clock(progress);
    if (delay_ms)
        log_warning("Events disabled");
    else if (run->target.kind != TARGET_WORKLOAD)
        TRY(open_events_enable(&run->counters.set, true));
    if (delay_ms > 0) {
        progress->enable_at = after(progress->started_at, (unsigned)delay_ms);
        progress->interval_at = progress->stop_at = NEVER;
    }
    if (run->workload.pid)
        return workload_start(&run->workload);
    if (run->target.kind == TARGET_THREADS)
        progress->liveness_at = progress->started_at + LIVENESS_PERIOD;
    return NULL;
}

struct error *stat_run(const struct stat_plan *plan, struct stat_run *run)
{
    struct progress progress = {plan, run, .enable_at = NEVER, .liveness_at = NEVER};
    TRY(prepare(plan, run));
    TRY(start(&progress));
    TRY(wait_for_end(&progress));
    TRY(open_events_enable(&run->counters.set, false));
    uint64_t ended_at = clock_monotonic_ns();

    run->ended_the_command = run->workload.pid && !run->workload.has_ended;
    workload_terminate(&run->workload);
    TRY(read_counters(&progress, ended_at));
    bool has_all_intervals =
        progress.intervals && progress.intervals == plan->schedule.interval_count;
    return plan->schedule.interval_ms && !has_all_intervals ? report_interval(&progress) : NULL;
}

void stat_run_release(struct stat_run *run)
{
    counters_release(&run->counters);
    target_release(&run->target);
    workload_release(&run->workload);
}
