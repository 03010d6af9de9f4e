#include "dwarf/function_index.h"

#include "base/log.h"

enum {
    DEEPEST_INLINING = 1024,
    CODE_ATTRIBUTES = 1U << ATTRIBUTE_LOW_PC | 1U << ATTRIBUTE_RANGES,
    NESTED_FUNCTION = -1,
};

struct inline_tree {
    VECTOR(struct scope) scopes;
    VECTOR(range_table) levels; /* the ranges of the scopes at each depth, from depth 1 */
    bool is_too_deep;
};

void function_index_read(struct function_index *index, struct unit *unit)
{
    index->unit = unit;
    unit_read_root(unit, NULL);
    /* Functions also sit inside classes and other functions, so no subtree can be skipped. */
    for (struct cursor cursor = unit_cursor(unit, unit->entries_offset);
         cursor_remaining(&cursor);) {
        uint64_t offset = unit->end_offset - cursor_remaining(&cursor);
        const struct abbreviation *abbreviation = unit_next_entry(unit, &cursor);
        if (!abbreviation)
            continue;
        if (abbreviation->tag != DW_TAG_subprogram ||
            !(abbreviation->attributes & CODE_ATTRIBUTES)) {
            unit_skip_entry(unit, &cursor, abbreviation);
            continue;
        }
        struct entry entry;
        unit_read_entry(unit, &cursor, abbreviation, &entry);
        entry_add_ranges(unit, &entry, index->functions.count, &index->ranges);
        vector_push(&index->functions, (struct function){offset});
    }
    range_table_sort(&index->ranges);
}

static uint32_t add_inlined_call(struct inline_tree *tree, const struct unit *unit,
                                 const struct entry *entry, uint64_t offset, uint32_t parent)
{
    uint32_t number = (uint32_t)tree->scopes.count;
    struct scope scope = {
        .entry_offset = offset,
        .parent = parent,
        .depth = tree->scopes.items[parent].depth + 1,
        .call_file = (uint32_t)entry_number(entry, ATTRIBUTE_CALL_FILE),
        .call_line = (uint32_t)entry_number(entry, ATTRIBUTE_CALL_LINE),
        .call_discriminator = (uint32_t)entry_number(entry, ATTRIBUTE_DISCRIMINATOR),
    };
    if (scope.depth > DEEPEST_INLINING) {
        tree->is_too_deep = true;
        return parent;
    }
    vector_push(&tree->scopes, scope);
    entry_add_ranges(unit, entry, number, vector_at_grown(&tree->levels, scope.depth - 1));
    return number;
}

static struct inline_tree *inline_tree_read(const struct unit *unit, uint64_t function_offset)
{
    struct inline_tree *tree = NEW(struct inline_tree);
    vector_push(&tree->scopes, (struct scope){.entry_offset = function_offset});
    if (!debug_file_spend(unit->file, 0))
        return tree;
    /* For each entry whose children are being read, the scope that they belong to. */
    AUTO_VECTOR VECTOR(int64_t) open = {0};
    struct cursor cursor = unit_cursor(unit, function_offset);
    do {
        uint64_t offset = unit->end_offset - cursor_remaining(&cursor);
        const struct abbreviation *abbreviation = unit_next_entry(unit, &cursor);
        if (!abbreviation) {
            open.count -= open.count > 0;
            continue;
        }
        int64_t scope = open.count ? *vector_last(&open) : 0;
        if (abbreviation->tag == DW_TAG_subprogram && open.count)
            scope = NESTED_FUNCTION;
        if (abbreviation->tag == DW_TAG_inlined_subroutine && scope != NESTED_FUNCTION) {
            struct entry entry;
            unit_read_entry(unit, &cursor, abbreviation, &entry);
            scope = add_inlined_call(tree, unit, &entry, offset, (uint32_t)scope);
        } else {
            unit_skip_entry(unit, &cursor, abbreviation);
        }
        if (abbreviation->has_children)
            vector_push(&open, scope);
    } while (open.count && !cursor.failed);
    debug_file_spend(unit->file, unit->end_offset - cursor_remaining(&cursor) - function_offset);
    VECTOR_FOR_EACH (level, &tree->levels)
        range_table_sort(level);
    if (tree->is_too_deep)
        log_warning("%s: a function's calls are inlined more than %d deep, and the deeper ones are "
                    "not shown",
                    unit->file->elf->path, DEEPEST_INLINING);
    return tree;
}

static void inline_tree_free(struct inline_tree *tree)
{
    VECTOR_FOR_EACH (level, &tree->levels)
        vector_release(level);
    vector_release(&tree->levels);
    vector_release(&tree->scopes);
    free(tree);
}

void function_index_release(struct function_index *index)
{
    VECTOR_FOR_EACH (function, &index->functions) {
        if (function->tree)
            inline_tree_free(function->tree);
    }
    vector_release(&index->functions);
    vector_release(&index->ranges);
}

static const struct inline_tree *function_tree(const struct unit *unit, struct function *function)
{
    struct inline_tree *known = function->tree;
    if (known)
        return known;
    struct inline_tree *made = inline_tree_read(unit, function->entry_offset);
    if (atomic_compare_exchange_strong(&function->tree, &known, made))
        return made;
    inline_tree_free(made);
    return known;
}

const struct scope *function_index_find(const struct function_index *index, uint64_t address,
                                        const struct scope **scopes)
{
    const struct address_range *range = range_table_find(&index->ranges, address);
    if (!range)
        return NULL;
    const struct inline_tree *tree =
        function_tree(index->unit, &index->functions.items[range->value]);
    *scopes = tree->scopes.items;
    /* From the inside, because compilers do not always keep a call within its parent's ranges. */
    for (size_t level = tree->levels.count; level > 0; level--) {
        range = range_table_find(&tree->levels.items[level - 1], address);
        if (range)
            return &tree->scopes.items[range->value];
    }
    return tree->scopes.items;
}
