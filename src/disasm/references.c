#include "disasm/references.h"

#include "base/text.h"

/* Compiled loops settle in a few passes. Code that does not is resolved within blocks only. */
enum { MOST_PASSES = 16 };

struct registers_state {
    bool is_reached;
    uint32_t known;
    uint64_t values[TRACKED_REGISTERS];
};

struct analysis {
    struct function_code *code;
    bool swaps_data;
    uint32_t *join_of_item; /* 1 + the index in `joins` of the state at a branch target, or 0 */
    struct registers_state *joins;
    uint32_t join_count;
    struct registers_state at_indirect_jumps; /* which are taken to lead to otherwise dead code */
    bool has_changed;
};

static void join(struct analysis *analysis, struct registers_state *into,
                 const struct registers_state *from)
{
    if (!from->is_reached)
        return;
    if (!into->is_reached) {
        *into = *from;
        analysis->has_changed = true;
        return;
    }
    uint32_t known = into->known & from->known;
    for (uint32_t rest = known; rest; rest &= rest - 1) {
        int number = __builtin_ctz(rest);
        if (into->values[number] != from->values[number])
            known &= ~(UINT32_C(1) << number);
    }
    analysis->has_changed |= known != into->known;
    into->known = known;
}

static bool read_literal(const struct analysis *analysis, struct code_item *item)
{
    const struct function_code *code = analysis->code;
    struct span bytes = object_code(code->object, function_code_offset(code, item->reference));
    struct cursor cursor = cursor_over(bytes, analysis->swaps_data);
    item->literal =
        item->effect.size == sizeof(uint64_t) ? cursor_u64(&cursor) : cursor_u32(&cursor);
    return !cursor.failed && item->effect.size <= sizeof(uint64_t);
}

static void execute(const struct analysis *analysis, struct code_item *item,
                    struct registers_state *state)
{
    const struct address_effect *effect = &item->effect;
    bool is_known = effect->use != ADDRESS_UNUSED &&
                    (effect->base == NO_REGISTER || (state->known >> effect->base & 1));
    if (is_known) {
        item->reference =
            effect->addend + (effect->base == NO_REGISTER ? 0 : state->values[effect->base]);
        if (item->isa == ISA_A32 || item->isa == ISA_T32 || item->isa == ISA_RISCV32)
            item->reference = (uint32_t)item->reference;
    }
    item->has_reference = is_known && effect->use != ADDRESS_PART;
    if (effect->use == ADDRESS_LITERAL)
        is_known = item->has_literal = item->has_literal || read_literal(analysis, item);

    enum instruction_kind kind = item->instruction.kind;
    if (kind == INSTRUCTION_CALL || kind == INSTRUCTION_INDIRECT_CALL ||
        kind == INSTRUCTION_SYSCALL)
        state->known &= ~call_clobbered_registers(item->isa);
    else if (kind != INSTRUCTION_JUMP)
        state->known &= ~effect->clobbered;
    if (is_known && effect->destination != NO_REGISTER) {
        state->known |= UINT32_C(1) << effect->destination;
        state->values[effect->destination] = item->has_literal ? item->literal : item->reference;
    }
}

static bool ends_flow(const struct code_item *item)
{
    enum instruction_kind kind = item->instruction.kind;
    return item->is_data || (!item->instruction.is_conditional &&
                             (kind == INSTRUCTION_JUMP || kind == INSTRUCTION_INDIRECT_JUMP ||
                              kind == INSTRUCTION_RETURN || kind == INSTRUCTION_EXCEPTION_RETURN));
}

static void run_pass(struct analysis *analysis)
{
    struct function_code *code = analysis->code;
    struct registers_state state = {.is_reached = true};
    bool follows_end = false;
    for (size_t i = 0; i < code->items.count; i++) {
        struct code_item *item = &code->items.items[i];
        bool is_filler = item->is_data || text_starts_with(item->text, "nop");
        if (analysis->join_of_item[i]) {
            struct registers_state *joined = &analysis->joins[analysis->join_of_item[i] - 1];
            join(analysis, joined, &state);
            state = *joined;
        } else if (follows_end && !is_filler) {
            state = analysis->at_indirect_jumps;
        }
        follows_end = ends_flow(item) || (follows_end && is_filler && !state.is_reached);
        execute(analysis, item, &state);
        if (item->target_index != NO_INDEX && analysis->join_of_item[item->target_index])
            join(analysis, &analysis->joins[analysis->join_of_item[item->target_index] - 1],
                 &state);
        else if (item->instruction.kind == INSTRUCTION_INDIRECT_JUMP)
            join(analysis, &analysis->at_indirect_jumps, &state);
        if (ends_flow(item)) {
            state.is_reached = false;
            state.known = 0;
        }
    }
}

/* Without a register to follow, one pass is enough and no state need be kept. */
static void find_joins(struct analysis *analysis)
{
    bool sets_registers = false;
    VECTOR_FOR_EACH (item, &analysis->code->items)
        sets_registers |= item->effect.use && item->effect.destination != NO_REGISTER;
    VECTOR_FOR_EACH (item, &analysis->code->items) {
        if (!sets_registers || item->target_index == NO_INDEX ||
            analysis->join_of_item[item->target_index])
            continue;
        analysis->join_of_item[item->target_index] = ++analysis->join_count;
    }
    analysis->joins = NEW_ARRAY(struct registers_state, analysis->join_count);
}

static void make_direct(const struct function_code *code, struct code_item *item)
{
    bool is_call = item->instruction.kind == INSTRUCTION_INDIRECT_CALL;
    item->instruction.kind = is_call ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
    item->instruction.target = item->reference;
    item->target_index = function_code_find(code, item->reference);
    item->has_reference = false;
}

void references_resolve(struct function_code *code)
{
    AUTO_FREE uint32_t *join_of_item = NEW_ARRAY(uint32_t, code->items.count);
    struct analysis analysis = {code, object_machine(code->object).big_endian != HOST_IS_BIG_ENDIAN,
                                join_of_item};
    find_joins(&analysis);
    unsigned passes = 0;
    do {
        if (++passes >= MOST_PASSES) {
            for (uint32_t i = 0; i < analysis.join_count; i++)
                analysis.joins[i] = (struct registers_state){.is_reached = true};
            analysis.at_indirect_jumps = (struct registers_state){.is_reached = true};
        }
        analysis.has_changed = false;
        run_pass(&analysis);
    } while (analysis.has_changed);
    free(analysis.joins);

    VECTOR_FOR_EACH (item, &code->items) {
        code->adds_pc_to_literals |= item->effect.adds_pc;
        if (item->has_reference && item->effect.use == ADDRESS_BRANCH)
            make_direct(code, item);
    }
}
