#include "task/address_space.h"

#include "base/hash.h"

/* A treap ordered by address. Priorities come from addresses, so equal histories give one shape. */
struct address_space {
    const struct address_space *below, *above;
    uint64_t start, end; /* the mapping's, so that a step down waits for memory once */
    const struct mapping *mapping;
};

typedef const struct address_space *tree;

const struct mapping *address_space_find(tree space, uint64_t address)
{
    while (space) {
        if (address < space->start)
            space = space->below;
        else if (address >= space->end)
            space = space->above;
        else
            return space->mapping;
    }
    return NULL;
}

/* A copy of `middle` with other subtrees. */
static tree node(tree below, tree middle, tree above, struct arena *arena)
{
    struct address_space copy = {below, above, middle->start, middle->end, middle->mapping};
    return arena_copy(arena, &copy, sizeof copy);
}

static bool outranks(tree a, tree b)
{
    return hash_u64(a->start) > hash_u64(b->start);
}

/* The mappings that end at or before `address`. Unchanged subtrees are shared. */
static tree part_below(tree space, uint64_t address, struct arena *arena)
{
    while (space && space->end > address)
        space = space->below;
    if (!space)
        return NULL;
    tree above = part_below(space->above, address, arena);
    return above == space->above ? space : node(space->below, space, above, arena);
}

/* The mappings that start at or after `address`. */
static tree part_above(tree space, uint64_t address, struct arena *arena)
{
    while (space && space->start < address)
        space = space->above;
    if (!space)
        return NULL;
    tree below = part_above(space->below, address, arena);
    return below == space->below ? space : node(below, space, space->above, arena);
}

static tree join(tree low, tree high, struct arena *arena)
{
    if (!low || !high)
        return low ? low : high;
    if (outranks(low, high))
        return node(low->below, low, join(low->above, high, arena), arena);
    return node(join(low, high->below, arena), high, high->above, arena);
}

/* Drops every mapping that overlaps `range`, which takes their place if it has an object. */
static tree replace(tree space, tree range, struct arena *arena)
{
    if (space && (!range->mapping->object || outranks(space, range))) {
        if (range->end <= space->start)
            return node(replace(space->below, range, arena), space, space->above, arena);
        if (range->start >= space->end)
            return node(space->below, space, replace(space->above, range, arena), arena);
    }
    tree low = part_below(space, range->start, arena), high = part_above(space, range->end, arena);
    if (!range->mapping->object)
        return join(low, high, arena);
    if ((low && outranks(low, range)) || (high && outranks(high, range)))
        return join(join(low, node(NULL, range, NULL, arena), arena), high, arena);
    return node(low, range, high, arena);
}

static tree put(tree space, struct mapping mapping, struct arena *arena)
{
    struct address_space range = {NULL, NULL, mapping.start, mapping.end,
                                  arena_copy(arena, &mapping, sizeof mapping)};
    return replace(space, &range, arena);
}

tree address_space_with(tree space, struct mapping mapping, struct arena *arena)
{
    if (mapping.end <= mapping.start)
        return space;
    const struct mapping *first = address_space_find(space, mapping.start);
    const struct mapping *last = address_space_find(space, mapping.end - 1);
    space = put(space, mapping, arena);
    if (first && first->start < mapping.start) {
        struct mapping rest = {first->start, mapping.start, first->offset, first->object};
        space = put(space, rest, arena);
    }
    if (last && last->end > mapping.end) {
        uint64_t offset = last->offset + (mapping.end - last->start);
        space = put(space, (struct mapping){mapping.end, last->end, offset, last->object}, arena);
    }
    return space;
}
