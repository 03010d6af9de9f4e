/* Classifies the instructions of 32-bit Arm, A32 and T32, stored little-endian. */
#include "arch/instruction.h"
#include "base/number.h"

enum {
    CONDITION_ALWAYS = 14,
    CONDITION_NONE = 15,
    REGISTER_SP = 13,
    REGISTER_LR = 14,
};

static struct instruction direct(enum instruction_kind kind, uint64_t base, uint64_t distance,
                                 unsigned width)
{
    uint32_t target = (uint32_t)(base + (uint64_t)bits_sign_extend(distance, width));
    return (struct instruction){.target = target, .kind = kind};
}

static enum instruction_kind exchange_kind(uint64_t source_register)
{
    return source_register == REGISTER_LR ? INSTRUCTION_RETURN : INSTRUCTION_INDIRECT_JUMP;
}

/* Both sets keep the base register of a 32-bit load in bits 16 to 19. */
static enum instruction_kind load_pc_kind(uint32_t word)
{
    bool from_stack = bits_extract(word, 16, 4) == REGISTER_SP;
    return from_stack ? INSTRUCTION_RETURN : INSTRUCTION_INDIRECT_JUMP;
}

static bool a32_computes_pc(uint32_t word)
{
    bool is_comparison_or_control = (word & 0x01800000) == 0x01000000;
    bool is_multiply_or_transfer = (word & 0x02000090) == 0x00000090;
    return (word & 0x0c00f000) == 0x0000f000 && !is_comparison_or_control &&
           !is_multiply_or_transfer;
}

static enum instruction_kind a32_conditional_kind(uint32_t word)
{
    if ((word & 0x0ffffff0) == 0x012fff10 || (word & 0x0ffffff0) == 0x012fff20) /* BX, BXJ */
        return exchange_kind(word & 15);
    if ((word & 0x0ffffff0) == 0x012fff30) /* BLX */
        return INSTRUCTION_INDIRECT_CALL;
    if ((word & 0x0fffffff) == 0x0160006e) /* ERET */
        return INSTRUCTION_EXCEPTION_RETURN;
    if ((word & 0x0e108000) == 0x08108000) /* LDM with PC, and with ^ */
        return word & 1 << 22 ? INSTRUCTION_EXCEPTION_RETURN : INSTRUCTION_RETURN;
    if ((word & 0x0e50f000) == 0x0410f000 || (word & 0x0e50f010) == 0x0610f000) /* LDR PC */
        return load_pc_kind(word);
    if (a32_computes_pc(word))
        return word & 1 << 20 ? INSTRUCTION_EXCEPTION_RETURN : INSTRUCTION_INDIRECT_JUMP;
    if ((word & 0x0f000000) == 0x0f000000) /* SVC */
        return INSTRUCTION_SYSCALL;
    if ((word & 0x0fff0fff) == 0x0e070f95) /* the CP15 form of ISB */
        return INSTRUCTION_BARRIER;
    if ((word & 0x0ffffffe) == 0x0320f002) /* WFE, WFI */
        return INSTRUCTION_WAIT;
    return INSTRUCTION_PLAIN;
}

static struct instruction a32_classify_word(uint32_t word, uint64_t pc)
{
    unsigned condition = word >> 28;
    bool is_branch = (word & 0x0e000000) == 0x0a000000, bit_24 = word & 1 << 24;
    uint64_t distance = bits_extract(word, 0, 24) << 2;
    struct instruction instruction = {0};
    if (condition != CONDITION_NONE) {
        if (is_branch)
            instruction = direct(bit_24 ? INSTRUCTION_CALL : INSTRUCTION_JUMP, pc, distance, 26);
        else
            instruction.kind = a32_conditional_kind(word);
        instruction.is_conditional = condition != CONDITION_ALWAYS;
    } else if (is_branch) { /* BLX */
        instruction = direct(INSTRUCTION_CALL, pc, distance | bit_24 << 1, 26);
        instruction.switches_isa = true;
    } else if ((word & 0xfe50ffff) == 0xf8100a00) { /* RFE */
        instruction.kind = INSTRUCTION_EXCEPTION_RETURN;
    } else if ((word & 0xfffffff0) == 0xf57ff060) { /* ISB */
        instruction.kind = INSTRUCTION_BARRIER;
    }
    return instruction;
}

struct instruction a32_classify(struct span code, uint64_t address)
{
    if (code.size < 4)
        return (struct instruction){0};
    struct instruction instruction =
        a32_classify_word(load_u32(code.data, HOST_IS_BIG_ENDIAN), address + A32_PC_BIAS);
    instruction.size = 4;
    return instruction;
}

static enum instruction_kind t32_narrow_kind(uint16_t half)
{
    if ((half & 0xff80) == 0x4700) /* BX */
        return exchange_kind(bits_extract(half, 3, 4));
    if ((half & 0xff80) == 0x4780) /* BLX */
        return INSTRUCTION_INDIRECT_CALL;
    if ((half & 0xff00) == 0xbd00) /* POP with PC */
        return INSTRUCTION_RETURN;
    if ((half & 0xfd87) == 0x4487) /* ADD PC, MOV PC */
        return INSTRUCTION_INDIRECT_JUMP;
    if ((half & 0xff00) == 0xdf00) /* SVC */
        return INSTRUCTION_SYSCALL;
    if ((half & 0xffef) == 0xbf20) /* WFE, WFI */
        return INSTRUCTION_WAIT;
    return INSTRUCTION_PLAIN;
}

static struct instruction t32_classify_narrow(uint16_t half, uint64_t pc)
{
    struct instruction instruction = {0};
    if ((half & 0xf000) == 0xd000 && bits_extract(half, 8, 4) < CONDITION_ALWAYS) { /* B<c> */
        instruction = direct(INSTRUCTION_JUMP, pc, bits_extract(half, 0, 8) << 1, 9);
        instruction.is_conditional = true;
    } else if ((half & 0xf800) == 0xe000) { /* B */
        instruction = direct(INSTRUCTION_JUMP, pc, bits_extract(half, 0, 11) << 1, 12);
    } else if ((half & 0xf500) == 0xb100) { /* CBZ and CBNZ, which only go forwards */
        uint64_t distance = bits_extract(half, 9, 1) << 6 | bits_extract(half, 3, 5) << 1;
        instruction = direct(INSTRUCTION_JUMP, pc, distance, 8);
        instruction.is_conditional = true;
    } else if ((half & 0xff00) == 0xbf00 && half & 15) { /* IT */
        if (bits_extract(half, 4, 4) < CONDITION_ALWAYS)
            instruction.guarded_count = (uint8_t)(4 - __builtin_ctz(half));
    } else {
        instruction.kind = t32_narrow_kind(half);
    }
    return instruction;
}

static enum instruction_kind t32_wide_kind(uint32_t word)
{
    if ((word & 0xfff0ffe0) == 0xe8d0f000) /* TBB, TBH */
        return INSTRUCTION_INDIRECT_JUMP;
    if ((word & 0xfff0d000) == 0xf3c08000) /* BXJ */
        return exchange_kind(bits_extract(word, 16, 4));
    if ((word & 0xfff0d000) == 0xf3d08000 ||                                    /* ERET, SUBS PC */
        (word & 0xffd0ffff) == 0xe810c000 || (word & 0xffd0ffff) == 0xe990c000) /* RFE */
        return INSTRUCTION_EXCEPTION_RETURN;
    if ((word & 0xffd08000) == 0xe8908000 || (word & 0xffd08000) == 0xe9108000) /* LDM with PC */
        return INSTRUCTION_RETURN;
    if ((word & 0xff70f000) == 0xf850f000) /* LDR PC */
        return load_pc_kind(word);
    if ((word & 0xfffffff0) == 0xf3bf8f60 || (word & 0xffff0fff) == 0xee070f95) /* ISB, CP15 ISB */
        return INSTRUCTION_BARRIER;
    if ((word & 0xfffffffe) == 0xf3af8002) /* WFE, WFI */
        return INSTRUCTION_WAIT;
    return INSTRUCTION_PLAIN;
}

/* `word` has the first halfword on top. */
static struct instruction t32_classify_wide(uint32_t word, uint64_t pc)
{
    bool links = word & 1 << 14, bit_12 = word & 1 << 12;
    bool is_control = !links && !bit_12 && bits_extract(word, 22, 4) >= CONDITION_ALWAYS;
    if ((word & 0xf8008000) != 0xf0008000 || is_control)
        return (struct instruction){.kind = t32_wide_kind(word)};

    uint64_t sign = bits_extract(word, 26, 1), low = bits_extract(word, 0, 11) << 1;
    uint64_t j1 = bits_extract(word, 13, 1), j2 = bits_extract(word, 11, 1);
    struct instruction instruction;
    if (!links && !bit_12) { /* B<c> */
        uint64_t distance = sign << 20 | j2 << 19 | j1 << 18 | bits_extract(word, 16, 6) << 12;
        instruction = direct(INSTRUCTION_JUMP, pc, distance | low, 21);
        instruction.is_conditional = true;
        return instruction;
    }
    uint64_t distance = sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 |
                        bits_extract(word, 16, 10) << 12 | low;
    if (bit_12) /* B, BL */
        return direct(links ? INSTRUCTION_CALL : INSTRUCTION_JUMP, pc, distance, 25);
    instruction = direct(INSTRUCTION_CALL, pc & ~UINT64_C(3), distance & ~UINT64_C(3), 25);
    instruction.switches_isa = true;
    return instruction;
}

struct instruction t32_classify(struct span code, uint64_t address)
{
    if (code.size < 2)
        return (struct instruction){0};
    uint16_t first = load_u16(code.data, HOST_IS_BIG_ENDIAN);
    uint8_t size = t32_size(first);
    if (code.size < size)
        return (struct instruction){0};
    uint64_t pc = address + T32_PC_BIAS;
    struct instruction instruction =
        size == 2 ? t32_classify_narrow(first, pc)
                  : t32_classify_wide(
                        (uint32_t)first << 16 | load_u16(code.data + 2, HOST_IS_BIG_ENDIAN), pc);
    instruction.size = size;
    return instruction;
}
