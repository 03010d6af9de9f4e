#include "unwind/code_reader.h"

#include "base/hash_map.h"
#include "base/vector.h"
#include "unwind/code_state.h"

enum { MOST_STEPS = 4096, MOST_PENDING = 256 };
#define NO_GOAL UINT64_MAX

DEFINE_HASH_MAP(offset_set, uint64_t, bool, hash_u64, EQUAL_SCALARS)

struct path {
    uint64_t at;
    bool must_branch; /* a conditional pop was taken to run, so the branch after it must too */
    struct code_state state;
};

/* Any path will do, because the stack is as deep at an instruction whichever way leads to it. */
struct search {
    const struct code_place *place;
    uint64_t goal; /* NO_GOAL: a return */
    VECTOR(struct path) pending;
    struct offset_set seen;
    struct code_state found;
    bool is_found, is_tail_call; /* an indirect tail call serves until a return is found */
};

static void search_release(struct search *search)
{
    vector_release(&search->pending);
    offset_set_release(&search->seen);
}

static bool is_unchanged(const struct code_state *state, unsigned slot)
{
    struct rule_place value = state->values[slot];
    return value.kind == PLACE_IS && value.base == slot && !value.offset;
}

static void note_exit(struct search *search, const struct code_state *state, bool is_jump)
{
    unsigned link = search->place->layout->link;
    bool pops_pc = !is_unchanged(state, SLOT_PC), is_tail_call = is_jump && !pops_pc;
    struct rule_place pc = state->values[pops_pc ? SLOT_PC : link];
    /* A path that ran on past a call that never returns has lost its return address. And without
     * an epilogue before it, an indirect jump may well be a switch. */
    if (search->goal != NO_GOAL || pc.kind == PLACE_UNKNOWN ||
        state->values[state->stack_pointer].kind != PLACE_IS ||
        (is_tail_call && (pc.kind != PLACE_AT || search->is_found)))
        return;
    search->found = *state;
    search->found.values[SLOT_PC] = pc;
    search->is_found = true;
    search->is_tail_call = is_tail_call;
}

static void take_jump(struct search *search, struct path *path, const struct instruction *jump)
{
    bool forks = jump->is_conditional && !path->must_branch;
    path->must_branch = false;
    if (!forks)
        path->at = jump->target;
    else if (search->pending.count < MOST_PENDING)
        vector_push(&search->pending, *path)->at = jump->target;
}

/* False where the path ends. */
static bool step(struct search *search, struct path *path)
{
    const struct code_place *place = search->place;
    struct span code = {place->code.data + path->at, place->code.size - path->at};
    struct instruction instruction = instruction_classify(place->isa, code, path->at);
    if (instruction.size != 2 && instruction.size != 4)
        return false;
    struct code_state *state = &path->state;
    bool leaves =
        instruction.kind == INSTRUCTION_RETURN || instruction.kind == INSTRUCTION_INDIRECT_JUMP;
    path->at += instruction.size;
    if (leaves && instruction.is_conditional && search->goal != NO_GOAL)
        return !path->must_branch;
    int32_t depth = state->values[state->stack_pointer].offset;
    code_state_apply(state, place->isa, (struct span){code.data, instruction.size});
    bool is_conditional = place->isa == ISA_A32 && code.data[3] < 0xe0;
    path->must_branch |= is_conditional && state->values[state->stack_pointer].offset != depth;
    if (leaves) {
        note_exit(search, state, instruction.kind == INSTRUCTION_INDIRECT_JUMP);
        return false;
    }
    if (instruction.kind == INSTRUCTION_CALL || instruction.kind == INSTRUCTION_INDIRECT_CALL)
        code_state_forget(state, place->layout->link);
    else if (instruction.kind == INSTRUCTION_JUMP)
        take_jump(search, path, &instruction);
    return instruction.kind == INSTRUCTION_JUMP || path->at != place->function_end;
}

static void follow(struct search *search, struct path *path)
{
    for (bool is_new; path->at < search->place->code.size && search->seen.count < MOST_STEPS;) {
        if (path->at == search->goal) {
            search->found = path->state;
            search->is_found = true;
            return;
        }
        offset_set_insert(&search->seen, path->at, &is_new);
        if (!is_new || !step(search, path))
            return;
    }
}

static bool run_search(struct search *search, uint64_t start)
{
    const struct code_place *place = search->place;
    if (place->isa != ISA_A64 && place->isa != ISA_A32 && place->isa != ISA_T32 &&
        place->isa != ISA_RISCV64)
        return false;
    struct path path = {start};
    code_state_start(&path.state, place->layout);
    if (search->goal == NO_GOAL && place->is_return_address)
        code_state_forget(&path.state, place->layout->link);
    vector_push(&search->pending, path);
    while (search->pending.count && (!search->is_found || search->is_tail_call)) {
        path = search->pending.items[--search->pending.count];
        follow(search, &path);
    }
    return search->is_found;
}

bool code_rule_from_epilogue(const struct code_place *place, struct rule *rule)
{
    CLEANUP(search_release) struct search search = {place, NO_GOAL};
    if (!run_search(&search, place->at))
        return false;
    *rule = (struct rule){RULE_DERIVED};
    for (unsigned slot = 0; slot <= SLOT_PC; slot++) {
        if (slot == place->layout->stack_pointer || !is_unchanged(&search.found, slot))
            rule->places[slot] = search.found.values[slot];
    }
    return true;
}

bool code_rule_from_prologue(const struct code_place *place, uint64_t start, struct rule *rule)
{
    CLEANUP(search_release) struct search search = {place, place->at};
    if (!run_search(&search, start))
        return false;
    const struct code_state *state = &search.found;
    unsigned sp = state->stack_pointer, link = place->layout->link;
    if (state->values[sp].kind != PLACE_IS || state->values[sp].base != sp)
        return false;
    int64_t size = -(int64_t)state->values[sp].offset;
    *rule = (struct rule){RULE_DERIVED};
    for (size_t i = 0; i < state->store_count; i++) {
        struct rule_place address = state->stores[i].address, value = state->stores[i].value;
        if (address.base == sp && size + address.offset >= 0 && value.kind == PLACE_IS &&
            !value.offset && rule->places[value.base].kind == PLACE_SAME)
            rule->places[value.base] = place_at(sp, size + address.offset);
    }
    rule->places[sp] = place_is(sp, size);
    bool is_saved = rule->places[link].kind != PLACE_SAME;
    rule->places[SLOT_PC] = is_saved ? rule->places[link] : place_is(link, 0);
    return is_saved || is_unchanged(state, link);
}
