/* Gives meaning to the elements of ETMv4 and ETE trace, once they are certain. */
#pragma once

#include "hwtrace/etm4/packet.h"
#include "hwtrace/path_builder.h"

enum { ETM4_RETURN_STACK_SIZE = 16 };

/* The trace leaves out the target of a branch that goes to the address on top. */
struct etm4_return_stack {
    uint64_t addresses[ETM4_RETURN_STACK_SIZE]; /* a ring */
    unsigned top, count;
    bool may_pop; /* an indirect branch was taken, and no address has come for it */
};

struct etm4_follower {
    struct path_builder *builder;
    const struct trace_unit *unit;
    bool has_context;
    bool uses_return_stack;
    bool awaits_first_address; /* since the last Trace Info */
    struct etm4_return_stack return_stack;
    struct etm4_packet open_q; /* a Q element whose address has yet to come, or else invalid */
};

void etm4_follower_begin(struct etm4_follower *follower, struct path_builder *builder);
void etm4_follow(struct etm4_follower *follower, const struct etm4_packet *element);

/* Nothing more is known until the trace gives a context and an address. */
void etm4_follower_lose(struct etm4_follower *follower, enum trace_problem problem, uint64_t lost);

/*
 * Follows atoms and plain addresses, which are nearly all of a trace, and stops at anything else.
 * The trace unit must not speculate.
 */
void etm4_follow_quickly(struct etm4_follower *follower, struct etm4_parser *parser,
                         struct cursor *cursor);
