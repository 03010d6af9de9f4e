/*
 * A call tree: paths merged by their common beginnings, with the heaviest child first. It serves a
 * report's call graphs, callers and callees, and flame graphs. Branches lighter than the threshold
 * are never built, so the cost follows what is shown.
 */
#pragma once

#include "profile/names.h"

/* Which frames count as the same. */
enum call_key { CALL_KEY_FUNCTION, CALL_KEY_ADDRESS, CALL_KEY_SOURCE_LINE };

/* Equal sites share a label. Read-only once made, so threads may share it. */
struct call_labels {
    const struct names *names;
    enum call_key key;
    bool full_source_path;
    uint32_t *of_site;
    size_t count;
};

struct call_labels call_labels_make(const struct names *names, enum call_key key,
                                    bool full_source_path);
void call_labels_release(struct call_labels *labels);

/* Appends a site's function and, unless frames merge by function, its line. */
void call_labels_format(struct buffer *out, const struct call_labels *labels, uint32_t site);

/* One way through the tree: `count` sites from `first` on, going forwards or back by `step`. */
struct call_path {
    const uint32_t *first;
    const struct history_step *branch; /* in a branch history, that of `first`; else NULL */
    struct profile_weight weight;
    uint32_t count;
    int32_t step;
};

static inline struct call_path call_path_from_leaf(struct path path, struct profile_weight weight)
{
    return (struct call_path){path.sites, NULL, weight, path.count, 1};
}

static inline struct call_path call_path_from_root(struct path path, struct profile_weight weight)
{
    return (struct call_path){path.count ? path.sites + path.count - 1 : NULL, NULL, weight,
                              path.count, -1};
}

struct call_node {
    uint32_t site; /* any of those with its label; meaningless in the root */
    uint32_t parent, first_child, child_count; /* indexes of nodes; children are adjacent */
    struct profile_weight total, self;         /* `total` includes children that are hidden */
    struct branch_totals branches;
};

struct call_threshold {
    uint64_t least_period;
    double least_share; /* 0 to 1, of all that a node and its siblings weigh */
};

/* A zeroed tree is empty. One tree can be built many times over, which reuses its memory. */
struct call_tree {
    VECTOR(struct call_path) paths; /* the input; building uses it up */
    VECTOR(struct call_node) nodes; /* the root, which stands for no frame, comes first */
    struct call_tree_scratch *scratch;
};

void call_tree_build(struct call_tree *tree, const struct call_labels *labels,
                     struct call_threshold threshold);
void call_tree_release(struct call_tree *tree);

/* The child that every path through the node goes on to, or NULL. */
static inline const struct call_node *call_node_sole_child(const struct call_node *nodes,
                                                           const struct call_node *node)
{
    const struct call_node *child = &nodes[node->first_child];
    return node->child_count == 1 && child->total.count == node->total.count ? child : NULL;
}
