/* What a stack set needs while recordings are being added to it. */
#pragma once

#include "base/text_pool.h"
#include "profile/names.h"
#include "view/stacks/stack_set.h"

DEFINE_HASH_MAP(child_map, uint64_t, uint32_t, hash_u64, EQUAL_SCALARS)

struct stack_set_builder {
    struct text_pool texts; /* all the set's, so that pointers compare */
    struct id_index binaries, functions, frames, threads;
    struct text_id_map events;
    /* Most nodes have one child, which is found without hashing. */
    VECTOR(uint32_t) first_children;
    struct child_map later_children;
};

/* The set's copy of a text. Passes NULL through. */
const char *stack_set_text(struct stack_set *set, const char *text);

/* By site: its frame in the set. Release it with free(). */
uint32_t *stack_set_add_frames(struct stack_set *set, const struct names *names,
                               location_id location_limit);
