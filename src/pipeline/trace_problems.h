/* What could not be decoded: each case as a record for --itrace=e, and all of them as a summary. */
#pragma once

#include "base/buffer.h"
#include "hwtrace/frames.h"
#include "hwtrace/path.h"
#include "sample/record.h"

struct trace_loss {
    uint64_t count, lost; /* see struct segment */
};

DEFINE_HASH_MAP(owner_loss_map, void *, uint64_t, hash_pointer, EQUAL_SCALARS)

struct trace_problems {
    bool owners_are_dumps; /* of a snapshot; otherwise they are objects */
    struct trace_loss losses[PROBLEM_COUNT];
    struct owner_loss_map missing_code;
    struct trace_id_set unknown_ids;
    uint64_t absent_bytes;
    bool has_too_much_code;
};

/* With `is_new` false, the gap only continues the one before. */
void trace_problems_note(struct trace_problems *problems, const struct segment *gap, bool is_new);

/* An AUXTRACE_ERROR record, whose bytes are in `storage`. */
struct record trace_problems_record(const struct trace_problems *problems,
                                    const struct segment *gap, uint64_t time,
                                    struct buffer *storage);

void trace_problems_explain(const struct trace_problems *problems);
void trace_problems_release(struct trace_problems *problems);
