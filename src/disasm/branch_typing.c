#include "disasm/branch_typing.h"

#include "object/object.h"

struct instruction object_instruction(struct object *object, uint64_t offset)
{
    if (!object)
        return (struct instruction){0};
    return instruction_classify(object_instruction_set(object, offset), object_code(object, offset),
                                offset);
}

struct instruction location_instruction(const struct location *location)
{
    return object_instruction(location->key.object, location->key.offset);
}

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

enum branch_kind branch_kind_settle(enum branch_kind saved, enum branch_kind from_kind,
                                    const struct location *from, const struct location *to)
{
    if (saved != BRANCH_NONE)
        return saved;
    bool enters_kernel = from->key.cpu_mode == CPU_MODE_USER && to->key.cpu_mode == CPU_MODE_KERNEL;
    if (!enters_kernel || from_kind == BRANCH_SYSCALL)
        return from_kind;
    /* Without the code, a system call and an interrupt look alike. */
    bool has_code = from->key.object && object_code(from->key.object, from->key.offset).size;
    return has_code ? BRANCH_INTERRUPT : BRANCH_NONE;
}

enum branch_kind branch_kind_between(enum branch_kind saved, const struct location *from,
                                     const struct location *to)
{
    if (saved != BRANCH_NONE)
        return saved;
    return branch_kind_settle(saved, instruction_branch_kind(location_instruction(from)), from, to);
}
