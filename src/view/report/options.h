/* What a report is to show. REPORT_OPTIONS_DEFAULT gives perf's defaults. */
#pragma once

#include "view/call_tree.h"

enum call_graph_style {
    CALL_GRAPH_ABSOLUTE, /* "graph" */
    CALL_GRAPH_FRACTAL,
    CALL_GRAPH_FLAT,
    CALL_GRAPH_FOLDED,
    CALL_GRAPH_HIDDEN,
};

enum call_order { CALL_ORDER_DEFAULT, CALL_ORDER_CALLER, CALL_ORDER_CALLEE };
enum call_value { CALL_VALUE_PERCENT, CALL_VALUE_PERIOD, CALL_VALUE_COUNT };

struct call_graph_options {
    enum call_graph_style style;
    double threshold;     /* in percent */
    unsigned print_limit; /* 0: none */
    enum call_order order;
    enum call_key key;
    enum call_value value;
    bool with_branches;
};

/* For what the recording decides unless the user does. */
enum preference { PREFER_DEFAULT, PREFER_YES, PREFER_NO };

struct report_options {
    const char *sort, *fields; /* as users type them, or NULL */
    struct call_graph_options call_graph;
    bool no_children, no_inline;
    bool shows_samples, shows_period, shows_cpu_modes;
    bool hierarchy;
    double percent_limit;
    bool relative_percentages; /* of what the filters leave */

    enum preference group, branch_stack;
    bool branch_history, total_cycles, memory_mode;
    bool keeps_core_types_apart, shows_empty_events;
    unsigned group_sort_index;

    bool hides_unresolved, excludes_other;
    bool merges_unnamed;                 /* addresses without a symbol share a row */
    const char *symbol_filter;           /* a part of the name */
    const char *parent, *ignore_callees; /* regular expressions */

    bool full_source_path, nanoseconds, raw_trace, verbose;
    uint64_t time_quantum;

    /* For views that rearrange or zoom a report later: more enum profile_field to count by. */
    unsigned extra_fields;
    /* Optional: entries that this rejects count as filtered out. */
    bool (*keeps)(void *context, const struct profile_entry *entry);
    /* Optional: the rows of sites that this rejects are hidden, but what they call still counts. */
    bool (*keeps_site)(void *context, const struct site *site);
    void *keeps_context;
};

#define REPORT_OPTIONS_DEFAULT \
    { \
        .call_graph = {.threshold = 0.5}, .time_quantum = 100000000, \
    }
