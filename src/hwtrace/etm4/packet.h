/*
 * The packets of ETMv4 and ETE instruction trace. Addresses, timestamps and contexts are sent as
 * differences, so the parser keeps what came before and gives each packet whole values.
 */
#pragma once

#include "hwtrace/input.h"

enum etm4_kind {
    ETM4_INVALID,
    ETM4_INCOMPLETE,
    ETM4_ALIGNMENT,
    ETM4_TRACE_INFO,
    ETM4_TRACE_ON,
    ETM4_ATOMS,
    ETM4_ADDRESS, /* perhaps with a context */
    ETM4_CONTEXT,
    ETM4_SOURCE_ADDRESS,
    ETM4_Q,
    ETM4_EXCEPTION, /* with the address packet that follows it */
    ETM4_EXCEPTION_RETURN,
    ETM4_FUNCTION_RETURN,
    ETM4_TRANSACTION_START,
    ETM4_TRANSACTION_COMMIT,
    ETM4_TRANSACTION_FAILURE,
    ETM4_TIMESTAMP,
    ETM4_TIMESTAMP_MARKER,
    ETM4_CYCLE_COUNT,
    ETM4_COMMIT,
    ETM4_CANCEL, /* also a bare mispredict; its atoms come first */
    ETM4_DISCARD,
    ETM4_OVERFLOW,
    ETM4_EVENT,
    ETM4_INSTRUMENTATION,
    ETM4_IGNORE,
    ETM4_KIND_COUNT,
};

/* The headers that are known outside the parser. */
enum {
    ETM4_HEADER_IGNORE = 0x70,
    ETM4_HEADER_EXACT_ADDRESS = 0x90, /* plus an index into the history */
    ETM4_HEADER_SHORT_ADDRESS = 0x95, /* plus 1 for T32, as are the next two */
    ETM4_HEADER_32_BIT_ADDRESS = 0x9a,
    ETM4_HEADER_64_BIT_ADDRESS = 0x9d,
    ETM4_HEADER_FIRST_ATOMS = 0xc0,
};

enum { ETM4_ALIGNMENT_SIZE = 12, ETM4_HISTORY_SIZE = 3 };

struct etm4_context {
    uint32_t context_id, vmid;
    uint8_t exception_level;
    bool is_64_bit, is_secure;
};

struct etm4_packet {
    enum etm4_kind kind;
    bool has_address, has_context, has_count, has_cycles;
    bool at_branch_target; /* the exception's address is also the target of the last branch */
    bool mispredicts;
    uint32_t atoms;   /* oldest first, 1 for taken, below a leading 1; 0 if there are none */
    uint32_t commits; /* how many speculative elements became certain */
    /* Instructions of a Q, cancelled elements, the speculation depth, or an exception's number. */
    uint32_t count;
    uint32_t cycles;
    uint64_t address; /* a code address */
    uint64_t value;   /* a timestamp, events, or what instrumentation wrote */
    struct etm4_context context;
};

struct etm4_parser {
    const struct trace_unit *unit;
    uint64_t history[ETM4_HISTORY_SIZE]; /* code addresses, newest first */
    uint64_t timestamp;
    uint32_t cycle_threshold;
    struct etm4_context context;
};

/* By header, from ETM4_HEADER_FIRST_ATOMS on. */
extern const uint32_t etm4_atom_patterns[64];

/* Reads one packet. The cursor must not be empty. */
void etm4_parse(struct etm4_parser *parser, struct cursor *cursor, struct etm4_packet *packet);

/* The offset of the first alignment packet at or after `from`, or the size if there is none. */
size_t etm4_find_alignment(struct span bytes, size_t from);

/* The address in a short form's two bytes, of which the second counts only if the first says so. */
static inline uint64_t etm4_short_address(uint64_t previous, unsigned first, unsigned second,
                                          unsigned is_thumb)
{
    unsigned shift = 2 - is_thumb, mask = 0x7f | (0x7f80 & -(first >> 7));
    uint64_t field = ((first & 0x7f) | second << 7) & mask;
    return (previous & ~((uint64_t)mask << shift | 3)) | field << shift | is_thumb;
}

/* `payload` is a long form's 4 or 8 bytes, and `kept` the bits of `previous` that they leave. */
static inline uint64_t etm4_long_address(uint64_t previous, uint64_t kept, uint64_t payload,
                                         unsigned is_thumb)
{
    uint64_t low = is_thumb ? (payload & 0x7f) << 1 | (payload & 0xff00) | 1
                            : (payload & 0x7f) << 2 | (payload & 0x7f00) << 1;
    return (previous & kept) | (payload & ~kept & ~UINT64_C(0xffff)) | low;
}

#define ETM4_KEPT_BY_32_BITS (~UINT64_C(0) << 32)
