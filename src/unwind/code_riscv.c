/* What RV64 instructions do to the stack. */
#include "base/number.h"
#include "unwind/code_state.h"

enum { SP = 2 };

static void add(struct code_state *state, unsigned target, unsigned source, int64_t amount)
{
    if (target && source)
        code_state_add(state, target, source, amount);
    else if (target)
        code_state_forget(state, target);
}

void riscv_apply(struct code_state *state, uint32_t word)
{
    unsigned target = word >> 7 & 31, base = word >> 15 & 31, operation = word & 0x707f;
    int64_t immediate = bits_sign_extend(word >> 20, 12);
    if (operation == 0x0013) /* ADDI */
        add(state, target, base, immediate);
    else if (operation == 0x3003 && base == SP) /* LD */
        code_state_transfer(state, true, target, immediate);
    else if (operation == 0x3023 && base == SP) /* SD */
        code_state_transfer(state, false, word >> 20 & 31, (immediate & ~31) | target);
    else if (target == SP && ((word & 0x7f) == 0x33 || (word & 0x7f) == 0x13)) /* arithmetic */
        code_state_forget(state, SP);
}

void riscv_compressed_apply(struct code_state *state, uint16_t halfword)
{
    unsigned target = halfword >> 7 & 31, source = halfword >> 2 & 31;
    uint64_t bit_12 = halfword >> 12 & 1;
    switch (halfword & 0xe003) {
    case 0x0000: /* C.ADDI4SPN */
        add(state, 8 + source % 8, SP,
            (int64_t)(bits_move(halfword, 11, 2, 4) | bits_move(halfword, 7, 4, 6) |
                      bits_move(halfword, 6, 1, 2) | bits_move(halfword, 5, 1, 3)));
        break;
    case 0x0001: /* C.ADDI */
        add(state, target, target, bits_sign_extend(bit_12 << 5 | source, 6));
        break;
    case 0x6001: /* C.ADDI16SP, if it is not C.LUI */
        if (target == SP)
            add(state, SP, SP,
                bits_sign_extend(bit_12 << 9 | bits_move(halfword, 6, 1, 4) |
                                     bits_move(halfword, 5, 1, 6) | bits_move(halfword, 3, 2, 7) |
                                     bits_move(halfword, 2, 1, 5),
                                 10));
        break;
    case 0x6002: /* C.LDSP */
        code_state_transfer(
            state, true, target,
            (int64_t)(bit_12 << 5 | bits_move(halfword, 5, 2, 3) | bits_move(halfword, 2, 3, 6)));
        break;
    case 0xe002: /* C.SDSP */
        code_state_transfer(
            state, false, source,
            (int64_t)(bits_move(halfword, 10, 3, 3) | bits_move(halfword, 7, 3, 6)));
        break;
    case 0x8002: /* C.MV or C.ADD; without a source, a jump */
        if (source)
            add(state, target, bit_12 ? 0 : source, 0);
        break;
    default:
        break;
    }
}
