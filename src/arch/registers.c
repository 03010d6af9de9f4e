#include "arch/registers.h"

#include <strings.h>

#include "base/memory.h"
#include "base/number.h"

#define LOW_BITS(count) ((UINT64_C(1) << (count)) - 1)

enum { MASK_BITS = 64, ARM64_LINK = 30 };

/* clang-format off */
static const char *const x86_names[MASK_BITS] = {
    "AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP", "FLAGS", "CS", "SS", "DS", "ES", "FS", "GS",
    "R8", "R9", "R10", "R11", "R12", "R13", "R14", "R15",
    [32] = "XMM0", "XMM0", "XMM1", "XMM1", "XMM2", "XMM2", "XMM3", "XMM3",
    "XMM4", "XMM4", "XMM5", "XMM5", "XMM6", "XMM6", "XMM7", "XMM7",
    "XMM8", "XMM8", "XMM9", "XMM9", "XMM10", "XMM10", "XMM11", "XMM11",
    "XMM12", "XMM12", "XMM13", "XMM13", "XMM14", "XMM14", "XMM15", "XMM15",
};
static const char *const arm64_names[MASK_BITS] = {
    "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14",
    "x15", "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28",
    "x29", "lr", "sp", "pc", [46] = "vg",
};
static const char *const arm_names[MASK_BITS] = {
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc",
};
static const char *const riscv_names[MASK_BITS] = {
    "pc", "ra", "sp", "gp", "tp", "t0", "t1", "t2", "s0", "s1", "a0", "a1", "a2", "a3", "a4", "a5",
    "a6", "a7", "s2", "s3", "s4", "s5", "s6", "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6",
};
static const char *const s390_names[MASK_BITS] = {
    "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8", "R9", "R10", "R11", "R12", "R13", "R14",
    "R15", "FP0", "FP1", "FP2", "FP3", "FP4", "FP5", "FP6", "FP7", "FP8", "FP9", "FP10", "FP11",
    "FP12", "FP13", "FP14", "FP15", "MASK", "PC",
};
static const char *const powerpc_names[MASK_BITS] = {
    "r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "r10", "r11", "r12", "r13", "r14",
    "r15", "r16", "r17", "r18", "r19", "r20", "r21", "r22", "r23", "r24", "r25", "r26", "r27", "r28",
    "r29", "r30", "r31", "nip", "msr", "orig_r3", "ctr", "link", "xer", "ccr", "softe", "trap", "dar",
    "dsisr", "sier", "mmcra", "mmcr0", "mmcr1", "mmcr2", "mmcr3", "sier2", "sier3", "pmc1", "pmc2",
    "pmc3", "pmc4", "pmc5", "pmc6", "sdar", "siar",
};
static const char *const mips_names[MASK_BITS] = {
    "PC", "$1", "$2", "$3", "$4", "$5", "$6", "$7", "$8", "$9", "$10", "$11", "$12", "$13", "$14",
    "$15", "$16", "$17", "$18", "$19", "$20", "$21", "$22", "$23", "$24", "$25", NULL, NULL, "$28",
    "$29", "$30", "$31",
};
static const char *const loongarch_names[MASK_BITS] = {
    "PC", "%r1", "%r2", "%r3", "%r4", "%r5", "%r6", "%r7", "%r8", "%r9", "%r10", "%r11", "%r12",
    "%r13", "%r14", "%r15", "%r16", "%r17", "%r18", "%r19", "%r20", "%r21", "%r22", "%r23", "%r24",
    "%r25", "%r26", "%r27", "%r28", "%r29", "%r30", "%r31",
};

#define NUMBERS_1_TO_15 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
#define NUMBERS_1_TO_31 \
    NUMBERS_1_TO_15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
#define NO_LINK .link = REGISTER_NONE, .link_column = REGISTER_NONE
#define LINK(number) .link = (number), .link_column = (number)

static const struct register_layout x86_64_layout = {
    .word_size = 8, .count = 16, .stack_pointer = 7, .frame_pointer = 6, NO_LINK, .kernel_pc = 8,
    .kernel_numbers = {0, 3, 2, 1, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23},
};
static const struct register_layout i386_layout = {
    .word_size = 4, .count = 8, .stack_pointer = 4, .frame_pointer = 5, NO_LINK, .kernel_pc = 8,
    .kernel_numbers = {0, 2, 3, 1, 7, 6, 4, 5},
};
static const struct register_layout arm64_layout = {
    .word_size = 8, .count = 32, .stack_pointer = 31, .frame_pointer = 29, LINK(ARM64_LINK),
    .kernel_pc = 32, .kernel_numbers = {0, NUMBERS_1_TO_31},
};
/* An arm64 kernel gives a 32-bit process's r0 to r15 the same numbers as a 32-bit kernel does. */
static const struct register_layout arm_layout = {
    .word_size = 4, .count = 16, .stack_pointer = 13, .frame_pointer = 11, LINK(14),
    .kernel_pc = 15, .kernel_numbers = {0, NUMBERS_1_TO_15},
};
#define RISCV_LAYOUT(size) { \
    .word_size = (size), .count = 32, .stack_pointer = 2, .frame_pointer = 8, LINK(1), \
    .kernel_pc = 0, .kernel_numbers = {REGISTER_NONE, NUMBERS_1_TO_31}}
/* Leaf functions on s390 save general registers in floating-point ones. */
#define S390_LAYOUT(size) { \
    .word_size = (size), .count = 32, .stack_pointer = 15, .frame_pointer = 11, LINK(14), \
    .kernel_pc = 33, .kernel_numbers = {0, NUMBERS_1_TO_15, \
        16, 18, 20, 22, 17, 19, 21, 23, 24, 26, 28, 30, 25, 27, 29, 31}}
#define POWERPC_LAYOUT(size) { \
    .word_size = (size), .count = 33, .stack_pointer = 1, .frame_pointer = 31, .link = 32, \
    .link_column = 65, .kernel_pc = 32, .kernel_numbers = {0, NUMBERS_1_TO_31, 36}}
/* clang-format on */

/* The 32-bit form, then the 64-bit one. */
static const struct register_layout riscv_layouts[] = {RISCV_LAYOUT(4), RISCV_LAYOUT(8)};
static const struct register_layout s390_layouts[] = {S390_LAYOUT(4), S390_LAYOUT(8)};
static const struct register_layout powerpc_layouts[] = {POWERPC_LAYOUT(4), POWERPC_LAYOUT(8)};

struct kernel_registers {
    const char *const *names;
    uint64_t default_mask;
};

static struct kernel_registers kernel_registers_of(struct machine kernel)
{
    bool is_narrow = kernel.abi == ABI_32;
    switch (kernel.arch) {
    case ARCH_X86: /* a 64-bit kernel refuses DS, ES, FS and GS */
        return (struct kernel_registers){x86_names, is_narrow ? LOW_BITS(16) : 0xff0fff};
    case ARCH_ARM:
        return is_narrow ? (struct kernel_registers){arm_names, LOW_BITS(16)}
                         : (struct kernel_registers){arm64_names, LOW_BITS(33)};
    case ARCH_RISCV:
        return (struct kernel_registers){riscv_names, LOW_BITS(32)};
    case ARCH_S390:
        return (struct kernel_registers){s390_names, LOW_BITS(34)};
    case ARCH_POWERPC: /* up to dsisr: the later ones depend on the processor */
        return (struct kernel_registers){powerpc_names, LOW_BITS(43)};
    case ARCH_MIPS:
        return (struct kernel_registers){mips_names, LOW_BITS(32) & ~(BIT(26) | BIT(27))};
    case ARCH_LOONGARCH:
        return (struct kernel_registers){loongarch_names, LOW_BITS(32)};
    default:
        return (struct kernel_registers){0};
    }
}

const char *register_name(struct machine kernel, unsigned number)
{
    const char *const *names = kernel_registers_of(kernel).names;
    return names && number < MASK_BITS ? names[number] : NULL;
}

uint64_t register_mask_of_name(struct machine kernel, const char *name)
{
    uint64_t mask = 0;
    for (unsigned number = 0; number < MASK_BITS; number++) {
        const char *candidate = register_name(kernel, number);
        if (candidate && strcasecmp(candidate, name) == 0)
            mask |= BIT(number);
    }
    return mask;
}

uint64_t register_default_mask(struct machine kernel)
{
    return kernel_registers_of(kernel).default_mask;
}

uint64_t register_leaf_caller_mask(struct machine kernel)
{
    return kernel.arch == ARCH_ARM && kernel.abi != ABI_32 ? BIT(ARM64_LINK) : 0;
}

const struct register_layout *register_layout_of(struct machine process)
{
    bool is_wide = process.abi != ABI_32;
    switch (process.arch) {
    case ARCH_X86:
        return is_wide ? &x86_64_layout : &i386_layout;
    case ARCH_ARM:
        return is_wide ? &arm64_layout : &arm_layout;
    case ARCH_RISCV:
        return &riscv_layouts[is_wide];
    case ARCH_S390:
        return &s390_layouts[is_wide];
    case ARCH_POWERPC:
        return &powerpc_layouts[is_wide];
    default:
        return NULL;
    }
}
