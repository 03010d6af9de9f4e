#include "cli/record_run.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/number.h"
#include "base/quantity.h"
#include "cli/common_options.h"
#include "cli/event_options.h"
#include "cli/live_unwinding.h"
#include "cli/sampling_options.h"
#include "cli/target_options.h"

enum { MOST_COMPRESSION_LEVEL = 22 };

static struct error *set_ring_sizes(void *target, const char *argument)
{
    return ring_sizes_parse(argument, target);
}

static struct error *set_delay(void *target, const char *argument)
{
    return delay_parse(argument, target);
}

static struct error *set_snapshots(void *target, const char *argument)
{
    return snapshots_parse(argument, target);
}

static struct error *set_switching(void *target, const char *argument)
{
    return switching_parse(argument, target);
}

static struct error *set_size(void *target, const char *argument)
{
    if (number_parse(argument, target) || quantity_parse_bytes(argument, target))
        return NULL;
    return error_new("'%s' is not a size such as 500M", argument);
}

/* cargo-flamegraph writes -z=N. */
static struct error *set_compression(void *target, const char *argument)
{
    uint64_t level;
    if (!number_parse(argument + (*argument == '='), &level) || level > MOST_COMPRESSION_LEVEL)
        return error_new("'%s' is not a level from 1 to %d", argument, MOST_COMPRESSION_LEVEL);
    *(unsigned *)target = (unsigned)level;
    return NULL;
}

static struct error *set_described(void *target, const char *argument)
{
    struct recorder_options *recorder = target;
    CLEANUP(text_list_release) text_list words = {0};
    text_split(&words, argument, ",");
    bool all = text_list_contains(&words, "all"), none = text_list_contains(&words, "no");
    bool tasks = text_list_contains(&words, "task"), mappings = text_list_contains(&words, "mmap");
    bool cgroups = text_list_contains(&words, "cgroup");
    if (words.count != (size_t)all + none + tasks + mappings + cgroups)
        return error_new("'%s' is not a list of no, all, task, mmap and cgroup", argument);
    recorder->omits_existing_tasks = !all && !tasks && !mappings;
    recorder->omits_existing_mappings = !all && !mappings;
    recorder->omits_existing_cgroups = !all && !cgroups;
    return NULL;
}

#define OPTIONS_OF struct record_values
const struct option_spec record_options[] = {
    OPT_GROUP(selection, event_options),
    OPT_GROUP(recorder.target, target_option_table),
    OPT_GROUP(recorder.sampling, sampling_option_table),
    OPT_FLAG(0, "unwind", unwinds, "unwind DWARF stacks at once, and write plain call chains"),

    OPT_TEXT('o', "output", recorder.output.path, "FILE", "the recording, or - (perf.data)"),
    OPT_CALLBACK('z', "compression-level", recorder.output.compression_level, "N", set_compression,
                 "compress with zstd, at a level up to 22 (1)", .default_value = "1",
                 .value_is_attached = true),
    OPT_CALLBACK(0, "max-size", recorder.output.most_bytes, "SIZE", set_size,
                 "stop once this much is written"),
    OPT_CALLBACK(0, "switch-output", recorder.output.switching, "WHEN", set_switching,
                 "start a new file on SIGUSR2 (signal), at a size (100M) or after a time (30s)",
                 .default_value = "signal", .value_is_attached = true),
    OPT_UNSIGNED(0, "switch-max-files", recorder.output.most_files, "N",
                 "keep only the newest N of those files"),
    OPT_FLAG(0, "timestamp-filename", recorder.output.has_stamped_name,
             "append the time to the file's name"),
    OPT_FLAG(0, "kcore", recorder.output.has_kcore, "write a directory, with the kernel's code"),
    OPT_FLAG('N', "no-buildid-cache", recorder.no_build_id_cache,
             "save no binaries in the build-ID cache"),
    OPT_FLAG('B', "no-buildid", recorder.no_build_ids, "record no build IDs, and save no binaries"),
    OPT_FLAG(0, "buildid-all", recorder.all_build_ids,
             "save the binaries of unsampled processes too"),
    OPT_CALLBACK(0, "synth", recorder, "LIST", set_described,
                 "what to record of the initial state: no, all, task, mmap, cgroup"),
    OPT_FLAG(0, "tail-synthesize", recorder.describes_at_end,
             "record that state at the end instead"),

    OPT_CALLBACK('m', "mmap-pages", recorder.ring_sizes, "N[,N]", set_ring_sizes,
                 "each buffer of records, and of trace: pages, or a size such as 8M"),
    OPT_CALLBACK('D', "delay", recorder.delay, "MS", set_delay,
                 "start sampling later (-1: on command), or sample in ranges: 10-20,30-40"),
    OPT_TEXT(0, "control", recorder.control, "fd:N[,ACK]|fifo:PATH[,ACK]",
             "take commands: enable, disable, snapshot, evlist, stop, ping"),
    OPT_CALLBACK('S', "snapshot", recorder.snapshots, "[e][SIZE]", set_snapshots,
                 "keep only the newest trace; save it on SIGUSR2 or, with e, at exit",
                 .default_value = "", .value_is_attached = true),
    OPT_UNSIGNED('r', "realtime", realtime_priority, "N",
                 "empty the buffers at this FIFO priority"),
    OPT_FLAG(0, "dry-run", is_dry_run, "only check the options"),
    {OPTION_GROUP, .group = verbosity_options},

    OPT_IGNORED(0, "aio", "N", "accepted; perch's writes do not wait for the disk",
                .default_value = "", .value_is_attached = true),
    OPT_IGNORED(0, "timestamp-boundary", NULL,
                "accepted; the first and last time are always noted"),
    OPT_IGNORED(0, "proc-map-timeout", "MS", "accepted; perch reads all of a process's mappings"),
    OPT_IGNORED(0, "num-thread-synthesize", "N", "accepted; perch reads procfs on one thread"),
    {0},
};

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

void record_values_release(struct record_values *values)
{
    target_options_release(&values->recorder.target);
    vector_release(&values->recorder.delay.milliseconds);
    event_selection_release(&values->selection);
}
