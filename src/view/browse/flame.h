/*
 * A flame graph that can be zoomed. Frames are known by a trail of their functions' keys from the
 * root, which outlasts a new build of the report. Only what is under the zoomed frame is built.
 */
#pragma once

#include "view/browse/explorer.h"

typedef VECTOR(uint64_t) flame_trail;

struct flame {
    bool is_inverted; /* sampled functions first, then their callers */
    flame_trail zoom;

    const struct names *names;
    struct call_tree tree;
    uint64_t whole_period; /* with no zoom */
};

/* From the current table. If the zoomed frame is no longer there, it zooms out. */
void flame_build(struct flame *flame, const struct explorer *explorer);
void flame_release(struct flame *flame);

void flame_trail_to(const struct flame *flame, uint32_t node, flame_trail *trail);

/* The node as far along the trail as the tree goes. */
uint32_t flame_follow(const struct flame *flame, const flame_trail *trail);

/* The period of the nodes that have `text` in their names, counting nested ones once. */
uint64_t flame_matching_period(const struct flame *flame, uint32_t node, const char *text);
bool flame_matches(const struct flame *flame, uint32_t node, const char *text);
