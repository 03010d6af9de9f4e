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
