#include "arch/instruction.h"

struct instruction instruction_classify(enum instruction_set isa, struct span code,
                                        uint64_t address)
{
    switch (isa) {
    case ISA_A64:
        return a64_classify(code, address);
    case ISA_A32:
        return a32_classify(code, address);
    case ISA_T32:
        return t32_classify(code, address);
    case ISA_X86_64:
    case ISA_X86_32:
        return x86_classify(code, address, isa == ISA_X86_64);
    case ISA_RISCV64:
    case ISA_RISCV32:
        return riscv_classify(code, address, isa == ISA_RISCV64);
    case ISA_S390:
        return s390_classify(code, address);
    case ISA_POWERPC:
    case ISA_POWERPC_BIG_ENDIAN:
        return powerpc_classify(code, address, isa == ISA_POWERPC_BIG_ENDIAN);
    default:
        return (struct instruction){0};
    }
}
