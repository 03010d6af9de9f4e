/* What kind of branch a recording's entry was, where the recording does not say. */
#pragma once

#include "arch/instruction.h"
#include "object/branch_kind.h"
#include "sample/branch.h"
#include "sample/location.h"

/* A plain instruction of size 0 if the bytes are not to be had. A target is an offset too. */
struct instruction object_instruction(struct object *object, uint64_t offset);
struct instruction location_instruction(const struct location *location);

/*
 * The saved type if there is one, else `from_kind`, the kind of the instruction that the branch
 * left, unless the change of privilege level shows that it was interrupted. BRANCH_NONE is unknown.
 */
enum branch_kind branch_kind_settle(enum branch_kind saved, enum branch_kind from_kind,
                                    const struct location *from, const struct location *to);

/* The three in one. It reads the binary, so call it once for each distinct branch. */
enum branch_kind branch_kind_between(enum branch_kind saved, const struct location *from,
                                     const struct location *to);
