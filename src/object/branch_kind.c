#include "object/branch_kind.h"

enum branch_kind instruction_branch_kind(struct instruction instruction)
{
    switch (instruction.kind) {
    case INSTRUCTION_JUMP:
        return instruction.is_conditional ? BRANCH_CONDITIONAL_JUMP : BRANCH_JUMP;
    case INSTRUCTION_CALL:
        return BRANCH_CALL;
    case INSTRUCTION_INDIRECT_JUMP:
        return BRANCH_INDIRECT_JUMP;
    case INSTRUCTION_INDIRECT_CALL:
        return BRANCH_INDIRECT_CALL;
    case INSTRUCTION_RETURN:
        return BRANCH_RETURN;
    case INSTRUCTION_SYSCALL:
        return BRANCH_SYSCALL;
    case INSTRUCTION_SYSCALL_RETURN:
        return BRANCH_SYSCALL_RETURN;
    case INSTRUCTION_EXCEPTION_RETURN:
        return BRANCH_EXCEPTION_RETURN;
    default:
        return BRANCH_NONE;
    }
}
