/* The kind of branch that an instruction of an object's code makes when it is taken. */
#pragma once

#include "arch/instruction.h"
#include "sample/branch.h"

enum branch_kind instruction_branch_kind(struct instruction instruction);
