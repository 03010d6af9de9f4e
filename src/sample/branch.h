/* Taken branches: as entries of a branch stack, and as the flags of a traced sample. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* As a little-endian kernel stores it, whatever the recording's and the host's byte order. */
struct branch_entry {
    uint64_t from, to;
    uint64_t flags; /* read it with branch_entry_info */
};

struct branch_info {
    bool mispredicted, predicted, in_transaction, aborted, not_taken;
    uint16_t cycles;
    uint8_t type; /* PERF_BR_*, or BRANCH_TYPE_IS_EXTENDED */
    uint8_t speculation, extended_type;
};

enum { BRANCH_ENTRY_CYCLES_SHIFT = 4, BRANCH_ENTRY_TYPE_SHIFT = 20, BRANCH_TYPE_IS_EXTENDED = 15 };

static inline struct branch_info branch_entry_info(const struct branch_entry *entry)
{
    uint64_t flags = entry->flags;
    return (struct branch_info){
        .mispredicted = flags & 1,
        .predicted = flags & 2,
        .in_transaction = flags & 4,
        .aborted = flags & 8,
        .cycles = (uint16_t)(flags >> BRANCH_ENTRY_CYCLES_SHIFT),
        .type = flags >> BRANCH_ENTRY_TYPE_SHIFT & 15,
        .speculation = flags >> 24 & 3,
        .extended_type = flags >> 26 & 15,
        .not_taken = flags >> 33 & 1,
    };
}

/* What a traced branch was. The comments give the names in `script -F flags`. */
enum branch_kind {
    BRANCH_NONE,
    BRANCH_JUMP,              /* jmp */
    BRANCH_CONDITIONAL_JUMP,  /* jcc */
    BRANCH_INDIRECT_JUMP,     /* jmp */
    BRANCH_CALL,              /* call */
    BRANCH_INDIRECT_CALL,     /* call */
    BRANCH_RETURN,            /* return */
    BRANCH_SYSCALL,           /* syscall */
    BRANCH_SYSCALL_RETURN,    /* sysret */
    BRANCH_EXCEPTION,         /* int */
    BRANCH_INTERRUPT,         /* hw int */
    BRANCH_EXCEPTION_RETURN,  /* iret */
    BRANCH_TRACE_START,       /* tr strt */
    BRANCH_TRACE_END,         /* tr end */
    BRANCH_TRANSACTION_ABORT, /* tx abrt */
    BRANCH_KIND_COUNT,
};
