/* Branch stacks are read backwards out of the path when a sample needs one; nothing keeps them. */
#pragma once

#include "hwtrace/decoding.h"

/*
 * Writes, newest first, up to `size` of the branches that came before step number `step` of the
 * segment, and returns their number. It stops at a gap and at another thread, so that between any
 * two entries execution ran straight. An exception is a segment of one step.
 */
size_t branch_stack_collect(const struct block_table *table, const struct decoded_chunk *chunk,
                            const struct segment *segment, size_t step,
                            struct branch_entry *entries, size_t size);
