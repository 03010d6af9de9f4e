/*
 * Follows the code as a decoder dictates, and writes down the path. The builder knows where
 * execution is, in which thread and at what time; the decoder knows only its protocol.
 */
#pragma once

#include "hwtrace/path.h"

/* No program runs this far without a branch; memory that is all zeros would seem to. */
enum { MOST_STRAIGHT_BYTES = 256 << 10 };

DEFINE_HASH_MAP(trace_context_map, struct trace_context, struct viewed_context *, HASH_STRUCT,
                EQUAL_STRUCTS)

/* One worker's way to the code. The contexts in its paths last as long as it does. */
struct code_reader {
    struct block_table *table;
    const struct trace_world *world;
    struct trace_context_map contexts;
    VECTOR(struct code_view *) views;
    struct arena arena;
};

void code_reader_release(struct code_reader *reader);

/* How far the trace's timestamps are believed. */
enum timestamp_use {
    TIMESTAMPS_IGNORED,
    TIMESTAMPS_SHOWN,   /* they are the samples' times, but cannot be compared with the records' */
    TIMESTAMPS_TRUSTED, /* they also tell what was mapped, and who ran */
};

/* Where the trace being decoded comes from. */
struct trace_origin {
    const struct trace_input *input;
    const struct trace_fragment *fragment;
    const struct trace_unit *unit;
    enum timestamp_use timestamp_use;
};

/* What the trace says about the processor's state. */
struct processor_state {
    enum cpu_mode cpu_mode;
    bool is_64_bit, traces_waits;
    bool has_context_id;
    uint32_t context_id;
};

struct path_builder {
    struct path *path;
    struct code_reader *reader;
    struct trace_origin origin;

    struct processor_state state;
    const struct trace_context *context;
    struct code_view *view;
    uint64_t time;          /* NO_TIME until a timestamp */
    uint64_t context_until; /* the time at which `context` must be looked up again */

    bool counts_cycles; /* the next count covers no gap */
    bool has_address;
    uint64_t address; /* the code address of the next instruction */

    size_t run_start; /* the first step that is in no segment yet */
    uint32_t run_instructions;
    size_t open_target;   /* 1 + the index of the segment that `address` will be the target of */
    size_t paused_target; /* likewise for the first address after path_pause */
    uint16_t open_vector; /* with an exception as `open_target`: see path_expect_vector */
};

/* Empties `path`. */
void path_begin(struct path_builder *builder, struct path *path, struct code_reader *reader,
                struct trace_origin origin);
void path_end(struct path_builder *builder);

void path_set_state(struct path_builder *builder, struct processor_state state);
void path_set_timestamp(struct path_builder *builder, uint64_t timestamp);

/* Looks up the thread and its code as of this timestamp, but leaves the time to earlier trace. */
void path_expect_timestamp(struct path_builder *builder, uint64_t timestamp);

/*
 * This many cycles, 0 if unknown, passed between the last count and the last step. The first count
 * after a gap is left out, because it covers the gap too.
 */
void path_add_cycles(struct path_builder *builder, uint32_t cycles);

/* The trace gives the code address of the next instruction. */
void path_go_to(struct path_builder *builder, uint64_t address);

/* Runs up to the next waypoint. Returns the block that ends there, or NULL if the way is lost. */
const struct code_block *path_pass_waypoint(struct path_builder *builder, bool taken);

/*
 * Runs straight on to just before `end`, and returns the last block or NULL. With `takes_last`, a
 * branch there is taken. Other branches on the way are passed if `passes_waypoints`, and otherwise
 * show that the code is not what ran.
 */
const struct code_block *path_run_until(struct path_builder *builder, uint64_t end,
                                        bool passes_waypoints, bool takes_last);

/* The last step, whatever its instruction looks like, returned from an exception. */
void path_mark_exception_return(struct path_builder *builder);

void path_take_exception(struct path_builder *builder, enum branch_kind kind,
                         uint64_t return_address);

/* Should the trace not say where the last exception went: to this offset in the vector table. */
static inline void path_expect_vector(struct path_builder *builder, uint16_t offset)
{
    builder->open_vector = offset;
}

/* The trace starts anew in order to synchronize, so its next address completes the last branch. */
void path_pause(struct path_builder *builder);

/* The way is lost until the next address. See struct segment for `lost`. */
void path_break(struct path_builder *builder, enum trace_problem problem, uint64_t lost);

/* The way is lost because there is no code at the current address. */
void path_miss_code(struct path_builder *builder);

/* Ends the current run, so that there is room for RUN_MOST_STEPS more steps. */
void path_close_run(struct path_builder *builder);
