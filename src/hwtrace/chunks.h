/*
 * Cuts trace into chunks that decode independently. A fragment is cut into slices of a fixed size,
 * whatever the number of workers, and a chunk is one source's trace from the first join in a slice
 * to the first in a later one.
 */
#pragma once

#include "hwtrace/frames.h"
#include "hwtrace/path_builder.h"

struct slice {
    const struct trace_fragment *fragment;
    struct span bytes;
    struct trace_id_set ids; /* the sources that may have bytes in it */
    int first_id, last_id;   /* in force at its start, and the last that it changes to or -1 */
};

struct chunk {
    const struct slice *slice;
    const struct trace_unit *unit;
    bool is_first, is_last; /* among those of its fragment and source */
};

struct chunk_plan {
    VECTOR(struct slice) slices;
    VECTOR(struct chunk) chunks;     /* by fragment, then source, then slice */
    struct trace_id_set unknown_ids; /* sources in the frames that match no trace unit */
};

enum { USUAL_SLICE_SIZE = 32 << 10 };

/* `slice_size` is a multiple of the frame size. */
void chunk_plan_make(struct chunk_plan *plan, const struct trace_input *input, size_t slice_size,
                     unsigned jobs);
void chunk_plan_release(struct chunk_plan *plan);

/* Decodes into a path that has begun. `scratch` is the caller's, for the bytes out of the frames.
 */
void chunk_decode(const struct chunk *chunk, struct path_builder *builder, struct buffer *scratch);
