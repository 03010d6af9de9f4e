#include "arch/registers.h"
#include "support/test.h"

static void both_numberings_name_the_same_registers(void **state)
{
    const struct {
        struct machine machine;
        const char *sp, *fp, *pc, *link;
    } cases[] = {
        {{ARCH_X86, ABI_64}, "SP", "BP", "IP"},
        {{ARCH_X86, ABI_X32}, "SP", "BP", "IP"},
        {{ARCH_X86, ABI_32}, "SP", "BP", "IP"},
        {{ARCH_ARM, ABI_64}, "sp", "x29", "pc", "lr"},
        {{ARCH_ARM, ABI_32}, "sp", "fp", "pc", "lr"},
        {{ARCH_RISCV, ABI_64}, "sp", "s0", "pc", "ra"},
        {{ARCH_S390, ABI_64}, "R15", "R11", "PC", "R14"},
        {{ARCH_POWERPC, ABI_64}, "r1", "r31", "nip", "link"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        struct machine machine = cases[i].machine;
        const struct register_layout *layout = register_layout_of(machine);
        const uint8_t *numbers = layout->kernel_numbers;
        assert_string_equal(register_name(machine, numbers[layout->stack_pointer]), cases[i].sp);
        assert_string_equal(register_name(machine, numbers[layout->frame_pointer]), cases[i].fp);
        assert_string_equal(register_name(machine, layout->kernel_pc), cases[i].pc);
        if (cases[i].link)
            assert_string_equal(register_name(machine, numbers[layout->link]), cases[i].link);
    }
}

static void names_give_masks(void **state)
{
    struct machine x86 = {ARCH_X86, ABI_64};
    assert_int_equal(register_mask_of_name(x86, "r8"), 1 << 16);
    assert_int_equal(register_mask_of_name(x86, "XMM1"), UINT64_C(3) << 34);
    assert_int_equal(register_mask_of_name(x86, "lr"), 0);
}

TEST_MAIN(TEST(both_numberings_name_the_same_registers), TEST(names_give_masks))
