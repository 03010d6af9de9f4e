/*
 * The tracepoints of a recording: each one's fields, and the text that its format makes of a
 * sample's raw data. A format is C source: it is parsed once, into pieces that any thread can
 * print. libtraceevent is not used, because it crashes on damaged formats and is unsafe on threads.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/error.h"

struct tracepoints;
struct tracepoint;

/* Names kernel addresses, for %ps and %pS. `find` returns NULL if it has no name. */
struct kernel_namer {
    const char *(*find)(void *context, uint64_t address, uint64_t *offset);
    void *context;
};

/* Reads FEATURE_TRACING_DATA. */
struct error *tracepoints_open(struct span tracing_data, struct tracepoints **tracepoints);
void tracepoints_free(struct tracepoints *tracepoints);
DEFINE_CLEANUP(tracepoints)

/* Any thread may call the rest. `id` is the attr's config. NULL if there is no such format. */
const struct tracepoint *tracepoints_find(const struct tracepoints *tracepoints, uint64_t id);

/* Appends printable text, which may hold tabs and newlines. `namer` may be NULL. */
void tracepoint_print(const struct tracepoint *tracepoint, struct span raw,
                      const struct kernel_namer *namer, struct buffer *out);

/* The event's own fields, without those that all events share. Names are printable. */
size_t tracepoint_field_count(const struct tracepoint *tracepoint);
const char *tracepoint_field_name(const struct tracepoint *tracepoint, size_t index);
void tracepoint_print_field(const struct tracepoint *tracepoint, size_t index, struct span raw,
                            struct buffer *out);
