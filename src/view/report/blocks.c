#include "view/report/blocks.h"

#include "base/hash_map.h"
#include "base/number.h"
#include "sample/branch_filter.h"

DEFINE_HASH_MAP(block_index_map, uint64_t, size_t, hash_u64, EQUAL_SCALARS)

/* Between two branches, execution cannot go backwards or leave its function. */
static bool is_straight(const struct site *start, const struct site *end)
{
    return start->location->object && start->location->object == end->location->object &&
           start->symbol == end->symbol && start->location->offset <= end->location->offset;
}

static int compare_blocks(const void *first, const void *second)
{
    const struct block *a = first, *b = second;
    int order = COMPARE(b->cycles, a->cycles);
    if (!order)
        order = object_compare(a->start->location->object, b->start->location->object);
    if (!order)
        order = COMPARE(a->start->location->offset, b->start->location->offset);
    return order ? order : COMPARE(a->end->location->offset, b->end->location->offset);
}

static bool leaves_branches_out(const struct session *session)
{
    const char *text = session->options.filter.branches;
    uint64_t filter = 0;
    if (text)
        error_free(branch_filter_parse(text, &filter));
    bool is_filtered = branch_filter_selects_types(filter);
    VECTOR_FOR_EACH (event, &session->recording->events)
        is_filtered |= !branch_filter_keeps_all_types(&(*event)->attr);
    return is_filtered;
}

struct error *block_table_check(const struct report *report)
{
    const char *name = report->session->recording->name;
    if (leaves_branches_out(report->session))
        return error_new("%s: --total-cycles needs every branch to tell the blocks between them; "
                         "record with -b or -j any, and filter no types",
                         name);
    VECTOR_FOR_EACH (entry, &report->profile->entries)
        if (entry->weight.period)
            return NULL;
    return error_new("%s: has no cycle counts; they need a processor that times its branches, or "
                     "a trace recorded with cs_etm/cycacc/",
                     name);
}

struct block_table block_table_make(const struct report *report, const struct report_table *table)
{
    const struct names *names = report->names;
    struct block_table result = {0};
    CLEANUP(block_index_map_release) struct block_index_map indexes = {0};
    VECTOR_FOR_EACH (entry, &report->profile->entries) {
        struct report_place place = report_place_of(report, entry->key.context);
        if (place.table != table || place.event)
            continue;
        result.cycles += entry->weight.period;
        struct block block = {&names->sites.items[names_own_site(names, entry->key.location)],
                              &names->sites.items[names_own_site(names, entry->key.target)]};
        if (!is_straight(block.start, block.end) ||
            report_standing_of(report, entry) != ENTRY_SHOWN)
            continue;
        bool added;
        struct block_index_map_entry *index = block_index_map_insert(
            &indexes, (uint64_t)entry->key.location << 32 | entry->key.target, &added);
        if (added)
            index->value = result.blocks.count;
        struct block *sum = vector_at_grown(&result.blocks, index->value);
        block.count = sum->count + entry->weight.count;
        block.cycles = sum->cycles + entry->weight.period;
        *sum = block;
    }
    vector_sort(&result.blocks, compare_blocks);
    while (result.blocks.count && !vector_last(&result.blocks)->cycles)
        result.blocks.count--;
    VECTOR_FOR_EACH (block, &result.blocks)
        result.average_cycles += block_average_cycles(block);
    return result;
}

void block_table_release(struct block_table *blocks)
{
    vector_release(&blocks->blocks);
}
