/*
 * CoreSight frames, in which a sink interleaves its sources. Of a frame's 16 bytes, each even one
 * is either data or a change of trace ID, and the last holds the low bits that this displaces.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

enum { FRAME_SIZE = 16 };

struct trace_id_set {
    uint64_t bits[2];
};

static inline bool trace_id_set_contains(const struct trace_id_set *set, unsigned id)
{
    return set->bits[id / 64] >> id % 64 & 1;
}

static inline void trace_id_set_add(struct trace_id_set *set, unsigned id)
{
    set->bits[id / 64] |= UINT64_C(1) << id % 64;
}

/* Adds every ID that the frames change to. Returns the last of them, or -1. */
int frames_survey(struct span frames, struct trace_id_set *ids);

/* Appends the bytes of source `wanted`. Takes the ID in force before, and returns the one after. */
unsigned frames_extract(struct span frames, unsigned id, unsigned wanted, struct buffer *bytes);

/* The offset of the first frame that is all synchronization words, or the size if there is none. */
size_t frames_find_barrier(struct span frames);

/* Appends the frames in a trace port's output, which has synchronization words among them. */
void frames_from_port(struct span capture, struct buffer *frames);
