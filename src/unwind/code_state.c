#include "unwind/code_state.h"

void code_state_start(struct code_state *state, const struct register_layout *layout)
{
    *state = (struct code_state){.stack_pointer = layout->stack_pointer};
    for (unsigned slot = 0; slot <= SLOT_PC; slot++)
        state->values[slot] = place_is(slot, 0);
}

void code_state_forget(struct code_state *state, unsigned target)
{
    state->values[target] = (struct rule_place){PLACE_UNKNOWN};
}

static struct rule_place plus(struct rule_place value, int64_t amount)
{
    if (value.kind == PLACE_IS)
        return place_is(value.base, value.offset + amount);
    return amount ? (struct rule_place){PLACE_UNKNOWN} : value;
}

void code_state_add(struct code_state *state, unsigned target, unsigned source, int64_t amount)
{
    state->values[target] = plus(state->values[source], amount);
}

/* The count if nothing was stored there. */
static size_t find_store(const struct code_state *state, struct rule_place address)
{
    size_t at = 0;
    while (at < state->store_count && (state->stores[at].address.base != address.base ||
                                       state->stores[at].address.offset != address.offset))
        at++;
    return at;
}

void code_state_transfer(struct code_state *state, bool is_load, unsigned slot, int64_t offset)
{
    struct rule_place address = plus(state->values[state->stack_pointer], offset);
    size_t at = find_store(state, address);
    if (address.kind != PLACE_IS) {
        if (is_load)
            code_state_forget(state, slot);
    } else if (is_load) {
        state->values[slot] = at < state->store_count ? state->stores[at].value
                                                      : place_at(address.base, address.offset);
    } else if (at < MOST_STORES) { /* a prologue's stores come first, and they are what matters */
        state->stores[at].address = address;
        state->stores[at].value = state->values[slot];
        state->store_count += at == state->store_count;
    }
}

void code_state_apply(struct code_state *state, enum instruction_set isa, struct span code)
{
    uint16_t first = load_u16(code.data, HOST_IS_BIG_ENDIAN);
    if (code.size == 2) {
        (isa == ISA_T32 ? t16_apply : riscv_compressed_apply)(state, first);
        return;
    }
    uint32_t word = load_u32(code.data, HOST_IS_BIG_ENDIAN);
    if (isa == ISA_T32)
        t32_apply(state, first, (uint16_t)(word >> 16));
    else
        (isa == ISA_A64 ? a64_apply : isa == ISA_A32 ? a32_apply : riscv_apply)(state, word);
}
