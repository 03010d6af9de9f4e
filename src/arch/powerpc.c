/* PowerPC's branches. */
#include "arch/instruction.h"

#include "base/number.h"

enum { OPCODE_PREFIX = 1, OPCODE_BC = 16, OPCODE_SC = 17, OPCODE_B = 18, OPCODE_EXTENDED = 19 };
enum { EXTENDED_BCLR = 16, EXTENDED_RFID = 18, EXTENDED_BCCTR = 528, EXTENDED_BCTAR = 560 };
enum { LINKS = 1, IS_ABSOLUTE = 2, OPTIONS_ALWAYS = 0x14 };

static enum instruction_kind extended_kind(uint32_t word)
{
    switch (bits_extract(word, 1, 10)) {
    case EXTENDED_BCLR:
        return word & LINKS ? INSTRUCTION_INDIRECT_CALL : INSTRUCTION_RETURN;
    case EXTENDED_BCCTR:
    case EXTENDED_BCTAR:
        return word & LINKS ? INSTRUCTION_INDIRECT_CALL : INSTRUCTION_INDIRECT_JUMP;
    case EXTENDED_RFID:
        return INSTRUCTION_EXCEPTION_RETURN;
    default:
        return INSTRUCTION_PLAIN;
    }
}

struct instruction powerpc_classify(struct span code, uint64_t address, bool big_endian)
{
    if (code.size < 4)
        return (struct instruction){0};
    uint32_t word = load_u32(code.data, big_endian != HOST_IS_BIG_ENDIAN), opcode = word >> 26;
    bool has_condition = (word >> 21 & OPTIONS_ALWAYS) != OPTIONS_ALWAYS;
    struct instruction instruction = {.size = opcode == OPCODE_PREFIX && code.size >= 8 ? 8 : 4};

    if (opcode == OPCODE_B || opcode == OPCODE_BC) {
        int64_t distance = bits_sign_extend(word & ~3U, opcode == OPCODE_B ? 26 : 16);
        instruction.target = (word & IS_ABSOLUTE ? 0 : address) + (uint64_t)distance;
        instruction.kind = word & LINKS ? INSTRUCTION_CALL : INSTRUCTION_JUMP;
        instruction.is_conditional = opcode == OPCODE_BC && has_condition;
    } else if (opcode == OPCODE_EXTENDED) {
        instruction.kind = extended_kind(word);
        instruction.is_conditional = has_condition && instruction.kind != INSTRUCTION_PLAIN &&
                                     instruction.kind != INSTRUCTION_EXCEPTION_RETURN;
    } else if (opcode == OPCODE_SC) {
        instruction.kind = INSTRUCTION_SYSCALL;
    }
    return instruction;
}
