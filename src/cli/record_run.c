#include "cli/record_run.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/log.h"
#include "cli/live_unwinding.h"
#include "cli/sampling_options.h"

static void announce_switch(const char *path)
{
    if (log_level() > LOG_QUIET)
        fprintf(stderr, "[ perch record: Dump %s ]\n", path);
}

/* In perf's words, because scripts look for them. */
static void announce_result(const struct recorder_result *result)
{
    const double megabyte = 1 << 20;
    if (log_level() == LOG_QUIET)
        return;
    CLEANUP(buffer_release) struct buffer text = {0};
    buffer_format(&text, "[ perch record: Captured and wrote %.3f MB %s (%" PRIu64 " samples)",
                  (double)result->written.bytes / megabyte, result->path, result->samples);
    if (result->written.bytes_after_compression)
        buffer_format(&text, ", compressed (original %.3f MB, ratio is %.3f)",
                      (double)result->written.bytes_before_compression / megabyte,
                      (double)result->written.bytes_before_compression /
                          (double)result->written.bytes_after_compression);
    fprintf(stderr, "%s ]\n", buffer_string(&text));
}

static struct error *record(struct record_values *values, int *stop_signal)
{
    struct kernel kernel = kernel_of_host();
    struct sched_param priority = {(int)values->realtime_priority};
    if (priority.sched_priority && sched_setscheduler(0, SCHED_FIFO, &priority) != 0)
        return error_system(errno, "--realtime needs a priority up to 99, and root or ulimit -r");
    CLEANUP(live_recording_release) struct live_recording run = {0};
    if (values->unwinds) {
        TRY(record_unwinding(&run, &kernel, &values->recorder, &values->selection));
    } else {
        TRY(recorder_open(&kernel, &values->recorder, &values->selection, &run.recorder));
        TRY(recorder_run(run.recorder, &run.result));
    }
    announce_result(&run.result);
    *stop_signal = run.result.stop_signal;
    return NULL;
}

struct error *record_run(struct invocation *invocation, struct record_values *values,
                         int *stop_signal)
{
    struct recorder_options *recorder = &values->recorder;
    if (values->is_dry_run)
        return NULL;
    /* The signals go first, so that a second Ctrl-C works while a workload is slow to end. */
    CLEANUP(workload_release) struct workload workload = {0};
    CLEANUP(signals_release) struct signals signals = {0};
    TRY(signals_catch(&signals));
    if (invocation->operands.count) {
        struct workload_options launch = {&signals, text_equal(recorder->output.path, "-")};
        TRY(workload_prepare(&workload, invocation->operands.items, launch));
        recorder->workload = &workload;
    }
    recorder->signals = &signals;
    recorder->command_line = invocation->whole_command_line.items;
    recorder->build_id_directory = invocation->build_id_directory;
    recorder->before_attempt = sampling_show_attempt;
    recorder->after_switch = announce_switch;
    /* As in perf, -t means these threads and no others. */
    recorder->sampling.no_inherit |= recorder->target.tids && !recorder->target.pids;

    TRY(record(values, stop_signal));
    signals_release(&signals);
    bool ended_by_itself = workload_reap(&workload, false);
    workload_terminate(&workload);
    if (!*stop_signal && ended_by_itself && WIFSIGNALED(workload.wait_status))
        *stop_signal = WTERMSIG(workload.wait_status);
    invocation->exit_status = ended_by_itself ? workload_exit_status(&workload) : 0;
    return NULL;
}
