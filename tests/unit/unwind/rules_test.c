/* Rules from Arm's exception index, from signal trampolines and from code. */
#include "support/test.h"
#include "unwind/code_reader.h"
#include "unwind/exidx.h"
#include "unwind/signal_frame.h"

#define BYTES(text) ((struct span){(const uint8_t *)(text), sizeof(text) - 1})

enum { SP = 13, LR = 14 };

static void assert_place(struct rule_place place, struct rule_place expected)
{
    assert_int_equal(place.kind, expected.kind);
    assert_int_equal(place.base, expected.base);
    assert_int_equal(place.offset, expected.offset);
}

static void index_operations_add_up(void **state)
{
    struct rule rule;
    /* sp = r7; sp += 20; vpop {d8-d9}; pop {r4-r7, lr} */
    assert_true(exidx_run(BYTES("\x97\x04\xc9\x81\xab\xb0"), &rule));
    assert_place(rule.places[4], place_at(7, 36));
    assert_place(rule.places[SLOT_PC], place_at(7, 52));
    assert_place(rule.places[SP], place_is(7, 56));

    assert_true(exidx_run(BYTES("\xb2\x01"), &rule));
    assert_place(rule.places[SP], place_is(SP, 0x208));
    assert_place(rule.places[SLOT_PC], place_is(LR, 0));
    assert_false(exidx_run(BYTES("\x80\x00"), &rule));
}

static struct code_place thumb_at(struct span code, uint64_t at, bool is_return_address)
{
    return (struct code_place){code, at, ISA_T32,
                               register_layout_of((struct machine){ARCH_ARM, ABI_32}),
                               is_return_address};
}

static void code_gives_a_rule_for_every_instruction(void **state)
{
    /* push {r4, lr}; sub sp, #8; blx r3; add sp, #8; pop {r4, pc} */
    struct span code = BYTES("\x10\xb5\x82\xb0\x98\x47\x02\xb0\x10\xbd");
    const int sizes[] = {0, 8, 16, 16, 8};
    for (size_t i = 0; i < ARRAY_COUNT(sizes); i++) {
        struct code_place place = thumb_at(code, 2 * i, false);
        struct rule rules[2];
        assert_true(code_rule_from_epilogue(&place, &rules[0]));
        assert_true(code_rule_from_prologue(&place, 0, &rules[1]));
        for (size_t way = 0; way < 2; way++) {
            assert_place(rules[way].places[SP], place_is(SP, sizes[i]));
            assert_place(rules[way].places[SLOT_PC],
                         i ? place_at(SP, sizes[i] - 4) : place_is(LR, 0));
        }
    }
}

static void the_next_function_is_not_taken_for_an_epilogue(void **state)
{
    /* push {r4, lr}; blx r3, which never returns; then push {r4, lr}; pop {r4, pc} */
    struct code_place place = thumb_at(BYTES("\x10\xb5\x98\x47\x10\xb5\x10\xbd"), 4, true);
    struct rule rule;
    assert_false(code_rule_from_epilogue(&place, &rule));
    assert_true(code_rule_from_prologue(&place, 0, &rule));
    assert_place(rule.places[SLOT_PC], place_at(SP, 4));
}

static void random_bytes_are_harmless(void **state)
{
    const struct machine machines[] = {
        {ARCH_ARM, ABI_64}, {ARCH_ARM, ABI_32}, {ARCH_ARM, ABI_32}, {ARCH_RISCV, ABI_64}};
    const enum instruction_set sets[] = {ISA_A64, ISA_A32, ISA_T32, ISA_RISCV64};
    uint64_t seed = 1, words[64];
    for (unsigned round = 0; round < 4000; round++) {
        for (size_t i = 0; i < ARRAY_COUNT(words); i++)
            words[i] = test_random(&seed);
        struct span code = {(const uint8_t *)words, sizeof words};
        struct code_place place = {code, 64, sets[round % 4],
                                   register_layout_of(machines[round % 4])};
        struct rule rule;
        if (code_rule_from_epilogue(&place, &rule) || code_rule_from_prologue(&place, 0, &rule))
            assert_int_equal(rule.places[place.layout->stack_pointer].kind, PLACE_IS);
        exidx_run(code, &rule);
    }
}

static void a_trampoline_must_be_whole(void **state)
{
    struct rule rule;
    assert_int_equal(signal_frame_rule(ISA_T32, BYTES("\x77\x27\x00\xdf"), &rule), 4);
    assert_int_equal(rule.kind, RULE_SIGNAL);
    assert_place(rule.places[SLOT_PC], place_at(SP, 92));
    assert_int_equal(signal_frame_rule(ISA_T32, BYTES("\x77\x27\x00"), &rule), 0);
}

TEST_MAIN(TEST(index_operations_add_up), TEST(code_gives_a_rule_for_every_instruction),
          TEST(the_next_function_is_not_taken_for_an_epilogue), TEST(random_bytes_are_harmless),
          TEST(a_trampoline_must_be_whole))
