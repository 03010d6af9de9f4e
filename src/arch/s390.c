/* s390x's calls, returns and plain relative jumps. Compare-and-branch forms count as plain. */
#include "arch/instruction.h"

enum { LINK_REGISTER = 14, NEVER = 0, ALWAYS = 15 };
enum {
    OPCODE_BCR = 0x07,
    OPCODE_SVC = 0x0a,
    OPCODE_BASR = 0x0d,
    OPCODE_BAS = 0x4d,
    OPCODE_RELATIVE = 0xa7,
    OPCODE_RELATIVE_LONG = 0xc0,
};
enum { RELATIVE_ON_CONDITION = 4, RELATIVE_AND_SAVE = 5 };

struct instruction s390_classify(struct span code, uint64_t address)
{
    static const uint8_t sizes[] = {2, 4, 4, 6};
    if (!code.size || code.size < sizes[code.data[0] >> 6])
        return (struct instruction){0};
    uint8_t opcode = code.data[0];
    unsigned mask = code.data[1] >> 4, second = code.data[1] & 15;
    struct instruction instruction = {.size = sizes[opcode >> 6]};

    if (opcode == OPCODE_SVC) {
        instruction.kind = INSTRUCTION_SYSCALL;
    } else if (opcode == OPCODE_BAS || (opcode == OPCODE_BASR && second)) {
        instruction.kind = INSTRUCTION_INDIRECT_CALL;
    } else if (opcode == OPCODE_BCR && second && mask != NEVER) {
        instruction.kind = second == LINK_REGISTER ? INSTRUCTION_RETURN : INSTRUCTION_INDIRECT_JUMP;
        instruction.is_conditional = mask != ALWAYS;
    } else if ((opcode == OPCODE_RELATIVE || opcode == OPCODE_RELATIVE_LONG) &&
               (second == RELATIVE_AND_SAVE ||
                (second == RELATIVE_ON_CONDITION && mask != NEVER))) {
        int64_t halfwords = opcode == OPCODE_RELATIVE
                                ? (int16_t)load_u16(code.data + 2, !HOST_IS_BIG_ENDIAN)
                                : (int32_t)load_u32(code.data + 2, !HOST_IS_BIG_ENDIAN);
        instruction.target = address + (uint64_t)(2 * halfwords);
        instruction.kind = second == RELATIVE_AND_SAVE ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
        instruction.is_conditional = second == RELATIVE_ON_CONDITION && mask != ALWAYS;
    }
    return instruction;
}
