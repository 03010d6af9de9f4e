/*
 * Named stacks with weights: what exports, flame graphs and timelines are drawn from. A set takes
 * any number of recordings and merges them by name. It owns its texts, so a session may be freed
 * once it has been added.
 *
 *     struct stack_set *set = stack_set_new(&options);
 *     struct profile *profile = stack_set_new_profile(set, jobs);
 *     struct sink sink = stack_set_sink(profile);
 *     TRY(session_run(session, &sink));
 *     stack_set_add(set, session, profile);
 *     stack_set_finish(set);
 *
 * Once it is finished, every table is sorted by content, so ids are the same at any --jobs and
 * may decide an order.
 */
#pragma once

#include "pipeline/session.h"
#include "profile/profile.h"

/* What tells frames apart. */
enum stack_detail {
    STACK_BY_FUNCTION, /* a frame's id is its function's; binaries match by their short name */
    STACK_BY_LINE,
    STACK_BY_ADDRESS, /* and binaries match by path and build ID */
};

struct stack_set_options {
    enum stack_detail detail;
    bool inlines;      /* inlined functions are frames */
    bool source_lines; /* files and lines are looked up */
    bool history;      /* threads keep their samples and switches */
};

struct stack_binary {
    const char *name, *path;  /* "[unknown]" where nothing was mapped */
    struct build_id build_id; /* with STACK_BY_ADDRESS */
    uint64_t base_address;    /* likewise: that of its first byte, by its own headers */
};

enum code_kind { CODE_USER, CODE_KERNEL, CODE_JIT };
enum code_kind code_kind_of(const struct location_key *location);

/* "[BINARY]", for code without a symbol. `object` may be NULL. Release it with free(). */
char *nameless_code_name(const struct object *object);

/* Sorted by name. A binary's code without a symbol is one function, named "[BINARY]". */
struct stack_function {
    const char *name;
    uint32_t binary;
    enum code_kind kind;
    bool is_inlined, is_named;
    const char *file; /* the least file and line that were seen in it; NULL and 0 if none */
    uint32_t line;
    /* Where it starts in the first recording that has it; valid while that session is. */
    struct object *object; /* NULL unless it is a symbol */
    uint64_t offset;
    uint32_t input;
};

/* Sorted by function. What the set's detail does not ask for is zero. */
struct stack_frame {
    const char *file;
    uint64_t offset;  /* as in sample/location.h; for a caller, the last byte of the call */
    uint64_t address; /* the same place as the binary's own headers number it */
    uint32_t function, line;
    uint32_t inline_depth; /* with STACK_BY_ADDRESS: 0 for a real frame, 1 inside it, ... */
};

/*
 * A stack is a node of one tree. Node 0 is its root, the empty stack, and has no frame. Nodes are
 * in depth-first order, and siblings in that of their frames.
 */
struct stack_node {
    uint32_t parent, frame;
    uint32_t depth; /* how many frames it has */
};
enum { ROOT_NODE = 0 };

/* In the recordings' order, without those that have no samples. Twins on core types are one. */
struct stack_event {
    const char *name;
    bool counts_nanoseconds;
    struct profile_weight total;
};

struct stack_sample {
    uint64_t time; /* NO_TIME if it was not recorded */
    uint64_t period;
    uint32_t node, event;
    location_id location;     /* in its session; like all such ids, it must not decide an order */
    enum stack_end stack_end; /* STACK_END_COUNT if it has no stack */
};

struct stack_switch {
    uint64_t time;
    enum switch_kind kind;
};

/* A thread under one name. Sorted by input, pid, tid and name. */
struct stack_thread {
    const char *comm;
    uint32_t input;
    int32_t pid, tid;
    /* With `history`, by time. A thread may have switches but no samples. */
    VECTOR(struct stack_sample) samples;
    VECTOR(struct stack_switch) switches;
};

/* Sorted by node, thread and event, and one for each such triple. */
struct stack_weight {
    uint32_t node, thread, event;
    struct profile_weight weight;
};

struct stack_input {
    const char *name, *hostname;    /* the latter may be NULL */
    uint64_t first_time, last_time; /* of its samples; NO_TIME if they have none */
    bool is_trace;                  /* its samples were made from a hardware trace */
};

struct stack_set {
    struct stack_set_options options;
    VECTOR(struct stack_input) inputs;
    VECTOR(struct stack_event) events;
    VECTOR(struct stack_binary) binaries;
    VECTOR(struct stack_function) functions;
    VECTOR(struct stack_frame) frames;
    VECTOR(struct stack_node) nodes;
    VECTOR(struct stack_thread) threads;
    VECTOR(struct stack_weight) weights;
    struct stack_set_builder *builder;
};

/* The --itrace that gives a trace's samples stacks, for session_options.default_itrace. */
#define STACK_SET_ITRACE "i100ig256"

struct stack_set *stack_set_new(const struct stack_set_options *options);
void stack_set_free(struct stack_set *set);
DEFINE_CLEANUP(stack_set)

/* An empty profile that counts what the set needs. One with more fields serves too. */
struct profile *stack_set_new_profile(const struct stack_set *set, unsigned jobs);

/* profile_sink, but the samples of a trace, which often share a time, keep their order. */
struct sink stack_set_sink(struct profile *profile);

/* Merges the profile, names it, and adds all of it that is not filtered out. */
void stack_set_add(struct stack_set *set, const struct session *session, struct profile *profile);

/* Call it once, after the last addition. */
void stack_set_finish(struct stack_set *set);

/* A thread of a finished set's first input. The number of threads if there is none such. */
uint32_t stack_set_find_thread(const struct stack_set *set, const char *comm, int32_t pid,
                               int32_t tid);

static inline const struct stack_function *stack_function_of(const struct stack_set *set,
                                                             uint32_t node)
{
    return &set->functions.items[set->frames.items[set->nodes.items[node].frame].function];
}
