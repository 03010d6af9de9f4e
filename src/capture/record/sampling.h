/* Turns the options of `record` and each event's own terms into attrs that sample. */
#pragma once

#include "capture/target.h"
#include "event/selection.h"

enum call_graph_mode {
    CALL_GRAPH_NONE,
    CALL_GRAPH_FRAME_POINTER,
    CALL_GRAPH_DWARF,
    CALL_GRAPH_LBR
};

struct call_graph {
    enum call_graph_mode mode;
    uint32_t stack_size; /* of a DWARF sample's copy; 0 for the default */
    uint16_t max_depth;  /* 0 for the kernel's limit */
    bool is_deferred;    /* the kernel walks the user stack on its way back to user space */
};

/* "fp[,DEPTH][,defer]", "dwarf[,SIZE]", "lbr" or "no". */
struct error *call_graph_parse(const char *text, struct call_graph *call_graph);

/* Zeros give perf's defaults. Texts are as users type them, or NULL. */
struct sampling_options {
    const char *frequency; /* a number or "max" */
    uint64_t period;
    bool strict_frequency;
    struct call_graph call_graph;
    bool kernel_callchains_only, user_callchains_only;
    uint64_t branch_filter;
    const char *user_registers, *interrupt_registers; /* names; "" for all */
    const char *clock;

    /* PERF_SAMPLE_* fields to add and to leave out. */
    bool addresses, physical_addresses, data_page_sizes, code_page_sizes, data_sources;
    bool weights, transactions, raw, cpus, identifiers, periods, running_times;
    bool no_periods, no_times;

    /* Records beside the samples. */
    bool thread_counts, data_mappings, switches, namespaces, cgroups;
    bool no_bpf_events, no_build_ids_in_mappings;

    bool no_samples, no_inherit, no_buffering, overwrite, all_kernel, all_user;
    bool is_switched; /* sampling may start late or pause, so tasks need tracking of their own */
};

/*
 * Adds the default event if there is none, and a dummy event where the records about tasks need
 * one. All events start disabled, or with the workload's exec. Sets `tracker` to the index of the
 * event that has those records.
 */
struct error *sampling_configure(const struct sampling_options *options,
                                 const struct kernel *kernel, const struct target *target,
                                 struct event_selection *selection, size_t *tracker);
