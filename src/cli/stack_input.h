/* Reading recordings into a stack set, for the commands that draw or export stacks. */
#pragma once

#include "cli/common_options.h"
#include "view/stacks/stack_set.h"

/* Adds the recording, and logs what is wrong with its samples. */
struct error *stack_input_add(struct stack_set *set, const struct invocation *invocation,
                              struct session_options options);

/* By its name, with or without modifiers; the first if `name` is NULL. Fails without samples. */
struct error *stack_input_find_event(const struct stack_set *set, const char *name,
                                     uint32_t *event);
