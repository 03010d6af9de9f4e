#include "task/address_space.h"

#include "base/hash.h"

/* A treap ordered by address. Priorities come from addresses, so equal histories give one shape. */
struct address_space {
    const struct address_space *below, *above;
    const struct mapping *mapping;
};

typedef const struct address_space *tree;

const struct mapping *address_space_find(tree space, uint64_t address)
{
    while (space) {
        if (address < space->mapping->start)
            space = space->below;
        else if (address >= space->mapping->end)
            space = space->above;
        else
            return space->mapping;
    }
    return NULL;
}

static tree node(tree below, const struct mapping *mapping, tree above, struct arena *arena)
{
    return arena_copy(arena, &(struct address_space){below, above, mapping},
                      sizeof(struct address_space));
}

static bool outranks(const struct mapping *a, const struct mapping *b)
{
    return hash_u64(a->start) > hash_u64(b->start);
}

/* The mappings that end at or before `address`. Unchanged subtrees are shared. */
static tree part_below(tree space, uint64_t address, struct arena *arena)
{
    while (space && space->mapping->end > address)
        space = space->below;
    if (!space)
        return NULL;
    tree above = part_below(space->above, address, arena);
    return above == space->above ? space : node(space->below, space->mapping, above, arena);
}

/* The mappings that start at or after `address`. */
static tree part_above(tree space, uint64_t address, struct arena *arena)
{
    while (space && space->mapping->start < address)
        space = space->above;
    if (!space)
        return NULL;
    tree below = part_above(space->below, address, arena);
    return below == space->below ? space : node(below, space->mapping, space->above, arena);
}

static tree join(tree low, tree high, struct arena *arena)
{
    if (!low || !high)
        return low ? low : high;
    if (outranks(low->mapping, high->mapping))
        return node(low->below, low->mapping, join(low->above, high, arena), arena);
    return node(join(low, high->below, arena), high->mapping, high->above, arena);
}

/* Drops every mapping that overlaps `range`, which takes their place if it has an object. */
static tree replace(tree space, const struct mapping *range, struct arena *arena)
{
    if (space && (!range->object || outranks(space->mapping, range))) {
        if (range->end <= space->mapping->start)
            return node(replace(space->below, range, arena), space->mapping, space->above, arena);
        if (range->start >= space->mapping->end)
            return node(space->below, space->mapping, replace(space->above, range, arena), arena);
    }
    tree low = part_below(space, range->start, arena), high = part_above(space, range->end, arena);
    if (!range->object)
        return join(low, high, arena);
    if ((low && outranks(low->mapping, range)) || (high && outranks(high->mapping, range)))
        return join(join(low, node(NULL, range, NULL, arena), arena), high, arena);
    return node(low, range, high, arena);
}

static tree put(tree space, struct mapping mapping, struct arena *arena)
{
    return replace(space, arena_copy(arena, &mapping, sizeof mapping), arena);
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
