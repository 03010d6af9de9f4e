/*
 * Rules read from machine code, for Arm and RISC-V functions that have no unwind data. Both calls
 * give up after a few thousand instructions.
 */
#pragma once

#include "arch/instruction.h"
#include "unwind/rule.h"

struct code_place {
    struct span code; /* all that may be read, such as a segment */
    uint64_t at;      /* an offset in it */
    enum instruction_set isa;
    const struct register_layout *layout;
    bool is_return_address;
};

/* Follows the code from the place to a return, and sees what that takes off the stack. */
bool code_rule_from_epilogue(const struct code_place *place, struct rule *rule);

/* Follows it from the function's start to the place: for functions that never return. */
bool code_rule_from_prologue(const struct code_place *place, uint64_t start, struct rule *rule);
