/*
 * Decodes a whole input, a window of chunks at a time, and hands out the segments of all its
 * streams in order of time. A stream is what one processor, or one followed thread, did. The order
 * depends on the trace alone, never on the windows or the number of workers.
 */
#pragma once

#include "hwtrace/chunks.h"

struct decoding_options {
    const struct trace_input *input;
    const struct trace_world *world;
    enum timestamp_use timestamp_use;
    unsigned jobs;
    size_t slice_size;
};

struct decoded_chunk {
    struct path path;
    /* For stitching to fill in: the branches before the path, newest first, and whose they are. */
    VECTOR(struct branch_entry) earlier_branches;
    int32_t earlier_tid;
};

struct placed_segment {
    struct segment *segment; /* its time is settled */
    struct decoded_chunk *chunk;
    uint32_t stream; /* dense, from 0 */
    struct moment when;
};

struct decoding *decoding_new(const struct decoding_options *options);
void decoding_free(struct decoding *decoding);
DEFINE_CLEANUP(decoding)

const struct block_table *decoding_blocks(const struct decoding *decoding);
const struct trace_id_set *decoding_unknown_ids(const struct decoding *decoding);

/* How many chunks have been decoded, and of how many. */
void decoding_progress(const struct decoding *decoding, uint64_t *done, uint64_t *total);

/* Decodes the next window, and ends the life of the segments handed out. False at the end. */
bool decoding_advance(struct decoding *decoding);

/* False once the window has no more to give. */
bool decoding_next(struct decoding *decoding, struct placed_segment *placed);
