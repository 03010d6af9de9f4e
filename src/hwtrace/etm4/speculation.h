/*
 * Some trace units report instructions before they are certain, and later commit, cancel or
 * correct them. Their elements wait here until they are committed.
 */
#pragma once

#include "hwtrace/etm4/packet.h"

struct etm4_speculation {
    const struct trace_unit *unit;
    VECTOR(struct etm4_packet) elements; /* oldest first, with one atom each */
    size_t first;                        /* those before it have been taken out */
    uint32_t depth;                      /* how many that stand for instructions are uncommitted */
    uint32_t unseen;    /* of those, the oldest, which were traced before decoding began */
    uint32_t committed; /* how many are ready to be taken out */
};

/* False if the packet contradicts those before it. */
bool etm4_speculation_add(struct etm4_speculation *speculation, const struct etm4_packet *packet);

/* The next element that is certain, or NULL. It is valid until the next addition. */
const struct etm4_packet *etm4_speculation_take(struct etm4_speculation *speculation);

/* Forgets all elements; `unseen` more are in flight. */
void etm4_speculation_reset(struct etm4_speculation *speculation, uint32_t unseen);
