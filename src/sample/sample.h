/*
 * One sample, as perfdata/ parses it or hwtrace/ makes it, and as pipeline/ then resolves it.
 * Arrays are aligned and in host byte order. They, and the sample, last only for the sink's call;
 * events, comms, objects, mappings and locations last as long as the session.
 */
#pragma once

#include "base/cursor.h"
#include "sample/branch.h"
#include "sample/event.h"
#include "sample/location.h"
#include "sample/task.h"

#define NO_TIME UINT64_MAX
#define NO_CPU UINT32_MAX

struct words {
    const uint64_t *items;
    size_t count;
};

struct registers {
    uint64_t abi;           /* REGISTERS_ABI_*; 0 if none were saved */
    uint64_t mask;          /* by the kernel's perf register numbers */
    const uint64_t *values; /* one for each bit of the mask, lowest first */
};

struct counter_value {
    uint64_t value, id, lost;
};

/* perf's files and text have 0 for an absent time. */
static inline uint64_t time_or_zero(uint64_t time)
{
    return time == NO_TIME ? 0 : time;
}

/* Where and when a sample or another record was made. Absent: -1, NO_TIME, NO_CPU and 0. */
struct origin {
    int32_t pid, tid;
    uint64_t time, id, stream_id;
    uint32_t cpu;
};

/* The fields that few events ask for. Those that the event's sample_type lacks are zero. */
struct sample_details {
    uint64_t time_enabled, time_running;
    const struct counter_value *counters;
    size_t counter_count;
    struct span raw;        /* in the recording's byte order */
    struct span user_stack; /* likewise; only the part that the kernel filled */
    struct span aux;
    struct registers user_registers, interrupt_registers;
    uint64_t branch_hardware_index;
    const uint64_t *branch_counters; /* one for each branch, or NULL */
    uint64_t weight;
    uint16_t instruction_latency, weight3;
    uint64_t data_source, transaction, physical_address, cgroup;
    uint64_t data_page_size, code_page_size;
};

struct frame {
    uint64_t address;
    location_id location;
};

struct resolved_branch {
    location_id from, to;
};

/* Why a user stack ends where it does. */
enum stack_end {
    STACK_END_UNCHECKED, /* as the kernel or the trace gave it */
    STACK_END_COMPLETE,
    STACK_END_COPY_TOO_SMALL,
    STACK_END_NOT_COPIED, /* the rest is in memory that a larger copy would not hold either */
    STACK_END_NO_UNWIND_DATA,
    STACK_END_NO_BINARY,
    STACK_END_NO_FRAME_POINTER,
    STACK_END_TOO_DEEP,
    STACK_END_STILL_DEFERRED, /* the user's part was to follow, and has not */
    STACK_END_COUNT,
};

struct sample {
    const struct event *event;
    struct origin origin;
    uint64_t ip, addr, period;
    uint64_t count; /* how many samples this stands for, `period` being their sum; usually 1 */
    uint16_t misc;
    uint8_t cpu_mode;
    struct span record;                  /* the whole record it came from; empty if synthesized */
    uint64_t position;                   /* of that record, as in struct record */
    struct words callchain;              /* as recorded, with context markers */
    const struct branch_entry *branches; /* newest first */
    size_t branch_count;
    const struct sample_details *details; /* never NULL */

    /* From hardware trace. A branch goes from `ip` to `addr`. */
    enum branch_kind branch_kind;
    uint8_t isa;             /* an enum instruction_set; unknown in other samples */
    uint32_t call_depth;     /* of the function that `ip` is in */
    struct span instruction; /* the bytes at `ip` */

    /* Filled by the pipeline; the optional ones only if the sink needs them. */
    const struct task *task;
    location_id location, addr_location;
    const struct frame *frames; /* leaf first, without inlined frames */
    size_t frame_count;
    enum stack_end stack_end;
    const struct resolved_branch *resolved_branches; /* one for each of `branches` */
    bool is_filtered_out;
};

/* Whether it ends with a cookie in place of its user part. */
static inline bool chain_is_deferred(const struct words *chain)
{
    return chain->count >= 2 && chain->items[chain->count - 2] == CONTEXT_USER_DEFERRED;
}
