/*
 * The events that a user chose with -e, in perf's syntax (docs/events.md). A glob, a name that
 * several PMUs share, or a hardware event on mixed core types gives several events.
 *
 * Parsing fills only what identifies an event and what its modifiers say: type, config*, bp_type,
 * exclude_*, precise_ip, pinned and exclusive. Sampling is the command's business, and an event's
 * own terms, which override the command's options, are handed over in `struct event_terms`.
 */
#pragma once

#include "event/pmu.h"
#include "linux/tracefs.h"

enum { MOST_PRECISE = 3 }; /* the highest precise_ip */

struct optional_number {
    bool is_set;
    uint64_t value;
};

/* Absent texts are NULL. A term and its "no-" form set one number to 1 or 0. */
struct event_terms {
    struct optional_number period, frequency;
    struct optional_number time, inherit, overwrite;
    struct optional_number stack_size, max_stack, max_events;
    struct optional_number aux_output, aux_sample_size;
    const char *call_graph;  /* "fp", "dwarf", "lbr" or "no" */
    const char *branch_type; /* filter names, or "no" */
    const char *aux_action;
    const char *sink; /* CoreSight's @NAME, without the @ */
    bool is_per_core; /* stat sums the threads of a core */
};

/* Quantities that perch measures itself; they have no counter to open. */
enum tool_event {
    TOOL_EVENT_NONE,
    TOOL_EVENT_DURATION_TIME,
    TOOL_EVENT_USER_TIME,
    TOOL_EVENT_SYSTEM_TIME,
};

struct selected_event {
    struct event_attr attr;
    const char *name;      /* as perf shows and records it */
    const char *base_name; /* without PMU, terms and modifiers; shared by one name's expansions */
    size_t origin;         /* the index of the first event that the same name expanded to */
    const struct pmu *pmu; /* NULL for generic events, unless core types are mixed */
    cpu_list cpus;         /* where it can be opened; empty for anywhere */
    enum tool_event tool;

    /* A group's members follow their leader. */
    size_t leader;          /* an index: its own unless it is a later member of a group */
    size_t group_size;      /* of a leader, itself included; 0 outside a group */
    const char *group_name; /* of a leader; NULL if it has none */

    bool has_privilege_modifier; /* u, k or h: do not fall back to user space */
    bool has_guest_modifier;     /* G or H */
    bool wants_most_precise;     /* P: try precise_ip 3, then lower it until the kernel agrees */
    bool wants_sample_read;      /* S: the leader samples and reads the group */
    bool is_weak_group;          /* W: open the members apart if the group is refused */
    bool keeps_its_group;        /* X: do not split its group by PMU */

    struct event_terms terms;
    uint64_t given_config_bits[CONFIG_WORDS]; /* those of config to config4 that terms set, even to
                                                 zero */
    struct tracefs_event tracepoint;          /* NULLs unless it is one */
    const char *filter; /* from --filter: fields, or a trace's address ranges */

    const char *unit; /* "" if it has none */
    double scale;     /* a count times this is in `unit` */
    bool is_per_package, is_snapshot;
};

/* A zeroed selection is empty and describes this machine. */
struct event_selection {
    struct event_catalog catalog;
    VECTOR(struct selected_event) events;
    size_t latest; /* the index of the first event that the last event_selection_add gave */
};

/* Appends the events of one -e. On failure the selection is unchanged. */
struct error *event_selection_add(struct event_selection *selection, const char *text);

/* --filter: applies to the events of the latest -e. Repeated tracepoint filters must all hold. */
struct error *event_selection_filter(struct event_selection *selection, const char *filter);

/* --exclude-perf: filters this process out of the tracepoints of the latest -e. */
struct error *event_selection_exclude_self(struct event_selection *selection);

/* Keeps the PMU's share of events that expanded to several, and drops the other PMUs' shares. */
void event_selection_prefer_pmu(struct event_selection *selection, const struct pmu *pmu);

/* Makes it `copies` copies of itself, one after the other. */
void event_selection_repeat(struct event_selection *selection, size_t copies);

/* Adds a modifier letter to the event's name, as when falling back to "u". */
void event_selection_mark_name(struct event_selection *selection, struct selected_event *event,
                               char modifier);

void event_selection_release(struct event_selection *selection);
