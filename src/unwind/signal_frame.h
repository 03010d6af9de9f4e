/*
 * A signal handler returns to a few instructions that call sigreturn, with the interrupted
 * registers on the stack. Their unwind data is often missing or wrong, so they are known by sight.
 */
#pragma once

#include "arch/instruction.h"
#include "unwind/rule.h"

enum { LONGEST_TRAMPOLINE = 9 };

/* If `code` starts with such a trampoline, fills `rule` and returns its size; otherwise 0. */
size_t signal_frame_rule(enum instruction_set isa, struct span code, struct rule *rule);
