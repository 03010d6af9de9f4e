#include "disasm/address_effect.h"

#include <ctype.h>

#include "base/number.h"
#include "base/text.h"

static struct address_effect effect(enum address_use use, int64_t destination, int64_t base,
                                    uint64_t addend)
{
    return (struct address_effect){addend, use, (int8_t)base, (int8_t)destination};
}

static struct address_effect no_effect(void)
{
    return effect(ADDRESS_UNUSED, NO_REGISTER, NO_REGISTER, 0);
}

static struct address_effect literal(int64_t destination, uint64_t address, unsigned size)
{
    struct address_effect result = effect(ADDRESS_LITERAL, destination, NO_REGISTER, address);
    result.size = (uint8_t)size;
    return result;
}

static struct address_effect pc_plus(enum address_use use, int destination, int base, uint64_t pc)
{
    struct address_effect result = effect(use, destination, base, pc);
    result.adds_pc = true;
    return result;
}

static int field(uint32_t word, unsigned low, unsigned width)
{
    return (int)bits_extract(word, low, width);
}

static uint64_t signed_field(uint32_t word, unsigned low, unsigned width)
{
    return (uint64_t)bits_sign_extend(bits_extract(word, low, width), width);
}

static struct address_effect a64_effect(uint32_t word, uint64_t address)
{
    enum { PAGE_BITS = 12 };
    int destination = field(word, 0, 5), base = field(word, 5, 5), size_bits = field(word, 30, 2);
    bool is_vector = field(word, 26, 1);
    uint64_t immediate = bits_extract(word, 10, 12);
    if ((word & 0x1f000000) == 0x10000000) { /* ADR, ADRP */
        uint64_t distance = signed_field(word, 5, 19) << 2 | bits_extract(word, 29, 2);
        return word >> 31 ? effect(ADDRESS_PART, destination, NO_REGISTER,
                                   ((address >> PAGE_BITS) + distance) << PAGE_BITS)
                          : effect(ADDRESS_TAKEN, destination, NO_REGISTER, address + distance);
    }
    if ((word & 0x3b000000) == 0x18000000) { /* LDR, LDRSW and PRFM (literal) */
        uint64_t target = address + (signed_field(word, 5, 19) << 2);
        if (size_bits == 3)
            return effect(ADDRESS_ACCESS, NO_REGISTER, NO_REGISTER, target);
        return literal(NO_REGISTER, target, is_vector || size_bits == 1 ? 4 << size_bits : 4);
    }
    if ((word & 0xffc00000) == 0x91000000) /* ADD (immediate) */
        return effect(ADDRESS_TAKEN, destination, base, immediate);
    if ((word & 0x3b000000) == 0x39000000) /* loads and stores with a scaled offset */
        return effect(ADDRESS_ACCESS, NO_REGISTER, base,
                      immediate << (is_vector && field(word, 23, 1) ? 4 : size_bits));
    return no_effect();
}

bool a64_pc_relative_operand(struct span code, uint64_t address, uint64_t *operand)
{
    struct address_effect found = a64_effect(load_u32(code.data, HOST_IS_BIG_ENDIAN), address);
    *operand = found.addend;
    return found.use != ADDRESS_UNUSED && found.base == NO_REGISTER;
}

/* The many encodings of a literal load are all spelt "[pc, #distance]". */
static struct address_effect arm_literal(const char *text, uint64_t aligned_pc, int destination)
{
    const char *operand = strstr(text, "[pc, #") ?: strstr(text, "[pc]");
    if (!operand)
        return no_effect();
    uint64_t target = aligned_pc;
    if (operand[strlen("[pc")] == ',')
        target += (uint64_t)strtoll(operand + strlen("[pc, #"), NULL, 0);
    if (text_starts_with(text, "vldr"))
        return literal(NO_REGISTER, target, strstr(text, " d") ? 8 : 4);
    if (text_starts_with(text, "ldrd"))
        return literal(NO_REGISTER, target, 8);
    if (text_starts_with(text, "ldr ") || text_starts_with(text, "ldr.w "))
        return literal(destination, target, 4);
    bool is_narrow = text_starts_with(text, "ldrb") || text_starts_with(text, "ldrs") ||
                     (text_starts_with(text, "ldrh") && !text_starts_with(text, "ldrhi") &&
                      !text_starts_with(text, "ldrhs"));
    if (text_starts_with(text, "ldr") && !is_narrow) /* a conditional one */
        return literal(NO_REGISTER, target, 4);
    return effect(ADDRESS_ACCESS, NO_REGISTER, NO_REGISTER, target);
}

static struct address_effect move_half(bool is_top, int destination, uint64_t half)
{
    return is_top ? effect(ADDRESS_TAKEN, destination, destination, half << 16)
                  : effect(ADDRESS_PART, destination, NO_REGISTER, half);
}

static struct address_effect a32_effect(uint32_t word, uint64_t pc, const char *text)
{
    int destination = field(word, 12, 4);
    if ((word & 0xffff0000) == 0xe28f0000 || (word & 0xffff0000) == 0xe24f0000) { /* ADR */
        uint64_t doubled = (word & 0xff) * UINT64_C(0x100000001);
        uint32_t distance = (uint32_t)(doubled >> 2 * field(word, 8, 4));
        return effect(ADDRESS_TAKEN, destination, NO_REGISTER,
                      field(word, 23, 1) ? pc + distance : pc - distance);
    }
    if ((word & 0xffff0ff0) == 0xe08f0000) /* ADD Rd, PC, Rm */
        return pc_plus(ADDRESS_TAKEN, destination, field(word, 0, 4), pc);
    if ((word & 0xffff0ff0) == 0xe79f0000) /* LDR Rt, [PC, Rm] */
        return pc_plus(ADDRESS_ACCESS, NO_REGISTER, field(word, 0, 4), pc);
    if ((word & 0xffb00000) == 0xe3000000) /* MOVW, MOVT */
        return move_half(field(word, 22, 1), destination,
                         bits_extract(word, 16, 4) << 12 | bits_extract(word, 0, 12));
    return arm_literal(text, pc, destination);
}

static struct address_effect t32_effect(struct span code, uint64_t pc, const char *text)
{
    uint64_t aligned_pc = pc & ~UINT64_C(3);
    uint32_t word = load_u16(code.data, HOST_IS_BIG_ENDIAN);
    if (code.size == 2) {
        int wide_register = field(word, 7, 1) << 3 | field(word, 0, 3);
        if ((word & 0xff78) == 0x4478) /* ADD Rd, PC */
            return pc_plus(ADDRESS_TAKEN, wide_register, wide_register, pc);
        if ((word & 0xf800) == 0xa000) /* ADR */
            return effect(ADDRESS_TAKEN, field(word, 8, 3), NO_REGISTER,
                          aligned_pc + 4 * bits_extract(word, 0, 8));
        return arm_literal(text, aligned_pc, field(word, 8, 3));
    }
    word = word << 16 | load_u16(code.data + 2, HOST_IS_BIG_ENDIAN);
    uint64_t immediate =
        bits_extract(word, 26, 1) << 11 | bits_extract(word, 12, 3) << 8 | (word & 0xff);
    if ((word & 0xfbff8000) == 0xf20f0000 || (word & 0xfbff8000) == 0xf2af0000) /* ADR */
        return effect(ADDRESS_TAKEN, field(word, 8, 4), NO_REGISTER,
                      field(word, 23, 1) ? aligned_pc - immediate : aligned_pc + immediate);
    if ((word & 0xfb708000) == 0xf2400000) /* MOVW, MOVT */
        return move_half(field(word, 23, 1), field(word, 8, 4),
                         bits_extract(word, 16, 4) << 12 | immediate);
    return arm_literal(text, aligned_pc, field(word, 12, 4));
}

static struct address_effect riscv_effect(struct span code, uint64_t address)
{
    enum { LOAD = 0x03, LOAD_FLOAT = 0x07, IMMEDIATE = 0x13, AUIPC = 0x17 };
    enum { STORE = 0x23, STORE_FLOAT = 0x27, JALR = 0x67 };
    if (code.size != 4)
        return no_effect();
    uint32_t word = load_u32(code.data, HOST_IS_BIG_ENDIAN);
    int destination = field(word, 7, 5), base = field(word, 15, 5);
    uint64_t immediate = signed_field(word, 20, 12);
    switch (word & 0x7f) {
    case AUIPC:
        return effect(ADDRESS_PART, destination, NO_REGISTER,
                      address + (signed_field(word, 12, 20) << 12));
    case IMMEDIATE:
        return field(word, 12, 3) ? no_effect()
                                  : effect(ADDRESS_TAKEN, destination, base, immediate);
    case LOAD:
    case LOAD_FLOAT:
        return effect(ADDRESS_ACCESS, NO_REGISTER, base, immediate);
    case STORE:
    case STORE_FLOAT:
        return effect(ADDRESS_ACCESS, NO_REGISTER, base,
                      signed_field(word, 25, 7) << 5 | bits_extract(word, 7, 5));
    case JALR:
        return effect(ADDRESS_BRANCH, NO_REGISTER, base, immediate);
    default:
        return no_effect();
    }
}

/* "0x10(%rip)" or "[rip + 0x10]". */
static struct address_effect x86_effect(const char *text, uint64_t next)
{
    const char *found = strstr(text, "rip");
    if (!found || found < text + 2)
        return no_effect();
    uint64_t distance = 0;
    if (found[-1] == '%') {
        const char *number = found - strlen("(%");
        while (number > text && (isalnum((unsigned char)number[-1]) || number[-1] == '-'))
            number--;
        distance = (uint64_t)strtoll(number, NULL, 0);
    } else if (found[strlen("rip")] == ' ') {
        distance = strtoull(found + strlen("rip + "), NULL, 0);
        distance = found[strlen("rip ")] == '-' ? -distance : distance;
    }
    return effect(text_starts_with(text, "lea") ? ADDRESS_TAKEN : ADDRESS_ACCESS, NO_REGISTER,
                  NO_REGISTER, next + distance);
}

static int register_number(enum instruction_set isa, const char *name, size_t length)
{
    static const char *const riscv_names[TRACKED_REGISTERS] = {
        "zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
        "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
        "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
    };
    enum { ARM_LINK_REGISTER = 14 };
    if (isa == ISA_RISCV64 || isa == ISA_RISCV32) {
        for (int i = 0; i < TRACKED_REGISTERS; i++) {
            if (strncmp(name, riscv_names[i], length) == 0 && !riscv_names[i][length])
                return i;
        }
        return NO_REGISTER;
    }
    if (isa != ISA_A64 && length == 2 && text_starts_with(name, "lr"))
        return ARM_LINK_REGISTER;
    if (length < 2 || length > 3 || !strchr(isa == ISA_A64 ? "xw" : "r", name[0]) ||
        !isdigit((unsigned char)name[1]))
        return NO_REGISTER;
    return (int)(strtoul(name + 1, NULL, 10) % TRACKED_REGISTERS);
}

/*
 * Errs on the safe side, without a table of instructions: the first operand is taken to be written,
 * and all of them in forms that can write several.
 */
static uint32_t clobbered_by(enum instruction_set isa, const char *text)
{
    static const char *const write_several[] = {
        "ldp",   "ldnp", "ldx",   "lda",   "ldrd",  "ldrex", "ldset", "ldclr",
        "ldeor", "ldsm", "ldum",  "ld64",  "cas",   "swp",   "vmov",  "mr",
        "cpy",   "set",  "umaal", "umull", "smull", "umlal", "smlal", "smlsl"};
    bool writes_all = strpbrk(text, "!{") || strstr(text, "],");
    for (size_t i = 0; !writes_all && i < ARRAY_COUNT(write_several); i++)
        writes_all = text_starts_with(text, write_several[i]);
    uint32_t mask = 0;
    for (const char *at = text + strcspn(text, " "); *at;) {
        at += strspn(at, " ,[]{}()!#-");
        size_t length = strcspn(at, " ,[]{}()!#-");
        int number = length ? register_number(isa, at, length) : NO_REGISTER;
        if (number != NO_REGISTER)
            mask |= UINT32_C(1) << number;
        if (!writes_all)
            break;
        at += length;
    }
    return mask;
}

struct address_effect address_effect_of(enum instruction_set isa, struct span code,
                                        uint64_t address, const char *text)
{
    struct address_effect found;
    switch (isa) {
    case ISA_A64:
        found = a64_effect(load_u32(code.data, HOST_IS_BIG_ENDIAN), address);
        break;
    case ISA_A32:
        found = a32_effect(load_u32(code.data, HOST_IS_BIG_ENDIAN), address + A32_PC_BIAS, text);
        break;
    case ISA_T32:
        found = t32_effect(code, address + T32_PC_BIAS, text);
        break;
    case ISA_RISCV64:
    case ISA_RISCV32:
        found = riscv_effect(code, address);
        break;
    case ISA_X86_64:
        return x86_effect(text, address + code.size);
    default:
        return no_effect();
    }
    found.clobbered = clobbered_by(isa, text);
    return found;
}

uint32_t call_clobbered_registers(enum instruction_set isa)
{
    switch (isa) {
    case ISA_A64:
        return 0x4007ffff; /* x0-x18, x30 */
    case ISA_A32:
    case ISA_T32:
        return 0x0000500f; /* r0-r3, r12, lr */
    default:
        return UINT32_MAX;
    }
}
