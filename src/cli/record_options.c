#include "cli/record_options.h"

#include "base/number.h"
#include "base/quantity.h"
#include "cli/common_options.h"
#include "cli/event_options.h"
#include "cli/sampling_options.h"
#include "cli/target_options.h"

enum { MOST_COMPRESSION_LEVEL = 22 };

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

    OPT_CALLBACK('m', "mmap-pages", recorder.ring_sizes, "N[,N]", option_set_ring_sizes,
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
    OPT_INCLUDE(verbosity_options),

    OPT_IGNORED(0, "aio", "N", "accepted; perch's writes do not wait for the disk",
                .default_value = "", .value_is_attached = true),
    OPT_IGNORED(0, "timestamp-boundary", NULL,
                "accepted; the first and last time are always noted"),
    OPT_IGNORED(0, "proc-map-timeout", "MS", "accepted; perch reads all of a process's mappings"),
    OPT_IGNORED(0, "num-thread-synthesize", "N", "accepted; perch reads procfs on one thread"),
    {0},
};

void record_values_release(struct record_values *values)
{
    target_options_release(&values->recorder.target);
    vector_release(&values->recorder.delay.milliseconds);
    event_selection_release(&values->selection);
}
