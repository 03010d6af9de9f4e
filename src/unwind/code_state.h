/*
 * What a path through machine code has done to the registers and the stack, in terms of the
 * registers at its start. Only what prologues and epilogues do is followed. Other instructions can
 * be ignored, because a function restores every register of its caller that it changes.
 */
#pragma once

#include "arch/instruction.h"
#include "unwind/rule.h"

enum { MOST_STORES = 40 };

struct code_state {
    struct rule_place values[SLOT_PC + 1]; /* PLACE_IS, PLACE_AT or PLACE_UNKNOWN */
    struct {
        struct rule_place address, value;
    } stores[MOST_STORES];
    uint8_t store_count, stack_pointer;
};

void code_state_start(struct code_state *state, const struct register_layout *layout);

/* Has the effect of the one instruction in `code`. */
void code_state_apply(struct code_state *state, enum instruction_set isa, struct span code);

/* For the decoders. Loads and stores are relative to the stack pointer. */
void code_state_add(struct code_state *state, unsigned target, unsigned source, int64_t amount);
void code_state_forget(struct code_state *state, unsigned target);
void code_state_transfer(struct code_state *state, bool is_load, unsigned slot, int64_t offset);

void a64_apply(struct code_state *state, uint32_t word);
void a32_apply(struct code_state *state, uint32_t word);
void t16_apply(struct code_state *state, uint16_t halfword);
void t32_apply(struct code_state *state, uint16_t first, uint16_t second);
void riscv_apply(struct code_state *state, uint32_t word);
void riscv_compressed_apply(struct code_state *state, uint16_t halfword);
