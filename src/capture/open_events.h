/*
 * A selection of events, opened on a target. The caller completes each attr first, including
 * `disabled`, `enable_on_exec` and `inherit`. Where the kernel refuses one, the nearest that it
 * accepts is opened instead, and the selection's attr and name say what that was.
 */
#pragma once

#include "capture/target.h"
#include "event/selection.h"

struct event_descriptor {
    int fd;
    int cpu;       /* -1: wherever the thread runs */
    size_t thread; /* an index into the target's threads */
};

struct open_event {
    struct selected_event *selected;
    /* These two may be changed between open_events_init and open_events_open. */
    const char *cgroup;    /* NULL for none */
    bool covers_every_cpu; /* every online one, also outside -C */

    VECTOR(struct event_descriptor) descriptors; /* by CPU, then thread; none for tool events */
    const struct open_event *leader;             /* as opened: itself if it leads or is alone */
    int refusal; /* with `skips_unsupported`, the errno value that left it unopened; else 0 */
    bool is_limited_to_user; /* the kernel would not let it count kernel code */
};

struct open_options {
    bool per_cpu;           /* threads get a descriptor on each CPU, as inherited sampling needs */
    bool skips_unsupported; /* an event that this machine lacks is no error */
    bool falls_back_to_clock; /* without a PMU, a software clock stands in for cycles */
    bool falls_back_quietly;  /* the ":u" in a name is the only sign of falling back */
    /* Optional: sees each attr before the kernel does. */
    void (*before_attempt)(const struct selected_event *event);
};

struct open_events {
    const struct kernel *kernel;
    const struct target *target;
    struct event_selection *selection;
    VECTOR(struct open_event) events; /* one for each of the selection's */
};

/* All three must outlive `set`, and the selection must not grow meanwhile. */
void open_events_init(struct open_events *set, const struct kernel *kernel,
                      const struct target *target, struct event_selection *selection);

/* Opens them and sets their filters. An error names the setting at fault and its cure. */
struct error *open_events_open(struct open_events *set, struct open_options options);

struct error *open_events_enable(const struct open_events *set, bool enabled);
struct error *open_event_enable(const struct open_events *set, const struct open_event *event,
                                bool enabled);

/* The ID by which records name this descriptor. */
struct error *open_events_id(const struct open_events *set, int fd, uint64_t *id);

/* Closes everything. A zeroed set is fine. */
void open_events_release(struct open_events *set);
