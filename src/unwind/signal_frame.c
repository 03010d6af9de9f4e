#include "unwind/signal_frame.h"

/* clang-format off */
#define CODE(text) {(const uint8_t *)(text), sizeof(text) - 1}
#define SLOTS(array) {array, sizeof(array)}
/* clang-format on */

enum { OTHER = REGISTER_NONE };

/* The order in which each kernel saves registers. */
static const uint8_t x86_64_order[] = {8, 9, 10, 11, 12, 13, 14, 15,     5,
                                       4, 6, 3,  1,  0,  2,  7,  SLOT_PC};
static const uint8_t i386_order[] = {7, 6, 5, 4, 3, 2, 1, 0, OTHER, OTHER, SLOT_PC};
#define SLOTS_1_TO_14 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14
#define SLOTS_15_TO_31 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
static const uint8_t arm64_order[] = {0, SLOTS_1_TO_14, SLOTS_15_TO_31, SLOT_PC};
static const uint8_t arm_order[] = {0, SLOTS_1_TO_14, SLOT_PC};
static const uint8_t riscv_order[] = {SLOT_PC, SLOTS_1_TO_14, SLOTS_15_TO_31};
static const uint8_t s390_order[] = {SLOT_PC, 0, SLOTS_1_TO_14, 15};

static const struct trampoline {
    enum instruction_set isa;
    struct span code;
    uint8_t stack_pointer, word_size;
    uint16_t offset; /* from the stack pointer to the first saved register */
    struct span order;
} trampolines[] = {
    /* Where there are two, sigreturn comes before rt_sigreturn, whose frame has a siginfo. */
    {ISA_X86_64, CODE("\x48\xc7\xc0\x0f\0\0\0\x0f\x05"), 7, 8, 40, SLOTS(x86_64_order)},
    {ISA_X86_32, CODE("\x58\xb8\x77\0\0\0\xcd\x80"), 4, 4, 20, SLOTS(i386_order)},
    {ISA_X86_32, CODE("\xb8\xad\0\0\0\xcd\x80"), 4, 4, 176, SLOTS(i386_order)},
    {ISA_A64, CODE("\x68\x11\x80\xd2\x01\0\0\xd4"), 31, 8, 312, SLOTS(arm64_order)},
    {ISA_A32, CODE("\x77\x70\xa0\xe3\0\0\0\xef"), 13, 4, 32, SLOTS(arm_order)},
    {ISA_A32, CODE("\xad\x70\xa0\xe3\0\0\0\xef"), 13, 4, 160, SLOTS(arm_order)},
    {ISA_T32, CODE("\x4f\xf0\x77\x07\0\xdf"), 13, 4, 32, SLOTS(arm_order)},
    {ISA_T32, CODE("\x4f\xf0\xad\x07\0\xdf"), 13, 4, 160, SLOTS(arm_order)},
    {ISA_T32, CODE("\x77\x27\0\xdf"), 13, 4, 32, SLOTS(arm_order)},
    {ISA_T32, CODE("\xad\x27\0\xdf"), 13, 4, 160, SLOTS(arm_order)},
    {ISA_RISCV64, CODE("\x93\x08\xb0\x08\x73\0\0\0"), 2, 8, 304, SLOTS(riscv_order)},
    {ISA_S390, CODE("\x0a\x77"), 15, 8, 184, SLOTS(s390_order)},
    {ISA_S390, CODE("\x0a\xad"), 15, 8, 344, SLOTS(s390_order)},
};

size_t signal_frame_rule(enum instruction_set isa, struct span code, struct rule *rule)
{
    for (size_t i = 0; i < ARRAY_COUNT(trampolines); i++) {
        const struct trampoline *known = &trampolines[i];
        if (known->isa != isa || code.size < known->code.size ||
            memcmp(code.data, known->code.data, known->code.size) != 0)
            continue;
        *rule = (struct rule){RULE_SIGNAL};
        for (unsigned at = 0; at < known->order.size; at++) {
            if (known->order.data[at] != OTHER)
                rule->places[known->order.data[at]] =
                    place_at(known->stack_pointer, known->offset + at * known->word_size);
        }
        return known->code.size;
    }
    return 0;
}
