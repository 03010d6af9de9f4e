/* One worker's share of a profile. Its context and stack ids are its own. */
#pragma once

#include "base/hash_map.h"
#include "profile/profile.h"

static inline uint64_t profile_key_hash(struct profile_key key)
{
    return hash_pair((uint64_t)key.location << 32 | (key.stack ^ key.target << 7),
                     (uint64_t)key.context << 32 | key.branch);
}

static inline bool profile_key_equal(struct profile_key a, struct profile_key b)
{
    return a.location == b.location && a.context == b.context && a.stack == b.stack &&
           a.target == b.target && a.branch == b.branch;
}

DEFINE_HASH_MAP(profile_weight_map, struct profile_key, struct profile_weight, profile_key_hash,
                profile_key_equal)

struct pending_weight {
    uint32_t context;
    struct profile_weight weight;
};

struct profile_counter {
    _Alignas(CACHE_LINE) struct profile_weight_map weights;
    /* By location: for samples without a stack, the sum that has not yet been put in `weights`. */
    VECTOR(struct pending_weight) pending;
    struct blob_table contexts, stacks;
    VECTOR(uint64_t) context_samples;
    profile_ticks ticks; /* the queued ones come last, and lack their stacks */
    profile_switches switches;

    const struct profile_context *last_context; /* NULL before the first sample */
    uint32_t last_context_id;

    /* Samples with stacks wait here, to be looked up together. `key.stack` holds their length. */
    struct profile_entry queue[BLOB_BATCH_SIZE];
    size_t queue_length;
    bool queue_has_ticks;
    VECTOR(location_id) queued_locations;

    /* Scratch space. */
    struct buffer context_bytes;
    struct branch_history history;
};

void profile_counter_init(struct profile_counter *counter);
void profile_counter_release(struct profile_counter *counter);

void profile_counter_add(struct profile_counter *counter, const struct profile_options *options,
                         const struct sample *sample);

/* Completes `weights`. */
void profile_counter_flush(struct profile_counter *counter);

/* Adds all that `other` counted, and empties it. */
void profile_counter_absorb(struct profile_counter *counter, struct profile_counter *other,
                            enum profile_unit unit);
