/* Lays a recording's samples, runs and branches over a function's instructions. */
#include "view/annotate/listing_parts.h"

static uint32_t index_at(const struct function_code *code, struct place place)
{
    return place.object == code->object
               ? function_code_find(code, place.offset - code->start + code->address)
               : NO_INDEX;
}

/* Visits the rows of a table whose place lies in the function, with that instruction's index. */
#define FOR_EACH_ROW_IN(code, row, index, table, member) \
    for (__typeof__(*(table)->items) *row = \
             (table)->count ? &(table)->items[CODE_TABLE_FIND( \
                                  table, member, ((struct place){(code)->object, (code)->start}))] \
                            : NULL; \
         row && row < (table)->items + (table)->count && \
         ((index) = index_at(code, row->member)) != NO_INDEX; \
         row++)

static void add_hits(struct listing *listing, const struct function_code *code)
{
    uint32_t index;
    FOR_EACH_ROW_IN (code, hit, index, &listing->counts->hits, place) {
        code_weight_add(&listing->instructions.items[index].weights[hit->column], hit->weight);
        code_weight_add(&listing->totals[hit->column], hit->weight);
    }
}

static void add_executions(struct listing *listing, const struct function_code *code)
{
    uint64_t before = 0;
    VECTOR_FOR_EACH (instruction, &listing->instructions) {
        struct place place = {code->object, instruction->address - code->address + code->start};
        instruction->flow.executions = code_counts_executions(listing->counts, place);
        instruction->starts_block |= instruction->flow.executions != before;
        before = instruction->flow.executions;
        listing->has_executions |= before || listing->counts->is_exact;
    }
}

static void add_ranges(struct listing *listing, const struct function_code *code)
{
    uint32_t index, timed_index = NO_INDEX;
    uint64_t instructions = 0, cycles = 0;
    FOR_EACH_ROW_IN (code, range, index, &listing->counts->ranges, last) {
        struct listing_flow *flow = &listing->instructions.items[index].flow;
        if (!range->runs_on)
            flow->taken += range->tally.count;
        uint32_t first = index_at(code, (struct place){code->object, range->first});
        if (first == NO_INDEX || !range->tally.timed)
            continue;
        if (index != timed_index)
            instructions = cycles = 0;
        timed_index = index;
        instructions += range->tally.timed * (index - first + 1);
        cycles += range->tally.cycles;
        flow->instructions_per_cycle = cycles ? (double)instructions / (double)cycles : 0;
        listing->has_cycles = true;
    }
}

static void add_edges(struct listing *listing, const struct function_code *code)
{
    uint32_t index;
    FOR_EACH_ROW_IN (code, edge, index, &listing->counts->edges, from) {
        struct listing_instruction *instruction = &listing->instructions.items[index];
        if (branch_kind_leaves_program(edge->kind))
            continue;
        branch_tally_add(&instruction->flow.leaving, &edge->tally);
        listing->has_cycles |= edge->tally.timed > 0;
        if (instruction->kind != LISTING_INDIRECT_JUMP &&
            instruction->kind != LISTING_INDIRECT_CALL)
            continue;
        branch_targets_add(&instruction->flow.targets, edge);
        uint32_t target = index_at(code, edge->to);
        if (target != NO_INDEX && instruction->kind == LISTING_INDIRECT_JUMP) {
            listing->instructions.items[target].is_jump_target = true;
            listing->instructions.items[target].starts_block = true;
        }
    }
    VECTOR_FOR_EACH (instruction, &listing->instructions)
        branch_targets_sort(&instruction->flow.targets);
}

void listing_add_counts(struct listing *listing, const struct function_code *code)
{
    add_hits(listing, code);
    add_executions(listing, code);
    add_ranges(listing, code);
    add_edges(listing, code);
}
