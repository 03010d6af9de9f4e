/*
 * Hardware trace as it was captured, whatever file it came from: the trace units that made it, and
 * the fragments that it was stored in. Decoding starts afresh in each fragment.
 */
#pragma once

#include "base/arena.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/vector.h"
#include "task/timeline.h"

enum trace_protocol { PROTOCOL_ETM3, PROTOCOL_PTM, PROTOCOL_ETM4, PROTOCOL_ETE };

#define ANY_SINK UINT32_MAX

enum {
    TRACE_ID_LIMIT = 0x70, /* sources have IDs from 1 to just below this */
};

struct trace_unit {
    enum trace_protocol protocol;
    uint32_t cpu;
    uint32_t sink;    /* trace IDs are unique only within a sink */
    uint8_t trace_id; /* 0 if it has none */
    bool is_m_profile;
    bool has_virtual_time;           /* its timestamps count what perf's clock counts */
    uint32_t config;                 /* TRCCONFIGR or ETMCR */
    uint32_t idr0, idr1, idr2, idr8; /* ETMv4 and ETE */
    uint32_t ccer, idr;              /* ETMv3 and PTM */
};

/* Registers say best which of two related protocols a unit speaks. */
void trace_unit_refine_protocol(struct trace_unit *unit);
bool trace_unit_is_before_etm4(const struct trace_unit *unit);
bool trace_unit_has_timestamps(const struct trace_unit *unit);

/* Fails if the unit was set to trace data or conditional instructions. */
struct error *trace_unit_check(const struct trace_unit *unit);

struct trace_fragment {
    struct span bytes;
    const struct trace_unit *raw_unit; /* its only source; NULL if it is in CoreSight frames */
    uint32_t sink;
    uint64_t position;       /* of the record that holds it; fragments are sorted by this */
    struct moment end;       /* when it was handed over; the time is 0 if unknown */
    struct thread_id thread; /* whose trace it is, unless the trace says otherwise */
    bool is_per_thread;      /* it follows `thread` from processor to processor */
    bool is_truncated;       /* trace was dropped next to it because the buffer was full */
};

/* Turns timestamps into nanoseconds. All zero, it leaves them as they are. */
struct trace_clock {
    uint64_t shift, multiplier, zero;
    uint64_t cycles, mask; /* for a counter narrower than 64 bits; else the mask is 0 */
};

uint64_t trace_clock_convert(const struct trace_clock *clock, uint64_t timestamp);

struct trace_input {
    VECTOR(struct trace_unit) units; /* complete before the first fragment is added */
    VECTOR(struct trace_fragment) fragments;
    struct trace_clock clock;
    unsigned context_id_shift; /* a 32-bit kernel keeps the thread ID above the ASID */
    uint64_t absent_bytes;     /* announced, but not in the file */
};

/* Adds the fragment in pieces, cut at the barrier frames that mark lost trace. */
void trace_input_add_with_barriers(struct trace_input *input, struct trace_fragment fragment);

/* NULL if no unit has this ID in the fragment's sink. */
const struct trace_unit *trace_input_find_unit(const struct trace_input *input,
                                               const struct trace_fragment *fragment,
                                               unsigned trace_id);

void trace_input_release(struct trace_input *input);
