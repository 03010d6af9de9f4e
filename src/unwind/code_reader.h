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
    uint64_t function_end; /* 0 if it is not known */
};

/* Follows the code from the place to a return. On failure, `rule` is left alone. */
bool code_rule_from_epilogue(const struct code_place *place, struct rule *rule);

/* Follows it from the function's start to the place, which also works if it never returns. */
bool code_rule_from_prologue(const struct code_place *place, uint64_t start, struct rule *rule);
