/* What a report is to show. All zeros but REPORT_OPTIONS_DEFAULT's fields gives perf's defaults. */
#pragma once

#include "view/call_tree.h"

enum call_graph_style {
    CALL_GRAPH_ABSOLUTE, /* "graph" */
    CALL_GRAPH_FRACTAL,
    CALL_GRAPH_FLAT,
    CALL_GRAPH_FOLDED,
    CALL_GRAPH_NONE,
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
    bool children, inlines;
    bool shows_samples, shows_period, shows_cpu_modes;
    bool hierarchy;
    double percent_limit;
    bool relative_percentages; /* of what the filters leave */

    enum preference group, branch_stack;
    bool branch_history, memory_mode;
    bool merges_core_types, skips_empty_events;
    unsigned group_sort_index;

    bool hides_unresolved, excludes_other;
    const char *symbol_filter;          /* a part of the name */
    const char *parent, *ignore_callees; /* regular expressions */

    bool full_source_path, nanoseconds, raw_trace, verbose;
    uint64_t time_quantum;

    /* For views that rearrange or zoom a report later: more enum profile_field to count by. */
    unsigned extra_fields;
    /* Optional: entries that this rejects count as filtered out. */
    bool (*keeps)(void *context, const struct profile_entry *entry);
    void *keeps_context;
};

#define REPORT_OPTIONS_DEFAULT \
    { \
        .call_graph = {.threshold = 0.5}, .children = true, .inlines = true, \
        .merges_core_types = true, .skips_empty_events = true, .time_quantum = 100000000, \
    }
