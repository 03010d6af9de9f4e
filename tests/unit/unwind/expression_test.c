#include <dwarf.h>

#include "support/test.h"
#include "unwind/frame_state.h"

#define BYTES(...) ((struct span){(const uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

enum { SP = 7, STACK_START = 0x1000 };
static const uint64_t stack[] = {11, 22};

static struct frame_state state_at(uint64_t pc)
{
    struct frame_state state = {
        .layout = register_layout_of((struct machine){ARCH_X86, ABI_64}),
        .word_mask = UINT64_MAX,
        .stack = {(const uint8_t *)stack, sizeof stack},
        .stack_start = STACK_START,
    };
    frame_state_set(&state, SP, STACK_START);
    frame_state_set(&state, SLOT_PC, pc);
    return state;
}

static uint64_t value_at(uint64_t pc, struct span expression)
{
    struct frame_state state = state_at(pc);
    uint64_t value;
    assert_true(frame_state_evaluate(expression, &state, &value));
    return value;
}

static void follows_the_push_in_a_plt_entry(void **state)
{
    struct span cfa = BYTES(DW_OP_breg7, 8, DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and, DW_OP_lit11,
                            DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus);
    assert_int_equal(value_at(0x2006, cfa), STACK_START + 8);
    assert_int_equal(value_at(0x200b, cfa), STACK_START + 16);
}

static void reads_rearranges_and_branches(void **state)
{
    assert_int_equal(value_at(0, BYTES(DW_OP_breg7, 8, DW_OP_deref)), 22);
    assert_int_equal(value_at(0, BYTES(DW_OP_lit1, DW_OP_lit5, DW_OP_swap, DW_OP_minus)), 4);
    assert_int_equal(value_at(0, BYTES(DW_OP_lit1, DW_OP_lit2, DW_OP_lit3, DW_OP_rot)), 2);
    assert_int_equal(value_at(0, BYTES(DW_OP_const1s, 0xf8, DW_OP_lit2, DW_OP_div, DW_OP_abs)), 4);
    assert_int_equal(value_at(0, BYTES(DW_OP_lit9, DW_OP_lit1, DW_OP_bra, !HOST_IS_BIG_ENDIAN,
                                       HOST_IS_BIG_ENDIAN, DW_OP_lit2)),
                     9);
}

static void refuses_what_cannot_be_worked_out(void **state)
{
    struct span faulty[] = {
        BYTES(DW_OP_plus),
        BYTES(DW_OP_lit1, DW_OP_lit0, DW_OP_div),
        BYTES(DW_OP_breg3, 0),
        BYTES(DW_OP_skip, 0xfd, 0xff),
        BYTES(DW_OP_breg7, 16, DW_OP_deref),
    };
    for (size_t i = 0; i < ARRAY_COUNT(faulty); i++) {
        struct frame_state frame = state_at(0);
        uint64_t value;
        assert_false(frame_state_evaluate(faulty[i], &frame, &value));
        assert_int_equal(frame.ran_off_stack, i == ARRAY_COUNT(faulty) - 1);
    }
}

TEST_MAIN(TEST(follows_the_push_in_a_plt_entry), TEST(reads_rearranges_and_branches),
          TEST(refuses_what_cannot_be_worked_out))
