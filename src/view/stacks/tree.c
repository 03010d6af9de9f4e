/* Adds stacks to a set's tree. */
#include "view/stacks/builder.h"

static uint32_t add_node(struct stack_set *set, uint32_t parent, uint32_t frame)
{
    vector_push(&set->nodes, (struct stack_node){parent, frame});
    vector_push(&set->builder->first_children, (struct first_child){0});
    return (uint32_t)set->nodes.count - 1;
}

static uint64_t child_key(uint32_t parent, uint32_t frame)
{
    return (uint64_t)parent << 32 | frame;
}

uint32_t stack_set_child(struct stack_set *set, uint32_t parent, uint32_t frame)
{
    struct stack_set_builder *builder = set->builder;
    struct first_child first = builder->first_children.items[parent];
    if (!first.node) {
        first = (struct first_child){add_node(set, parent, frame), frame};
        builder->first_children.items[parent] = first;
    }
    if (first.frame == frame)
        return first.node;
    uint32_t *later =
        &child_map_insert(&builder->later_children, child_key(parent, frame), NULL)->value;
    return *later ? *later : (*later = add_node(set, parent, frame));
}

/* Goes on for as long as the next node is likely to be at hand, then starts loading it. */
static void advance(struct stack_set *set, const uint32_t *frame_of_site, struct descent *descent)
{
    const struct stack_set_builder *builder = set->builder;
    uint32_t node = *descent->node, parent;
    do {
        parent = node;
        node = stack_set_child(set, parent, frame_of_site[descent->sites[--descent->left]]);
    } while (descent->left && (node == parent + 1 || node + 1 == set->nodes.count));
    *descent->node = node;
    if (!descent->left)
        return;
    memory_prefetch(&builder->first_children.items[node]);
    child_map_prefetch(&builder->later_children,
                       child_key(node, frame_of_site[descent->sites[descent->left - 1]]));
}

void stack_set_descend(struct stack_set *set, const uint32_t *frame_of_site,
                       struct descent *descents, size_t count)
{
    while (count) {
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            advance(set, frame_of_site, &descents[i]);
            if (descents[i].left)
                descents[kept++] = descents[i];
        }
        count = kept;
    }
}
