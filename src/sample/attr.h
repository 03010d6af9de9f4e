/*
 * The kernel's perf_event_attr, in host byte order and at the newest size that perch knows. The
 * system's header may be older than the recording, so newer fields and constants are spelt here.
 */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

struct event_attr {
    uint32_t type, size;
    uint64_t config;
    uint64_t sample_period; /* a frequency if `freq` is set */
    uint64_t sample_type, read_format;
    uint64_t disabled : 1, inherit : 1, pinned : 1, exclusive : 1;
    uint64_t exclude_user : 1, exclude_kernel : 1, exclude_hv : 1, exclude_idle : 1;
    uint64_t mmap : 1, comm : 1, freq : 1, inherit_stat : 1, enable_on_exec : 1, task : 1;
    uint64_t watermark : 1, precise_ip : 2, mmap_data : 1, sample_id_all : 1;
    uint64_t exclude_host : 1, exclude_guest : 1;
    uint64_t exclude_callchain_kernel : 1, exclude_callchain_user : 1;
    uint64_t mmap2 : 1, comm_exec : 1, use_clockid : 1, context_switch : 1, write_backward : 1;
    uint64_t namespaces : 1, ksymbol : 1, bpf_event : 1, aux_output : 1, cgroup : 1;
    uint64_t text_poke : 1, build_id : 1, inherit_thread : 1, remove_on_exec : 1, sigtrap : 1;
    uint64_t defer_callchain : 1, defer_output : 1, reserved_flags : 24;
    uint32_t wakeup_events; /* bytes if `watermark` is set */
    uint32_t bp_type;
    uint64_t config1, config2; /* a breakpoint's address and length */
    uint64_t branch_sample_type;
    uint64_t sample_regs_user;
    uint32_t sample_stack_user;
    int32_t clockid;
    uint64_t sample_regs_intr;
    uint32_t aux_watermark;
    uint16_t sample_max_stack, reserved_2;
    uint32_t aux_sample_size, aux_action;
    uint64_t sig_data;
    uint64_t config3, config4;
    uint16_t simd_enabled, simd_predicate_words, simd_vector_words, reserved_3;
    uint32_t simd_predicates_intr, simd_predicates_user;
    uint64_t simd_vectors_intr, simd_vectors_user;
};
_Static_assert(sizeof(struct event_attr) == 176, "the kernel's layout");

enum {
    READ_FORMAT_LOST = 1 << 4,
    BRANCH_SAMPLE_PRIV_SAVE = 1 << 18,
    BRANCH_SAMPLE_COUNTERS = 1 << 19,
    REGISTERS_ABI_32 = 1,
    REGISTERS_ABI_64 = 2,
    REGISTERS_ABI_SIMD = 4,
};

#define CONTEXT_USER_DEFERRED ((uint64_t)-640)

/* Each of its samples is one branch, from `ip` to `addr`, as BTS and --itrace=b make them. */
static inline bool attr_samples_every_branch(const struct event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE &&
           (uint32_t)attr->config == PERF_COUNT_HW_BRANCH_INSTRUCTIONS &&
           (attr->sample_type & PERF_SAMPLE_ADDR) && !attr->freq && attr->sample_period <= 1;
}

/* Its samples have the latest branches, and not a call stack in their place. */
static inline bool attr_has_recent_branches(const struct event_attr *attr)
{
    return attr->sample_type & PERF_SAMPLE_BRANCH_STACK &&
           !(attr->branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK);
}
