#include "view/browse/flame.h"

#include "base/hash.h"

/* More than any terminal has columns. */
enum { NARROWEST_FRAME_DIVISOR = 2000 };

static uint64_t key_of_site(const struct names *names, uint32_t site)
{
    const struct function *function = names_function_at(names, site);
    return hash_pair(hash_pointer(function->object) + function->offset,
                     function->is_inlined && function->name ? hash_text(function->name) : 0);
}

static bool follows_trail(const struct names *names, struct call_path path,
                          const flame_trail *trail)
{
    for (size_t i = 0; i < trail->count; i++) {
        if (i == path.count ||
            key_of_site(names, path.first[(ptrdiff_t)i * path.step]) != trail->items[i])
            return false;
    }
    return true;
}

static bool has_kept_site(const struct report *report, struct path path)
{
    for (uint32_t i = 0; i < path.count; i++) {
        if (report_keeps_site(report, path.sites[i]))
            return true;
    }
    return false;
}

/* Returns their period. */
static uint64_t gather_paths(struct flame *flame, const struct report *report,
                             const struct report_table *table)
{
    const struct names *names = report->names;
    uint64_t period = flame->whole_period = 0;
    for (size_t i = 0; table && i < table->entries.count; i++) {
        const struct profile_entry *entry =
            &report->profile->entries.items[table->entries.items[i]];
        struct path path = names->paths[entry->key.stack];
        if (!path.count)
            path = (struct path){&names->of_location[entry->key.location].own, 1};
        if (report_place_of(report, entry->key.context).event || !has_kept_site(report, path))
            continue;
        flame->whole_period += entry->weight.period;
        struct call_path way = flame->is_inverted ? call_path_from_leaf(path, entry->weight)
                                                  : call_path_from_root(path, entry->weight);
        if (follows_trail(names, way, &flame->zoom)) {
            vector_push(&flame->tree.paths, way);
            period += entry->weight.period;
        }
    }
    return period;
}

void flame_build(struct flame *flame, const struct explorer *explorer)
{
    const struct report *report = explorer->report;
    flame->names = report->names;
    uint64_t period = gather_paths(flame, report, explorer_table(explorer));
    if (!flame->tree.paths.count && flame->zoom.count) {
        flame->zoom.count = 0;
        period = gather_paths(flame, report, explorer_table(explorer));
    }
    CLEANUP(call_labels_release)
    struct call_labels labels = call_labels_make(report->names, CALL_KEY_FUNCTION, false);
    call_tree_build(&flame->tree, &labels,
                    (struct call_threshold){period / NARROWEST_FRAME_DIVISOR});
}

void flame_release(struct flame *flame)
{
    call_tree_release(&flame->tree);
    vector_release(&flame->zoom);
}

void flame_trail_to(const struct flame *flame, uint32_t node, flame_trail *trail)
{
    const struct call_node *nodes = flame->tree.nodes.items;
    trail->count = 0;
    for (uint32_t at = node; at; at = nodes[at].parent)
        vector_push(trail, 0);
    for (size_t i = trail->count; i--; node = nodes[node].parent)
        trail->items[i] = key_of_site(flame->names, nodes[node].site);
}

uint32_t flame_follow(const struct flame *flame, const flame_trail *trail)
{
    const struct call_node *nodes = flame->tree.nodes.items;
    uint32_t node = 0;
    VECTOR_FOR_EACH (key, trail) {
        uint32_t child = nodes[node].first_child, end = child + nodes[node].child_count;
        while (child < end && key_of_site(flame->names, nodes[child].site) != *key)
            child++;
        if (child == end)
            break;
        node = child;
    }
    return node;
}

bool flame_matches(const struct flame *flame, uint32_t node, const char *text)
{
    if (!node || !text)
        return false;
    const char *name = names_function_at(flame->names, flame->tree.nodes.items[node].site)->name;
    return name && strstr(name, text);
}

uint64_t flame_matching_period(const struct flame *flame, uint32_t node, const char *text)
{
    const struct call_node *at = &flame->tree.nodes.items[node];
    if (flame_matches(flame, node, text))
        return at->total.period;
    uint64_t period = 0;
    for (uint32_t i = 0; i < at->child_count; i++)
        period += flame_matching_period(flame, at->first_child + i, text);
    return period;
}
