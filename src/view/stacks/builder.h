/* What a stack set needs while recordings are being added to it. */
#pragma once

#include "base/text_pool.h"
#include "profile/names.h"
#include "view/stacks/stack_set.h"

DEFINE_HASH_MAP(child_map, uint64_t, uint32_t, hash_u64, EQUAL_SCALARS)

struct first_child {
    uint32_t node, frame; /* the node is 0 if there is none */
};

struct stack_set_builder {
    struct text_pool texts; /* all the set's, so that pointers compare */
    struct id_index binaries, functions, frames, threads;
    struct text_id_map events;
    /* Most nodes have one child, which is found without hashing. */
    VECTOR(struct first_child) first_children;
    struct child_map later_children;
};

/* The set's copy of a text. Passes NULL through. */
const char *stack_set_text(struct stack_set *set, const char *text);

/* By site: its frame in the set. Release it with free(). */
uint32_t *stack_set_add_frames(struct stack_set *set, const struct names *names,
                               location_id location_limit);

/* A path on its way down the tree. Its sites come leaf first, so it takes them from the end. */
struct descent {
    const uint32_t *sites;
    uint32_t left;  /* how many sites it has yet to take */
    uint32_t *node; /* how far it has come */
};

enum { DESCENT_BATCH_SIZE = 16 };

/* Takes paths to their ends and adds the nodes that they lack. Together, their waits overlap. */
void stack_set_descend(struct stack_set *set, const uint32_t *frame_of_site,
                       struct descent *descents, size_t count);

/* The node for a call from `parent`, which is added if it is new. */
uint32_t stack_set_child(struct stack_set *set, uint32_t parent, uint32_t frame);
