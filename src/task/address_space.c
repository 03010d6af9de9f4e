#include "task/address_space.h"

#include <assert.h>

#include "base/hash.h"

/* A treap ordered by address. Priorities come from addresses, so equal histories give one shape. */
struct node {
    struct node *below, *above;
    struct mapping mapping;
    uint32_t mapped_in, copied_in; /* version numbers */
};

/*
 * Versions that only fill gaps share one tree, which grows in place; each ignores what was mapped
 * after it. Any other change starts a new era, which copies the nodes that it alters.
 */
struct era {
    struct node *root;
    uint32_t first, last; /* version numbers, which rise from a process's ancestors on */
    bool is_closed;
};

struct address_space {
    struct era *era;
    uint32_t version;
};

/* Any node that overlaps the addresses from `first` to `last`. */
static const struct node *find_overlap(const struct node *node, uint64_t first, uint64_t last)
{
    while (node && (last < node->mapping.start || first >= node->mapping.end))
        node = last < node->mapping.start ? node->below : node->above;
    return node;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
    const struct node *node = space ? find_overlap(space->era->root, address, address) : NULL;
    return node && node->mapped_in <= space->version ? &node->mapping : NULL;
}

struct change {
    struct era *era;
    struct arena *arena;
};

static struct node *writable(struct change change, struct node *node)
{
    if (node->copied_in >= change.era->first)
        return node;
    node = arena_copy(change.arena, node, sizeof *node);
    node->copied_in = change.era->last;
    return node;
}

static bool outranks(const struct node *a, const struct node *b)
{
    return hash_u64(a->mapping.start) > hash_u64(b->mapping.start);
}

/* Into the mappings that start before `address`, and the others. */
static void split(struct change change, struct node *tree, uint64_t address, struct node **low,
                  struct node **high)
{
    while (tree) {
        tree = writable(change, tree);
        if (tree->mapping.start < address) {
            *low = tree;
            tree = *(low = &tree->above);
        } else {
            *high = tree;
            tree = *(high = &tree->below);
        }
    }
    *low = *high = NULL;
}

static void join(struct change change, struct node *low, struct node *high, struct node **place)
{
    while (low && high) {
        if (outranks(low, high)) {
            *place = writable(change, low);
            low = *(place = &(*place)->above);
        } else {
            *place = writable(change, high);
            high = *(place = &(*place)->below);
        }
    }
    *place = low ?: high;
}

static void fill_gap(struct change change, struct mapping mapping)
{
    struct node *added = ARENA_NEW(change.arena, struct node);
    *added = (struct node){NULL, NULL, mapping, change.era->last, change.era->last};
    struct node **place = &change.era->root;
    while (*place && outranks(*place, added)) {
        struct node *node = *place = writable(change, *place);
        place = mapping.start < node->mapping.start ? &node->below : &node->above;
    }
    split(change, *place, mapping.start, &added->below, &added->above);
    *place = added;
}

static void make_gap(struct change change, const struct address_space *space, uint64_t start,
                     uint64_t end)
{
    const struct mapping *first = address_space_find(space, start);
    const struct mapping *last = address_space_find(space, end - 1);
    struct node *low, *rest, *dropped, *high;
    split(change, change.era->root, first ? first->start : start, &low, &rest);
    split(change, rest, end, &dropped, &high);
    join(change, low, high, &change.era->root);
    if (first && first->start < start)
        fill_gap(change, (struct mapping){first->start, start, first->offset, first->object});
    if (last && last->end > end)
        fill_gap(change, (struct mapping){end, last->end, last->offset + (end - last->start),
                                          last->object});
}

const struct address_space *address_space_with(const struct address_space *space,
                                               struct mapping mapping, struct arena *arena)
{
    assert(!space || space->version == space->era->last);
    if (mapping.end <= mapping.start)
        return space;
    struct node *root = space ? space->era->root : NULL;
    bool overlaps = find_overlap(root, mapping.start, mapping.end - 1);
    uint32_t version = space ? space->version + 1 : 1;
    struct change change = {space ? space->era : NULL, arena};
    if (!space || overlaps || space->era->is_closed)
        change.era = arena_copy(arena, &(struct era){root, version}, sizeof *change.era);
    change.era->last = version;
    if (overlaps)
        make_gap(change, space, mapping.start, mapping.end);
    if (mapping.object)
        fill_gap(change, mapping);
    return arena_copy(arena, &(struct address_space){change.era, version}, sizeof *space);
}

const struct address_space *address_space_share(const struct address_space *space)
{
    if (space)
        space->era->is_closed = true;
    return space;
}
