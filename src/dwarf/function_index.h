/*
 * A unit's functions by address, and the calls inlined into each. One pass over the unit finds the
 * functions; the inlined calls are indexed only for those that are asked about.
 */
#pragma once

#include "dwarf/unit.h"

/* A function, or a call that was inlined into another scope. */
struct scope {
    uint64_t entry_offset;
    uint32_t parent, depth; /* 0 in the function itself, which is scope 0 */
    uint32_t call_file, call_line, call_discriminator;
};

struct function {
    uint64_t entry_offset;
    _Atomic(struct inline_tree *) tree; /* NULL until it is needed */
};

/* A zeroed index is empty. */
struct function_index {
    struct unit *unit;
    VECTOR(struct function) functions;
    range_table ranges;
};

void function_index_read(struct function_index *index, struct unit *unit);
void function_index_release(struct function_index *index);

/*
 * The innermost scope around `address`, or NULL. `scopes` gets the array that `parent` indexes. Any
 * thread may ask.
 */
const struct scope *function_index_find(const struct function_index *index, uint64_t address,
                                        const struct scope **scopes);
