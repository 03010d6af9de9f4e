/* Classifies A64 instructions. They are little-endian whatever the byte order of data. */
#include "arch/instruction.h"
#include "base/number.h"

enum { A64_SIZE = 4, FIRST_ALWAYS_CONDITION = 14 };

/* A branch whose distance, in instructions, is the `width` bits of `word` from bit `low` up. */
static struct instruction direct(enum instruction_kind kind, bool is_conditional, uint64_t address,
                                 uint32_t word, unsigned low, unsigned width)
{
    int64_t distance = bits_sign_extend(bits_extract(word, low, width), width);
    return (struct instruction){.target = address + (uint64_t)distance * A64_SIZE,
                                .kind = kind,
                                .size = A64_SIZE,
                                .is_conditional = is_conditional};
}

/* The forms that authenticate a pointer differ only in fields that this ignores. */
static enum instruction_kind register_branch_kind(uint32_t word)
{
    switch (bits_extract(word, 21, 4)) {
    case 0:
    case 8:
        return INSTRUCTION_INDIRECT_JUMP;
    case 1:
    case 9:
        return INSTRUCTION_INDIRECT_CALL;
    case 2:
        return INSTRUCTION_RETURN;
    case 4:
        return INSTRUCTION_EXCEPTION_RETURN;
    default:
        return INSTRUCTION_PLAIN;
    }
}

static enum instruction_kind kind_without_target(uint32_t word)
{
    if ((word & 0xfe1f0000) == 0xd61f0000)
        return register_branch_kind(word);
    if ((word & 0xffc0001f) == 0x5500001f) /* RETAASPPC, RETABSPPC */
        return INSTRUCTION_RETURN;
    if ((word & 0xffe0001f) == 0xd4000001) /* SVC */
        return INSTRUCTION_SYSCALL;
    if ((word & 0xfffff0ff) == 0xd50330df) /* ISB */
        return INSTRUCTION_BARRIER;
    if ((word & 0xffffffdf) == 0xd503205f || (word & 0xffffffc0) == 0xd5031000) /* WFx, WFxT */
        return INSTRUCTION_WAIT;
    if ((word & 0xffffffe0) == 0xd5233060) /* TSTART */
        return INSTRUCTION_TRANSACTION_START;
    return INSTRUCTION_PLAIN;
}

struct instruction a64_classify(struct span code, uint64_t address)
{
    if (code.size < A64_SIZE)
        return (struct instruction){0};
    uint32_t word = load_u32(code.data, HOST_IS_BIG_ENDIAN);
    if ((word & 0x1c000000) != 0x14000000) /* outside the group of branch and system instructions */
        return (struct instruction){.size = A64_SIZE};
    if ((word & 0x7c000000) == 0x14000000) /* B, BL */
        return direct(word >> 31 ? INSTRUCTION_CALL : INSTRUCTION_JUMP, false, address, word, 0,
                      26);
    if ((word & 0xff000000) == 0x54000000) /* B.cond, BC.cond */
        return direct(INSTRUCTION_JUMP, (word & 15) < FIRST_ALWAYS_CONDITION, address, word, 5, 19);
    if ((word & 0x7e000000) == 0x34000000) /* CBZ, CBNZ */
        return direct(INSTRUCTION_JUMP, true, address, word, 5, 19);
    if ((word & 0x7e000000) == 0x36000000) /* TBZ, TBNZ */
        return direct(INSTRUCTION_JUMP, true, address, word, 5, 14);
    if ((word & 0x7e000000) == 0x74000000) /* CB<cc>, CBB<cc>, CBH<cc> */
        return direct(INSTRUCTION_JUMP, true, address, word, 5, 9);
    return (struct instruction){.kind = kind_without_target(word), .size = A64_SIZE};
}
