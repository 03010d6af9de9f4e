/* x86's branches. Other instructions are not measured, since that takes a whole decoder. */
#include "arch/instruction.h"

#include "base/number.h"

struct decoder {
    struct cursor code;
    bool is_64_bit;
    bool has_short_operand, has_short_address; /* 16 bits, which only 32-bit code can ask for */
};

/* Returns the first byte of the opcode. */
static uint8_t skip_prefixes(struct decoder *decoder)
{
    while (!decoder->code.failed) {
        uint8_t byte = cursor_u8(&decoder->code);
        switch (byte) {
        case 0x66:
            decoder->has_short_operand = !decoder->is_64_bit;
            break;
        case 0x67:
            decoder->has_short_address = !decoder->is_64_bit;
            break;
        case 0x26:
        case 0x2e:
        case 0x36:
        case 0x3e:
        case 0x64:
        case 0x65: /* segments, notrack */
        case 0xf0:
        case 0xf2:
        case 0xf3: /* lock, bnd, rep */
            break;
        default:
            if (!decoder->is_64_bit || (byte & 0xf0) != 0x40) /* REX */
                return byte;
        }
    }
    return 0;
}

static void skip_operand(struct decoder *decoder, uint8_t modrm)
{
    unsigned mode = modrm >> 6, base = modrm & 7;
    if (mode == 3)
        return;
    if (decoder->has_short_address) {
        cursor_skip(&decoder->code, mode == 0 && base == 6 ? 2 : mode);
        return;
    }
    if (base == 4)
        base = cursor_u8(&decoder->code) & 7;
    cursor_skip(&decoder->code, mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static struct instruction of_kind(enum instruction_kind kind)
{
    return (struct instruction){.kind = kind};
}

/* The target is left relative to the instruction's end. */
static struct instruction direct(struct decoder *decoder, enum instruction_kind kind, bool is_short,
                                 bool is_conditional)
{
    int64_t distance = is_short                     ? bits_sign_extend(cursor_u8(&decoder->code), 8)
                       : decoder->has_short_operand ? (int16_t)cursor_u16(&decoder->code)
                                                    : (int32_t)cursor_u32(&decoder->code);
    return (struct instruction){(uint64_t)distance, kind, .is_conditional = is_conditional};
}

static struct instruction classify_escaped(struct decoder *decoder)
{
    uint8_t opcode = cursor_u8(&decoder->code);
    switch (opcode) {
    case 0x80 ... 0x8f:
        return direct(decoder, INSTRUCTION_JUMP, false, true);
    case 0x05: /* syscall */
    case 0x34: /* sysenter */
        return of_kind(INSTRUCTION_SYSCALL);
    case 0x07: /* sysret */
    case 0x35: /* sysexit */
        return of_kind(INSTRUCTION_SYSCALL_RETURN);
    default:
        return of_kind(INSTRUCTION_PLAIN);
    }
}

static struct instruction classify_group_5(struct decoder *decoder)
{
    uint8_t modrm = cursor_u8(&decoder->code);
    unsigned operation = modrm >> 3 & 7;
    if (operation < 2 || operation > 5)
        return of_kind(INSTRUCTION_PLAIN);
    skip_operand(decoder, modrm);
    return of_kind(operation <= 3 ? INSTRUCTION_INDIRECT_CALL : INSTRUCTION_INDIRECT_JUMP);
}

static struct instruction classify(struct decoder *decoder)
{
    uint8_t opcode = skip_prefixes(decoder);
    switch (opcode) {
    case 0x0f:
        return classify_escaped(decoder);
    case 0x70 ... 0x7f:
    case 0xe0 ... 0xe3: /* loop and jcxz */
        return direct(decoder, INSTRUCTION_JUMP, true, true);
    case 0xe8:
        return direct(decoder, INSTRUCTION_CALL, false, false);
    case 0xe9:
    case 0xeb:
        return direct(decoder, INSTRUCTION_JUMP, opcode == 0xeb, false);
    case 0xc2:
    case 0xca:
        cursor_skip(&decoder->code, 2);
        return of_kind(INSTRUCTION_RETURN);
    case 0xc3:
    case 0xcb:
        return of_kind(INSTRUCTION_RETURN);
    case 0xcd:
        return of_kind(cursor_u8(&decoder->code) == 0x80 ? INSTRUCTION_SYSCALL : INSTRUCTION_PLAIN);
    case 0xcf:
        return of_kind(INSTRUCTION_EXCEPTION_RETURN);
    case 0xff:
        return classify_group_5(decoder);
    default:
        return of_kind(INSTRUCTION_PLAIN);
    }
}

struct instruction x86_classify(struct span code, uint64_t address, bool is_64_bit)
{
    code.size = MIN(code.size, LONGEST_INSTRUCTION);
    struct decoder decoder = {cursor_over(code, HOST_IS_BIG_ENDIAN), is_64_bit};
    struct instruction instruction = classify(&decoder);
    if (decoder.code.failed || instruction.kind == INSTRUCTION_PLAIN)
        return (struct instruction){0};
    instruction.size = (uint8_t)(code.size - cursor_remaining(&decoder.code));
    if (instruction_is_direct_branch(&instruction)) {
        instruction.target += address + instruction.size;
        if (!is_64_bit)
            instruction.target = (uint32_t)instruction.target;
    }
    return instruction;
}
