#include "cli/sampling_options.h"

#include <stdio.h>

#include "base/log.h"
#include "capture/record/ring_set.h"
#include "output/attr_text.h"
#include "sample/branch_filter.h"

/* Tools pass -g after --call-graph dwarf, and mean DWARF. */
static struct error *enable_call_graph(void *target, const char *argument)
{
    struct call_graph *call_graph = target;
    if (call_graph->mode == CALL_GRAPH_NONE)
        call_graph->mode = CALL_GRAPH_FRAME_POINTER;
    return NULL;
}

static struct error *set_call_graph(void *target, const char *argument)
{
    return call_graph_parse(argument, target);
}

static struct error *set_branch_filter(void *target, const char *argument)
{
    if (*(uint64_t *)target)
        return error_new("give -b or -j only once, with all the filters in one list");
    return branch_filter_parse(argument ?: "any", target);
}

#define OPTIONS_OF struct sampling_options
const struct option_spec sampling_rate_options[] = {
    OPT_TEXT('F', "freq", frequency, "HZ|max", "samples a second (4000)"),
    OPT_U64('c', "count", period, "N", "a sample every N events"),
    OPT_FLAG(0, "strict-freq", strict_frequency, "fail rather than sample less often than -F"),
    OPT_CALLBACK('g', NULL, call_graph, NULL, enable_call_graph,
                 "record stacks, by frame pointers"),
    OPT_CALLBACK(0, "call-graph", call_graph, "MODE", set_call_graph,
                 "record stacks: fp[,DEPTH][,defer], dwarf[,SIZE] or lbr"),
    OPT_FLAG(0, "kernel-callchains", kernel_callchains_only, "only the kernel's part of stacks"),
    OPT_FLAG(0, "user-callchains", user_callchains_only, "only the user part of stacks"),
    OPT_CALLBACK('b', "branch-any", branch_filter, NULL, set_branch_filter,
                 "record the latest taken branches"),
    OPT_CALLBACK('j', "branch-filter", branch_filter, "LIST", set_branch_filter,
                 "record branches of these kinds, such as ind_jmp,u"),
    OPT_FLAG(0, "all-user", all_user, "sample only in user space"),
    OPT_FLAG(0, "all-kernel", all_kernel, "sample only in the kernel"),
    OPT_FLAG('i', "no-inherit", no_inherit, "leave out new threads and child processes"),
    {0},
};

const struct option_spec sampling_option_table[] = {
    OPT_INCLUDE(sampling_rate_options),
    OPT_FLAG('n', "no-samples", no_samples, "record tasks and mappings only"),
    OPT_TEXT('k', "clockid", clock, "CLOCK",
             "take times from monotonic, monotonic_raw, realtime, boottime or tai"),

    OPT_FLAG('d', "data", addresses, "record data addresses"),
    OPT_FLAG(0, "phys-data", physical_addresses, "record physical data addresses"),
    OPT_FLAG(0, "data-page-size", data_page_sizes, "record the page size of data addresses"),
    OPT_FLAG(0, "code-page-size", code_page_sizes, "record the page size of code addresses"),
    OPT_FLAG(0, "sample-mem-info", data_sources, "record where accessed data came from"),
    OPT_FLAG('W', "weight", weights, "record weights, such as latencies"),
    OPT_FLAG(0, "transaction", transactions, "record transaction flags"),
    OPT_FLAG('R', "raw-samples", raw, "record each event's raw data"),
    OPT_FLAG(0, "sample-cpu", cpus, "record the CPU"),
    OPT_FLAG(0, "sample-identifier", identifiers, "record the event's ID"),
    OPT_FLAG('P', "period", periods, "record the period, even with -c"),
    OPT_FLAG(0, "no-period", no_periods, "leave the period out"),
    OPT_IGNORED('T', "timestamp", NULL, "accepted; times are recorded by default"),
    OPT_FLAG(0, "no-timestamp", no_times, "leave times out"),
    OPT_FLAG(0, "running-time", running_times, "record how long :S events were counting"),
    OPT_TEXT(0, "user-regs", user_registers, "LIST", "record user registers; ? lists them",
             .default_value = "", .value_is_attached = true),
    OPT_TEXT('I', "intr-regs", interrupt_registers, "LIST", "record the interrupted registers",
             .default_value = "", .value_is_attached = true),

    OPT_FLAG('s', "stat", thread_counts, "record each thread's counts when it exits"),
    OPT_FLAG(0, "switch-events", switches, "record context switches"),
    OPT_FLAG(0, "namespaces", namespaces, "record the namespaces of threads"),
    OPT_FLAG(0, "all-cgroups", cgroups, "record the cgroup of each sample"),
    OPT_FLAG(0, "data-mmap", data_mappings, "record mappings of data too"),
    OPT_FLAG(0, "no-bpf-event", no_bpf_events, "do not record BPF programs"),
    OPT_FLAG(0, "no-buildid-mmap", no_build_ids_in_mappings, "give mappings inodes, not build IDs"),
    OPT_FLAG(0, "no-buffering", no_buffering, "write each sample at once"),
    OPT_FLAG(0, "overwrite", overwrite, "keep only the newest buffer of samples for each file"),
    {0},
};

void sampling_show_attempt(const struct selected_event *event)
{
    if (log_level() < LOG_VERY_VERBOSE)
        return;
    CLEANUP(buffer_release) struct buffer text = {0};
    attr_text(&text, &event->attr, NULL, ATTR_LAYOUT_BLOCK);
    fputs(buffer_string(&text), stderr);
}

struct error *option_set_ring_sizes(void *target, const char *argument)
{
    return ring_sizes_parse(argument, target);
}
