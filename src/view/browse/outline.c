#include "view/browse/outline.h"

#include "base/number.h"
#include "base/percent.h"

/* One making of the lines, which may also open some. */
struct walk {
    struct outline *outline;
    bool opens_all;
    uint64_t opened_key; /* this line and all below it; 0 for none */
    struct buffer label;
};

static void forget_trees(struct outline *outline)
{
    HASH_MAP_FOR_EACH (tree, &outline->trees)
        free(tree->value);
    outline_trees_release(&outline->trees);
    outline->trees = (struct outline_trees){0};
}

/* The threshold is a share of the row, so that light rows have trees too. */
static const struct call_node *tree_of(struct outline *outline, const struct report_row *row)
{
    bool is_new;
    struct call_node **nodes = &outline_trees_insert(&outline->trees, row, &is_new)->value;
    if (is_new) {
        double share = outline->report->options.call_graph.threshold / 100;
        struct call_threshold threshold = {
            (uint64_t)((double)row->sums[0].children.period * share)};
        struct call_tree *tree = &outline->scratch;
        report_row_calls(outline->report, outline->table, row, 0, outline->calls, threshold, tree);
        *nodes = memory_copy(tree->nodes.items, tree->nodes.count * sizeof **nodes);
    }
    return *nodes;
}

/* Adds the line, and returns whether it is open. */
static bool add_line(struct outline *outline, struct outline_line line, bool folds, bool opens,
                     bool starts_open)
{
    if (folds && opens)
        outline_keys_insert(&outline->is_open, line.key, NULL)->value = true;
    const struct outline_keys_entry *choice = outline_keys_find(&outline->is_open, line.key);
    if (folds)
        line.fold = (choice ? choice->value : starts_open) ? FOLD_OPEN : FOLD_CLOSED;
    vector_push(&outline->lines, line);
    return line.fold == FOLD_OPEN;
}

static uint64_t key_of_node(struct walk *walk, uint64_t above, const struct call_node *node)
{
    const struct report *report = walk->outline->report;
    walk->label.size = 0;
    call_labels_format(&walk->label, &report->labels, node->site);
    const struct object *object = names_function_at(report->names, node->site)->object;
    return hash_pair(above ^ hash_pointer(object), hash_text(buffer_string(&walk->label)));
}

static void add_branches(struct walk *walk, const struct call_node *nodes,
                         const struct call_node *fork, struct outline_line above, bool opens)
{
    for (uint32_t i = 0; i < fork->child_count; i++) {
        const struct call_node *node = &nodes[fork->first_child + i];
        struct outline_line line = {key_of_node(walk, above.key, node), above.row, node,
                                    fork->total.period, (uint16_t)(above.depth + 1)};
        bool opens_this = opens || line.key == walk->opened_key;
        bool is_only_root = fork == nodes && fork->child_count == 1;
        if (!add_line(walk->outline, line, node->child_count, opens_this, is_only_root))
            continue;
        for (line.goes_on = true; call_node_sole_child(nodes, line.node);) {
            line.node = &nodes[line.node->first_child];
            line.key = key_of_node(walk, line.key, line.node);
            vector_push(&walk->outline->lines, line);
            opens_this |= line.key == walk->opened_key;
        }
        add_branches(walk, nodes, line.node, line, opens_this);
    }
}

static uint64_t key_of_row(const struct report_layout *layout, const struct report_row *row)
{
    uint64_t key = row->level;
    for (unsigned i = 0; i < layout->key_count; i++) {
        const struct cell *cell = row->cells[i];
        if (cell)
            key = hash_pair(key ^ hash_pointer(cell->symbol), hash_bytes(cell->text, cell->length));
    }
    return key;
}

static void add_rows(struct walk *walk, struct report_row *const *rows, size_t count, bool opens)
{
    struct outline *outline = walk->outline;
    const struct report_table *table = outline->table;
    for (size_t i = 0; i < count; i++) {
        const struct report_row *row = rows[i];
        if (!report_row_is_shown(outline->report, table, row))
            continue;
        struct outline_line line = {key_of_row(&table->layout, row), row, .depth = row->level};
        bool opens_this = opens || line.key == walk->opened_key ||
                          (walk->opens_all && percent_of(row->sums[0].children.period,
                                                         table->events.items[0].period) >=
                                                  outline->report->options.call_graph.threshold);
        bool has_tree = row->last_member && row->depth;
        if (!add_line(outline, line, row->child_count || has_tree, opens_this, false))
            continue;
        if (row->child_count) {
            add_rows(walk, row->children, row->child_count, opens_this && !walk->opens_all);
        } else {
            const struct call_node *nodes = tree_of(outline, row);
            add_branches(walk, nodes, nodes, line, opens_this);
        }
    }
}

static void make_lines(struct walk walk)
{
    const struct report_table *table = walk.outline->table;
    walk.outline->lines.count = 0;
    if (table)
        add_rows(&walk, table->rows.items, table->rows.count, false);
    buffer_release(&walk.label);
}

void outline_load(struct outline *outline, const struct report *report,
                  const struct report_table *table, enum row_calls calls)
{
    forget_trees(outline);
    outline->report = report;
    outline->table = table;
    outline->calls = calls;
    make_lines((struct walk){outline});
}

void outline_release(struct outline *outline)
{
    forget_trees(outline);
    outline_keys_release(&outline->is_open);
    call_tree_release(&outline->scratch);
    vector_release(&outline->lines);
}

void outline_set_open(struct outline *outline, size_t line, bool is_open)
{
    outline_keys_insert(&outline->is_open, outline->lines.items[line].key, NULL)->value = is_open;
    make_lines((struct walk){outline});
}

void outline_open_below(struct outline *outline, size_t line)
{
    make_lines((struct walk){outline, .opened_key = outline->lines.items[line].key});
}

void outline_open_all(struct outline *outline)
{
    make_lines((struct walk){outline, .opens_all = true});
}

void outline_close_all(struct outline *outline)
{
    outline_keys_release(&outline->is_open);
    outline->is_open = (struct outline_keys){0};
    make_lines((struct walk){outline});
}

size_t outline_find(const struct outline *outline, uint64_t key)
{
    VECTOR_FOR_EACH (line, &outline->lines) {
        if (line->key == key)
            return (size_t)(line - outline->lines.items);
    }
    return SIZE_MAX;
}

size_t outline_top_of(const struct outline *outline, size_t line)
{
    while (outline->lines.items[line].depth)
        line--;
    return line;
}
