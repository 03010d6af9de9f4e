/* The header features that describe the machine on which a recording is made. */
#pragma once

#include "event/selection.h"
#include "linux/kernel_interface.h"
#include "perfdata/writer.h"

/* Names, processors, memory, PMUs and the command line, which ends with NULL and may be NULL. */
void host_features_add(struct writer *writer, const struct kernel *kernel,
                       struct event_catalog *catalog, char *const *command_line);

/* The CPU counts and the layout of CPUs and memory nodes; a part of host_features_add. */
void host_features_add_topology(struct writer *writer, const struct kernel *kernel);

/* How the clock with this ID relates to the time of day. */
void host_features_add_clock(struct writer *writer, int32_t clock);

/* The formats of the selection's tracepoints, if it has any. */
struct error *host_features_add_tracepoints(struct writer *writer,
                                            struct event_selection *selection);
