/*
 * What a process has mapped, in versions that share most of one tree. A fork therefore copies
 * nothing. Between changes, workers read any version without a lock.
 */
#pragma once

#include "base/arena.h"
#include "sample/task.h"

/* NULL if nothing is mapped there. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/*
 * The next version, in which `mapping` replaces what it overlaps. Without an object, it leaves a
 * hole. A version has only one successor, unless it is shared first.
 */
const struct address_space *address_space_with(const struct address_space *space,
                                               struct mapping mapping, struct arena *arena);
const struct address_space *address_space_share(const struct address_space *space);
