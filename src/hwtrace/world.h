/* What a decoder must ask of the traced machine: which thread ran, and what code it saw. */
#pragma once

#include "base/cursor.h"
#include "sample/location.h"
#include "task/timeline.h"

/* Who runs, where and how. It has no padding, so that it can be a key. */
struct trace_context {
    struct task task;
    uint32_t cpu;
    uint8_t cpu_mode;
    bool is_64_bit;
    bool traces_waits; /* the trace unit reports WFI and WFE as it does branches */
    uint8_t unused;
};

struct code_place {
    void *owner;             /* the binary or memory dump that is mapped there; NULL if none is */
    uint64_t offset;         /* within the owner */
    struct span bytes;       /* from there on; empty if they are not to be had */
    bool may_be_unrelocated; /* a kernel module, whose file does not say where its calls go */
};

/* Any thread may call these. What they return lasts as long as the decoding. */
struct trace_world {
    void *context;

    /* With a `thread.tid` of -1: whoever ran on `cpu`, or else `otherwise`. */
    struct task_span (*find_task)(void *context, struct thread_id thread,
                                  struct thread_id otherwise, uint32_t cpu, struct moment when);
    struct code_place (*find_code)(void *context, const struct trace_context *viewer,
                                   uint64_t address);

    /* Optional: the start of an AArch64 kernel's vector table, or 0 if it is not known. */
    uint64_t (*find_vectors)(void *context);
};
