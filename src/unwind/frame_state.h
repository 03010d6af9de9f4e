/* The registers of one frame, and the copy of the stack that a sample holds. */
#pragma once

#include "unwind/rule.h"

struct frame_state {
    const struct register_layout *layout;
    uint64_t values[SLOT_COUNT];
    uint64_t known;     /* a bit for each valid value */
    uint64_t cut_off;   /* a bit for each that is unknown because it was saved beyond the copy */
    uint64_t word_mask; /* addresses wrap at the word size */

    struct span stack;
    uint64_t stack_start;
    bool swap;
    bool ran_off_stack; /* set when something beyond the copy is needed */
};

static inline bool frame_state_get(struct frame_state *state, unsigned slot, uint64_t *value)
{
    if (LIKELY(slot < SLOT_COUNT && state->known >> slot & 1)) {
        *value = state->values[slot];
        return true;
    }
    state->ran_off_stack |= slot < SLOT_COUNT && state->cut_off >> slot & 1;
    return false;
}

static inline void frame_state_set(struct frame_state *state, unsigned slot, uint64_t value)
{
    state->values[slot] = value & state->word_mask;
    state->known |= UINT64_C(1) << slot;
}

static inline bool frame_state_read(struct frame_state *state, uint64_t address, uint64_t *value)
{
    uint64_t offset = address - state->stack_start;
    unsigned size = state->layout->word_size;
    if (UNLIKELY(offset >= state->stack.size || state->stack.size - offset < size)) {
        state->ran_off_stack |= address >= state->stack_start;
        return false;
    }
    const uint8_t *at = state->stack.data + offset;
    *value = size == 8 ? load_u64(at, state->swap) : load_u32(at, state->swap);
    return true;
}

/* Runs a DWARF expression, which starts with the CFA on its stack if that is known. */
bool frame_state_evaluate(struct span expression, struct frame_state *state, uint64_t *result);
