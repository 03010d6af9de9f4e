/*
 * A Perfetto trace of nested slices, with a track for each thread. It is streamed: names and tracks
 * are announced when they are first needed.
 */
#pragma once

#include "base/text_pool.h"
#include "output/export/formats.h"

enum slice_category {
    SLICE_USER = CODE_USER,
    SLICE_KERNEL = CODE_KERNEL,
    SLICE_JIT = CODE_JIT,
    SLICE_INLINED,
    SLICE_EXCEPTION,
    SLICE_OFF_CPU,
    SLICE_CATEGORY_COUNT,
};

struct perfetto {
    struct export_stream *out;
    struct text_pool names;
    uint64_t track_count;
    uint32_t input; /* which recording is being written; it keeps their pids apart */
};

void perfetto_start(struct perfetto *trace, struct export_stream *out);
void perfetto_release(struct perfetto *trace);

/* Never 0. */
uint32_t perfetto_name(struct perfetto *trace, const char *name);

void perfetto_name_process(struct perfetto *trace, int32_t pid, const char *name);
uint64_t perfetto_add_thread(struct perfetto *trace, int32_t pid, int32_t tid, const char *name);

/* A track's times must not go back. An end closes the track's innermost slice. */
void perfetto_begin_slice(struct perfetto *trace, uint64_t track, uint64_t time, uint32_t name,
                          enum slice_category category);
void perfetto_end_slice(struct perfetto *trace, uint64_t track, uint64_t time);

/* A slice lasts while successive samples share its frame. Needs STACK_BY_FUNCTION and a history. */
void perfetto_add_samples(struct perfetto *trace, const struct stack_set *set, uint32_t event);
