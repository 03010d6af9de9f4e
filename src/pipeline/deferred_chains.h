/*
 * Deferred call chains: a sample in the kernel ends with a cookie, and the user part of its stack
 * follows in a record of its own when the thread returns. It may serve several samples.
 */
#pragma once

#include "base/hash_map.h"
#include "sample/record.h"

struct chain_key {
    uint64_t cookie;
    int64_t tid;
};

struct deferred_chain {
    uint64_t time;    /* of the record; until that is met, of the first sample that waits for it */
    uint64_t *frames; /* NULL until it is met */
    size_t count;
};

DEFINE_HASH_MAP(deferred_chains, struct chain_key, struct deferred_chain, HASH_STRUCT,
                EQUAL_STRUCTS)

typedef VECTOR(uint64_t) address_list;

void deferred_chains_note_sample(struct deferred_chains *chains, const struct sample *sample,
                                 uint64_t time);
void deferred_chains_note_record(struct deferred_chains *chains, const struct record *record,
                                 uint64_t time);

/* The time of the earliest sample whose chain has not come, or NO_TIME. */
uint64_t deferred_chains_earliest_wait(const struct deferred_chains *chains);

/* Forgets chains and waits up to `time`, when all those samples have been delivered. */
void deferred_chains_forget_until(struct deferred_chains *chains, uint64_t time);

/*
 * Puts the user part, if it came, in place of the sample's cookie. The result is in `storage`.
 * Returns the time at which that part was taken, or NO_TIME.
 */
uint64_t deferred_chains_join(const struct deferred_chains *chains, struct sample *sample,
                              address_list *storage);
