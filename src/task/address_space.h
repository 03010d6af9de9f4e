/*
 * What a process has mapped, as a persistent tree: a change makes a new version that shares most of
 * the old one. A fork therefore copies nothing, and workers read any version without a lock.
 */
#pragma once

#include "base/arena.h"
#include "sample/task.h"

/* NULL if nothing is mapped there. */
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

/* A version in which `mapping` replaces what it overlaps. Without an object, it leaves a hole. */
const struct address_space *address_space_with(const struct address_space *space,
                                               struct mapping mapping, struct arena *arena);
