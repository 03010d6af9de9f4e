/*
 * A path is what a stretch of trace says, in the same form for every protocol: runs of steps
 * through the block table, with the exceptions and gaps between them. A decoder drives a
 * path_builder; all that follows decoding reads paths.
 */
#pragma once

#include "hwtrace/blocks.h"
#include "hwtrace/input.h"
#include "sample/sample.h"

enum segment_kind { SEGMENT_RUN, SEGMENT_EXCEPTION, SEGMENT_GAP };

/* Why a gap is there. The numbers are the codes of --itrace=e. */
enum trace_problem {
    PROBLEM_NONE, /* tracing was off */
    PROBLEM_NO_CODE,
    PROBLEM_CODE_DIFFERS,
    PROBLEM_DAMAGE,
    PROBLEM_OVERFLOW,
    PROBLEM_TRUNCATED,
    PROBLEM_NO_SYNC,
    PROBLEM_UNTOLD_PATH,
    PROBLEM_COUNT,
};

/* Keeps the output of a batch of segments small. */
enum { RUN_MOST_STEPS = 1024 };

struct segment {
    const struct trace_context *context;
    uint64_t time; /* NO_TIME: that of the segment before */

    /* Where a run or an exception went on; 0 if a gap hides it. Each other step leads to the next.
     */
    uint64_t target;
    uint64_t address; /* where an exception returns to, or where a problem arose; 0 if unknown */
    uint64_t source;  /* of an exception or of the trace's end; stitching sets it */
    void *owner;      /* of missing code */
    uint64_t lost;    /* branches for missing code, instructions for an untold path, else bytes */

    uint32_t first_step, step_count, instructions;
    uint32_t cycles; /* from the last cycle count up to the last step or the exception; usually 0 */
    uint8_t kind;
    uint8_t branch; /* the enum branch_kind of a run's last step, or of the exception */
    uint8_t problem;
    bool target_follows_syscall; /* of an exception return */
    bool target_predates_switch; /* it is inferred, and other threads have run since the call */
};

struct path {
    VECTOR(step_id) steps;
    VECTOR(struct segment) segments;
};

void path_release(struct path *path);

struct step_branch {
    enum branch_kind kind; /* BRANCH_NONE if none was taken */
    uint64_t target;
};

/* What step number `index` of a run did at its end. */
static inline struct step_branch run_branch(const struct block_table *table, const step_id *steps,
                                            const struct segment *run, size_t index)
{
    if (index + 1 == run->step_count)
        return (struct step_branch){run->branch, run->target};
    return (struct step_branch){steps[index] & 1 ? block_of(table, steps[index])->branch : 0,
                                block_start(block_of(table, steps[index + 1]))};
}

static inline size_t segment_step_count(const struct segment *segment)
{
    return segment->kind == SEGMENT_EXCEPTION ? 1 : segment->step_count;
}
