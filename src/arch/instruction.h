/* What one instruction does to the flow of control, from its bytes alone. */
#pragma once

#include "arch/machine.h"
#include "base/cursor.h"

enum { LONGEST_INSTRUCTION = 15 }; /* in bytes, on x86 */

/* How far the PC of 32-bit Arm reads ahead of the instruction. */
enum { A32_PC_BIAS = 8, T32_PC_BIAS = 4 };

enum instruction_set {
    ISA_UNKNOWN,
    ISA_A64,
    ISA_A32,
    ISA_T32,
    ISA_X86_64,
    ISA_X86_32,
    ISA_RISCV64,
    ISA_RISCV32,
    ISA_S390,
    ISA_POWERPC,
    ISA_POWERPC_BIG_ENDIAN,
    ISA_COUNT,
};

enum instruction_kind {
    INSTRUCTION_PLAIN,
    INSTRUCTION_JUMP,
    INSTRUCTION_CALL,
    INSTRUCTION_INDIRECT_JUMP,
    INSTRUCTION_INDIRECT_CALL,
    INSTRUCTION_RETURN,
    INSTRUCTION_SYSCALL,
    INSTRUCTION_SYSCALL_RETURN,
    INSTRUCTION_EXCEPTION_RETURN,
    INSTRUCTION_BARRIER,           /* ISB, which Arm trace reports like a branch */
    INSTRUCTION_WAIT,              /* WFI and WFE, which some trace units do too */
    INSTRUCTION_TRANSACTION_START, /* TSTART, likewise */
};

struct instruction {
    uint64_t target; /* of a direct jump or call, without a Thumb bit */
    enum instruction_kind kind;
    uint8_t size; /* 0 if the bytes ran out; on x86 also for plain instructions */
    bool is_conditional;
    bool switches_isa;     /* a direct call between A32 and T32 */
    uint8_t guarded_count; /* of T32's IT: how many following instructions it makes conditional */
};

/* The size of the T32 instruction that starts with this halfword. */
static inline uint8_t t32_size(uint16_t first_halfword)
{
    return first_halfword >= 0xe800 ? 4 : 2;
}

static inline bool instruction_is_direct_branch(const struct instruction *instruction)
{
    return instruction->kind == INSTRUCTION_JUMP || instruction->kind == INSTRUCTION_CALL;
}

/* Each classifies the instruction that starts `code`, which is at `address`. */
struct instruction a64_classify(struct span code, uint64_t address);
struct instruction a32_classify(struct span code, uint64_t address);
struct instruction t32_classify(struct span code, uint64_t address);
struct instruction x86_classify(struct span code, uint64_t address, bool is_64_bit);
struct instruction riscv_classify(struct span code, uint64_t address, bool is_64_bit);
struct instruction s390_classify(struct span code, uint64_t address);
struct instruction powerpc_classify(struct span code, uint64_t address, bool big_endian);
struct instruction instruction_classify(enum instruction_set isa, struct span code,
                                        uint64_t address);
