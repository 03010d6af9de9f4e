/*
 * The tree is built from the top. The paths through a node lie side by side; they are grouped by
 * their next label, and only the groups that pass the threshold are kept for the next level.
 */
#include "view/call_tree.h"

#include <math.h>

#include "base/number.h"
#include "base/text.h"
#include "view/source_line.h"

#define HIDDEN UINT32_MAX

enum { PREFETCH_DISTANCE = 16, COMPARED_SITES = 32 };

struct path_range {
    uint32_t start, count;
};

/* The paths through a node that go on to the same label. */
struct group {
    struct profile_weight total;
    uint32_t site, label;
    uint32_t path_count;
    uint32_t next_place; /* where its next path goes, or HIDDEN */
};

struct call_tree_scratch {
    VECTOR(uint32_t) group_of_label; /* plus 1; all zero between uses */
    VECTOR(struct group) groups;
    VECTOR(struct group *) shown;
    VECTOR(struct call_path) moved;
    VECTOR(struct path_range) ranges; /* by node; empty if its child was added with it */
};

static int compare_lines(const struct site *a, const struct site *b)
{
    if (!site_has_line(a) || !site_has_line(b))
        return COMPARE(site_has_line(a), site_has_line(b));
    int order = COMPARE(a->source->line, b->source->line);
    return order ? order : strcmp(text_base_name(a->source->file), text_base_name(b->source->file));
}

static int compare_groups(const void *first, const void *second, void *context)
{
    const struct group *a = *(struct group *const *)first, *b = *(struct group *const *)second;
    const struct call_labels *labels = context;
    const struct names *names = labels->names;
    const struct site *site_a = &names->sites.items[a->site],
                      *site_b = &names->sites.items[b->site];
    int order = COMPARE(b->total.period, a->total.period);
    if (!order)
        order =
            function_compare(names_function_at(names, a->site), names_function_at(names, b->site));
    if (!order && labels->key == CALL_KEY_ADDRESS)
        order = COMPARE(site_a->location->offset, site_b->location->offset);
    if (!order)
        order = compare_lines(site_a, site_b);
    if (!order && site_has_line(site_a) && labels->full_source_path)
        order = strcmp(site_a->source->file, site_b->source->file);
    return order;
}

static struct group *group_of(struct call_tree_scratch *scratch, const struct call_labels *labels,
                              uint32_t site)
{
    uint32_t label = labels->of_site[site], *slot = &scratch->group_of_label.items[label];
    if (!*slot) {
        vector_push(&scratch->groups, (struct group){.site = site, .label = label});
        *slot = (uint32_t)scratch->groups.count;
    }
    return &scratch->groups.items[*slot - 1];
}

/* Adds the children that pass the threshold, and gives each a part of the node's range. */
static void add_children(struct call_tree *tree, uint32_t parent, const struct call_labels *labels,
                         struct call_threshold threshold)
{
    struct call_tree_scratch *scratch = tree->scratch;
    struct call_node *node = &tree->nodes.items[parent];
    double share = ceil((double)(node->total.period - node->self.period) * threshold.least_share);
    scratch->shown.count = 0;
    VECTOR_FOR_EACH (group, &scratch->groups) {
        group->next_place = HIDDEN;
        if (group->total.period >= threshold.least_period && (double)group->total.period >= share)
            vector_push(&scratch->shown, group);
    }
    if (scratch->shown.count > 1)
        qsort_r(scratch->shown.items, scratch->shown.count, sizeof(struct group *), compare_groups,
                (void *)labels);

    node->first_child = (uint32_t)tree->nodes.count;
    node->child_count = (uint32_t)scratch->shown.count;
    uint32_t start = scratch->ranges.items[parent].start, place = 0;
    VECTOR_FOR_EACH (shown, &scratch->shown) {
        struct group *group = *shown;
        group->next_place = place;
        vector_push(
            &tree->nodes,
            (struct call_node){.site = group->site, .parent = parent, .total = group->total});
        vector_push(&scratch->ranges, (struct path_range){start + place, group->path_count});
        place += group->path_count;
    }
}

static void move_paths(struct call_tree_scratch *scratch, const struct call_labels *labels,
                       struct call_path *paths, uint32_t count)
{
    vector_reserve(&scratch->moved, count);
    size_t kept = 0;
    for (const struct call_path *path = paths; path < paths + count; path++) {
        struct group *group = path->count ? group_of(scratch, labels, *path->first) : NULL;
        if (group && group->next_place != HIDDEN) {
            scratch->moved.items[group->next_place++] = *path;
            kept++;
        }
    }
    memcpy(paths, scratch->moved.items, kept * sizeof *paths);
}

static void step_past_frame(struct call_path *path, struct call_node *node)
{
    if (path->branch)
        branch_totals_add(&node->branches, path->branch, path->weight.count);
    if (!--path->count)
        return;
    path->first += path->step;
    if (path->branch)
        path->branch += path->step;
}

/* How many frames, up to `most`, both paths begin with. */
static uint32_t count_shared(const struct call_labels *labels, const struct call_path *a,
                             const struct call_path *b, uint32_t most)
{
    const uint32_t *in_a = a->first, *in_b = b->first;
    uint32_t shared = 0;
    for (; a->step == b->step && shared + COMPARED_SITES <= most; shared += COMPARED_SITES) {
        ptrdiff_t lowest = a->step > 0 ? shared : 1 - (ptrdiff_t)shared - COMPARED_SITES;
        if (memcmp(in_a + lowest, in_b + lowest, COMPARED_SITES * sizeof *in_a) != 0)
            break;
    }
    for (; shared < most; shared++) {
        uint32_t site_a = in_a[(ptrdiff_t)shared * a->step],
                 site_b = in_b[(ptrdiff_t)shared * b->step];
        if (site_a != site_b && labels->of_site[site_a] != labels->of_site[site_b])
            break;
    }
    return shared;
}

/*
 * The newest node has all the paths of its parent. Adds at once the chain of nodes that they go on
 * to share, so that a deep stack is read from end to end, and not one frame for each level.
 */
static void add_shared_chain(struct call_tree *tree, const struct call_labels *labels)
{
    struct call_tree_scratch *scratch = tree->scratch;
    struct path_range range = *vector_last(&scratch->ranges);
    struct call_path *paths = tree->paths.items + range.start;
    uint32_t shared = paths->branch ? 1 : paths->count;
    for (uint32_t i = 1; i < range.count && shared > 1; i++)
        shared = count_shared(labels, paths, &paths[i], MIN(shared, paths[i].count));
    if (shared == 1)
        return;
    for (uint32_t i = 1; i < shared; i++) {
        struct call_node *parent = vector_last(&tree->nodes);
        parent->first_child = (uint32_t)tree->nodes.count;
        parent->child_count = 1;
        struct call_node child = {.site = paths->first[(ptrdiff_t)i * paths->step],
                                  .parent = parent->first_child - 1,
                                  .total = parent->total};
        vector_push(&tree->nodes, child);
        vector_last(&scratch->ranges)->count = 0;
        vector_push(&scratch->ranges, range);
    }
    for (struct call_path *path = paths; path < paths + range.count; path++) {
        path->first += (ptrdiff_t)(shared - 1) * path->step;
        path->count -= shared - 1;
    }
}

static void expand(struct call_tree *tree, uint32_t index, const struct call_labels *labels,
                   struct call_threshold threshold)
{
    struct call_tree_scratch *scratch = tree->scratch;
    struct call_node *node = &tree->nodes.items[index];
    struct path_range range = scratch->ranges.items[index];
    struct call_path *paths = tree->paths.items + range.start;
    scratch->groups.count = 0;
    for (struct call_path *path = paths; path < paths + range.count; path++) {
        if (path + PREFETCH_DISTANCE < paths + range.count)
            memory_prefetch(path[PREFETCH_DISTANCE].first);
        if (index)
            step_past_frame(path, node);
        if (!path->count) {
            profile_weight_add(&node->self, path->weight);
            continue;
        }
        struct group *group = group_of(scratch, labels, *path->first);
        profile_weight_add(&group->total, path->weight);
        group->path_count++;
    }
    add_children(tree, index, labels, threshold);
    if (scratch->shown.count && scratch->shown.items[0]->path_count < range.count)
        move_paths(scratch, labels, paths, range.count);
    else if (scratch->shown.count)
        add_shared_chain(tree, labels);
    VECTOR_FOR_EACH (group, &scratch->groups)
        scratch->group_of_label.items[group->label] = 0;
}

void call_tree_build(struct call_tree *tree, const struct call_labels *labels,
                     struct call_threshold threshold)
{
    if (!tree->scratch)
        tree->scratch = NEW(struct call_tree_scratch);
    struct call_tree_scratch *scratch = tree->scratch;
    vector_at_grown(&scratch->group_of_label, labels->count);
    tree->nodes.count = scratch->ranges.count = 0;
    struct call_node *root = vector_push(&tree->nodes, (struct call_node){0});
    VECTOR_FOR_EACH (path, &tree->paths)
        profile_weight_add(&root->total, path->weight);
    vector_push(&scratch->ranges, (struct path_range){0, (uint32_t)tree->paths.count});
    for (uint32_t index = 0; index < tree->nodes.count; index++)
        if (scratch->ranges.items[index].count)
            expand(tree, index, labels, threshold);
    tree->paths.count = 0;
}

void call_tree_release(struct call_tree *tree)
{
    struct call_tree_scratch *scratch = tree->scratch;
    if (scratch) {
        vector_release(&scratch->group_of_label);
        vector_release(&scratch->groups);
        vector_release(&scratch->shown);
        vector_release(&scratch->moved);
        vector_release(&scratch->ranges);
        free(scratch);
    }
    vector_release(&tree->paths);
    vector_release(&tree->nodes);
    tree->scratch = NULL;
}
