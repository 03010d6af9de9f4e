/*
 * A profile is what a recording adds up to: for each distinct combination of context (event, task,
 * CPU, time), location and stack, how many samples there were and what they weigh. Workers count
 * into tables of their own, so memory follows the distinct combinations, not the samples.
 *
 * Nothing here has a name yet; see profile/names.h. The order of entries and all ids depend on
 * thread timing, so they must never decide an order that users see.
 */
#pragma once

#include "base/blob_table.h"
#include "profile/branch_history.h"
#include "profile/quality_tally.h"
#include "sample/sink.h"

/* What tells samples apart, beyond their event and location. Fields not asked for stay zero. */
enum profile_field {
    PROFILE_COMM = 1 << 0,
    PROFILE_THREAD = 1 << 1, /* pid and tid */
    PROFILE_CPU = 1 << 2,
    PROFILE_TIME = 1 << 3,
    PROFILE_STACK = 1 << 4,
    PROFILE_BRANCH_FLAGS = 1 << 5, /* all but the cycles */
    PROFILE_BRANCH_CYCLES = 1 << 6,
    PROFILE_IP = 1 << 7,
    PROFILE_DATA_ADDRESS = 1 << 8, /* virtual and physical, and the entry's `target` */
    PROFILE_DATA_SOURCE = 1 << 9,
    PROFILE_WEIGHTS = 1 << 10,
    PROFILE_PAGE_SIZES = 1 << 11,
    PROFILE_RAW = 1 << 12,
    /* Tells nothing apart, but fills `ticks` and `switches`, whose memory follows the samples. */
    PROFILE_HISTORY = 1 << 13,
};

/* What an entry counts. */
enum profile_unit {
    PROFILE_SAMPLES,
    PROFILE_ACCESSES,       /* samples, whose period is their weight */
    PROFILE_BRANCH_HISTORY, /* samples, whose stacks begin with both ends of each branch */
    PROFILE_BRANCHES,       /* branches from `location` to `target`, each with a period of 1 */
    PROFILE_BLOCKS,         /* straight runs from `location` to `target`; the period is cycles */
};

struct profile_options {
    enum profile_unit unit;
    unsigned fields;       /* enum profile_field */
    uint64_t time_quantum; /* PROFILE_TIME rounds down to a multiple of this; 0 keeps it exact */
    bool counts_filtered_out;
};

enum { PROFILE_WEIGHT_COUNT = 3 };

/* It has no padding, because it is compared as bytes. */
struct profile_context {
    const struct event *event;
    const char *comm;
    uint64_t time;
    int32_t pid, tid;
    uint32_t cpu;
    uint16_t is_filtered_out, raw_size;

    uint64_t ip, data_address, physical_address, data_source;
    uint64_t weights[PROFILE_WEIGHT_COUNT];
    uint64_t code_page_size, data_page_size;
    uint8_t raw[];
};

enum { EMPTY_STACK = 0 };

struct profile_key {
    uint32_t context;
    location_id location, target;
    uint32_t stack;
    /* The low bits of branch_entry.flags. In a branch history: the id of its steps. */
    uint32_t branch;
};

struct profile_weight {
    uint64_t count, period;
};

static inline void profile_weight_add(struct profile_weight *sum, struct profile_weight more)
{
    sum->count += more.count;
    sum->period += more.period;
}

struct profile_entry {
    struct profile_key key;
    struct profile_weight weight;
};

/* One sample, under PROFILE_HISTORY. Its key is that of an entry. */
struct profile_tick {
    uint64_t time, period;
    uint32_t context, stack;
    location_id location;
    enum stack_end stack_end; /* STACK_END_COUNT if it has no stack */
};
typedef VECTOR(struct profile_tick) profile_ticks;

enum switch_kind { SWITCH_OUT_PREEMPTED, SWITCH_OUT_WAITING, SWITCH_IN };

struct profile_switch {
    uint64_t time;
    const char *comm;
    int32_t pid, tid;
    enum switch_kind kind;
};
typedef VECTOR(struct profile_switch) profile_switches;

struct profile_stack {
    const location_id *locations; /* leaf first */
    size_t count;
};

struct profile {
    struct profile_options options; /* may be changed until the first sample */
    struct quality_tally *quality;

    /* As of the last profile_merge. */
    VECTOR(struct profile_entry) entries;
    size_t context_count, stack_count;
    const profile_ticks *ticks; /* in the order of delivery if one worker counted them all */
    const profile_switches *switches;

    unsigned jobs;
    struct profile_counter *counters;
};

struct profile *profile_new(const struct profile_options *options, unsigned jobs);
void profile_free(struct profile *profile);
DEFINE_CLEANUP(profile)

/* A sink that only counts. A sink that does more calls the functions after it instead. */
struct sink profile_sink(struct profile *profile);
struct sink_needs profile_needs(const struct profile *profile);
void profile_count(struct profile *profile, unsigned worker, const struct sample *sample);

/* Brings `entries` up to date. Call it while no worker runs; counting may go on afterwards. */
void profile_merge(struct profile *profile);

/*
 * Keeps `eighths` / 8 of every weight and drops what reaches zero, so that old samples fade.
 * `entries` show it after the next merge.
 */
void profile_decay(struct profile *profile, unsigned eighths);

/* For the ids of the last merge, while no worker runs. */
const struct profile_context *profile_context(const struct profile *profile, uint32_t context);
struct profile_stack profile_stack(const struct profile *profile, uint32_t stack);

/* The samples that had this context, whatever the unit. */
uint64_t profile_context_samples(const struct profile *profile, uint32_t context);

/* Of a branch history: one step for each frame of the entry's stack. */
static inline const struct history_step *profile_history_steps(const struct profile *profile,
                                                               const struct profile_entry *entry)
{
    return (const void *)profile_stack(profile, entry->key.branch).locations;
}

static inline struct branch_info profile_branch_info(uint32_t branch)
{
    return branch_entry_info(&(struct branch_entry){.flags = branch});
}
