/* What A64, A32 and T32 instructions do to the stack. */
#include "base/number.h"
#include "unwind/code_state.h"

#define FIELD(value, low, width) ((unsigned)bits_extract(value, low, width))

enum { A64_SP = 31, SP = 13, PC = 15 };

/* `mode` is the encoding's: 1 moves the stack pointer afterwards, 3 before, and others not. */
static void a64_transfer(struct code_state *state, uint32_t word, unsigned count, unsigned mode,
                         int64_t offset)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned number = FIELD(word, i ? 10 : 0, 5);
        if (number != A64_SP) /* here it means zero */
            code_state_transfer(state, FIELD(word, 22, 1), number,
                                (mode == 1 ? 0 : offset) + 8 * i);
    }
    if (mode & 1)
        code_state_add(state, A64_SP, A64_SP, offset);
}

void a64_apply(struct code_state *state, uint32_t word)
{
    unsigned target = FIELD(word, 0, 5), base = FIELD(word, 5, 5);
    bool is_vector = FIELD(word, 26, 1);
    if ((word & 0xbf800000) == 0x91000000) { /* ADD, SUB (immediate) */
        int64_t amount = (int64_t)FIELD(word, 10, 12) << (FIELD(word, 22, 1) * 12);
        code_state_add(state, target, base, FIELD(word, 30, 1) ? -amount : amount);
    } else if ((word & 0xffe0ffe0) == 0xaa0003e0 && target != A64_SP) { /* MOV (register) */
        code_state_add(state, target, FIELD(word, 16, 5), 0);
    } else if (target == A64_SP && ((word & 0xbfe00000) == 0x8b200000 ||  /* ADD, SUB (extended) */
                                    (word & 0xff800000) == 0x92000000 ||  /* AND */
                                    (word & 0xffa0f800) == 0x04205000)) { /* ADDVL, ADDPL */
        code_state_forget(state, A64_SP);
    } else if (base != A64_SP) {
        return;
    } else if ((word & 0x3a000000) == 0x28000000) { /* LDP, STP */
        unsigned size = FIELD(word, 30, 2), scale = is_vector ? 4 << size : size == 2 ? 8 : 4;
        a64_transfer(state, word, !is_vector && size == 2 ? 2 : 0, FIELD(word, 23, 2),
                     bits_sign_extend(FIELD(word, 15, 7), 7) * scale);
    } else if ((word & 0xff800000) == 0xf9000000) { /* LDR, STR (unsigned offset) */
        a64_transfer(state, word, 1, 0, (int64_t)FIELD(word, 10, 12) * 8);
    } else if ((word & 0x3b200000) == 0x38000000) { /* LDR, STR (indexed or unscaled) */
        a64_transfer(state, word, (word & 0xc4800000) == 0xc0000000, FIELD(word, 10, 2),
                     bits_sign_extend(FIELD(word, 12, 9), 9));
    }
}

static unsigned slot_of(unsigned number)
{
    return number == PC ? SLOT_PC : number;
}

static void push_or_pop(struct code_state *state, bool is_pop, unsigned mask)
{
    int64_t size = (int64_t)__builtin_popcount(mask) * 4, offset = is_pop ? 0 : -size;
    for (; mask; mask &= mask - 1, offset += 4)
        code_state_transfer(state, is_pop, slot_of((unsigned)__builtin_ctz(mask)), offset);
    code_state_add(state, SP, SP, is_pop ? size : -size);
}

struct transfer {
    unsigned registers[2], count;
    unsigned offset;
    bool is_load, adds, is_before, writes_back;
};

static void transfer(struct code_state *state, struct transfer how)
{
    int64_t offset = how.adds ? how.offset : -(int64_t)how.offset;
    for (unsigned i = 0; i < how.count; i++)
        code_state_transfer(state, how.is_load, slot_of(how.registers[i]),
                            (how.is_before ? offset : 0) + 4 * i);
    if (how.writes_back)
        code_state_add(state, SP, SP, offset);
}

/* Writing the program counter this way is a jump, which the classifier sees. */
static void add(struct code_state *state, unsigned target, unsigned source, int64_t amount)
{
    if (target != PC && source != PC)
        code_state_add(state, target, source, amount);
}

static uint32_t rotate_right(uint32_t value, unsigned count)
{
    return value >> count | value << (-count & 31);
}

/* Most of A32's encodings for several registers are T32's too. */
static bool apply_multiple(struct code_state *state, uint32_t word)
{
    if ((word & 0x0fff0000) == 0x092d0000 || (word & 0x0fff0000) == 0x08bd0000) /* PUSH, POP */
        push_or_pop(state, FIELD(word, 20, 1), FIELD(word, 0, 16));
    else if ((word & 0x0fbf0e00) == 0x0d2d0a00) /* VPUSH */
        add(state, SP, SP, -(int64_t)FIELD(word, 0, 8) * 4);
    else if ((word & 0x0fbf0e00) == 0x0cbd0a00) /* VPOP */
        add(state, SP, SP, (int64_t)FIELD(word, 0, 8) * 4);
    else
        return false;
    return true;
}

void a32_apply(struct code_state *state, uint32_t word)
{
    if (word >> 28 == 0xf || apply_multiple(state, word))
        return;
    unsigned target = FIELD(word, 12, 4), base = FIELD(word, 16, 4);
    struct transfer how = {
        .registers = {target, (target + 1) % 16},
        .adds = FIELD(word, 23, 1),
        .is_before = FIELD(word, 24, 1),
        .writes_back = !FIELD(word, 24, 1) || FIELD(word, 21, 1),
    };
    int64_t immediate = rotate_right(FIELD(word, 0, 8), FIELD(word, 8, 4) * 2);
    if ((word & 0x0fe00000) == 0x02800000) { /* ADD (immediate) */
        add(state, target, base, immediate);
    } else if ((word & 0x0fe00000) == 0x02400000) { /* SUB (immediate) */
        add(state, target, base, -immediate);
    } else if ((word & 0x0fff0ff0) == 0x01a00000) { /* MOV (register) */
        add(state, target, FIELD(word, 0, 4), 0);
    } else if ((word & 0x0e4f0000) == 0x040d0000) { /* LDR, STR (immediate) */
        how.count = 1;
        how.offset = FIELD(word, 0, 12);
        how.is_load = FIELD(word, 20, 1);
        transfer(state, how);
    } else if ((word & 0x0e5f00d0) == 0x004d00d0) { /* LDRD, STRD (immediate) */
        how.count = 2;
        how.offset = FIELD(word, 8, 4) << 4 | FIELD(word, 0, 4);
        how.is_load = !FIELD(word, 5, 1);
        transfer(state, how);
    } else if ((word & 0x0c0ff000) == 0x000dd000) { /* other arithmetic on the stack pointer */
        code_state_forget(state, SP);
    }
}

void t16_apply(struct code_state *state, uint16_t halfword)
{
    unsigned low = FIELD(halfword, 8, 3), byte = FIELD(halfword, 0, 8);
    bool is_second_form = FIELD(halfword, 11, 1);
    if ((halfword & 0xf600) == 0xb400) /* PUSH, which can take LR, and POP, which can take PC */
        push_or_pop(state, is_second_form, byte | FIELD(halfword, 8, 1) << (14 + is_second_form));
    else if ((halfword & 0xff00) == 0xb000) /* ADD, SUB (SP and immediate) */
        add(state, SP, SP, (int64_t)(byte % 128) * (byte / 128 ? -4 : 4));
    else if ((halfword & 0xf800) == 0xa800) /* ADD (from SP) */
        add(state, low, SP, (int64_t)byte * 4);
    else if ((halfword & 0xf000) == 0x3000) /* ADDS, SUBS (immediate) */
        add(state, low, low, is_second_form ? -(int64_t)byte : byte);
    else if ((halfword & 0xff00) == 0x4600) /* MOV (register) */
        add(state, byte / 128 * 8 + byte % 8, FIELD(halfword, 3, 4), 0);
    else if ((halfword & 0xff87) == 0x4485) /* ADD (SP and register) */
        code_state_forget(state, SP);
    else if ((halfword & 0xf000) == 0x9000) /* STR, LDR (from SP) */
        code_state_transfer(state, is_second_form, low, (int64_t)byte * 4);
}

/* Stack sizes never use the forms that repeat a byte. */
static uint32_t expand_immediate(unsigned immediate)
{
    return immediate < 0x400 ? immediate % 256
                             : rotate_right(immediate % 128 | 128, immediate / 128);
}

void t32_apply(struct code_state *state, uint16_t first, uint16_t second)
{
    if (first >> 12 == 0xe && apply_multiple(state, (uint32_t)first << 16 | second))
        return;
    unsigned target = FIELD(second, 8, 4), base = FIELD(first, 0, 4), byte = FIELD(second, 0, 8);
    unsigned immediate = FIELD(first, 10, 1) << 11 | FIELD(second, 12, 3) << 8 | byte;
    unsigned loaded = FIELD(second, 12, 4);
    bool is_load = FIELD(first, 4, 1), is_data = !(second >> 15);
    if (is_data && (first & 0xfbe0) == 0xf100) /* ADD.W */
        add(state, target, base, expand_immediate(immediate));
    else if (is_data && (first & 0xfbe0) == 0xf1a0) /* SUB.W */
        add(state, target, base, -(int64_t)expand_immediate(immediate));
    else if (is_data && (first & 0xfbf0) == 0xf200) /* ADDW */
        add(state, target, base, immediate);
    else if (is_data && (first & 0xfbf0) == 0xf2a0) /* SUBW */
        add(state, target, base, -(int64_t)immediate);
    else if ((first & 0xffef) == 0xf8cd) /* STR.W, LDR.W (unsigned offset) */
        code_state_transfer(state, is_load, slot_of(loaded), FIELD(second, 0, 12));
    else if ((first & 0xffef) == 0xf84d && FIELD(second, 11, 1)) /* STR, LDR (indexed) */
        transfer(state, (struct transfer){{loaded},
                                          1,
                                          byte,
                                          is_load,
                                          FIELD(second, 9, 1),
                                          FIELD(second, 10, 1),
                                          FIELD(second, 8, 1)});
    else if ((first & 0xfe4f) == 0xe84d && first & 0x0120) /* STRD, LDRD */
        transfer(state, (struct transfer){{loaded, target},
                                          2,
                                          byte * 4,
                                          is_load,
                                          FIELD(first, 7, 1),
                                          FIELD(first, 8, 1),
                                          FIELD(first, 5, 1)});
    else if ((first & 0xfe00) == 0xea00 && target == SP) /* arithmetic with a register */
        code_state_forget(state, SP);
}
