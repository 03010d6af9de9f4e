#include "arch/machine.h"

#include <elf.h>
#include <sys/utsname.h>

#include "base/text.h"

struct machine machine_from_name(const char *name, bool big_endian)
{
    /* The first prefix that fits decides. */
    static const struct {
        const char *prefix;
        enum arch arch;
        enum abi_type abi;
    } names[] = {
        {"x86_64", ARCH_X86, ABI_64},
        {"amd64", ARCH_X86, ABI_64},
        {"x86", ARCH_X86, ABI_32},
        {"i386", ARCH_X86, ABI_32},
        {"i486", ARCH_X86, ABI_32},
        {"i586", ARCH_X86, ABI_32},
        {"i686", ARCH_X86, ABI_32},
        {"aarch64", ARCH_ARM, ABI_64},
        {"arm64", ARCH_ARM, ABI_64},
        {"arm", ARCH_ARM, ABI_32},
        {"riscv32", ARCH_RISCV, ABI_32},
        {"riscv", ARCH_RISCV, ABI_64},
        {"s390x", ARCH_S390, ABI_64},
        {"s390", ARCH_S390, ABI_32},
        {"ppc64", ARCH_POWERPC, ABI_64},
        {"ppc", ARCH_POWERPC, ABI_32},
        {"mips64", ARCH_MIPS, ABI_64},
        {"mips", ARCH_MIPS, ABI_32},
        {"sparc64", ARCH_SPARC, ABI_64},
        {"sparc", ARCH_SPARC, ABI_32},
        {"loongarch32", ARCH_LOONGARCH, ABI_32},
        {"loongarch", ARCH_LOONGARCH, ABI_64},
    };
    for (size_t i = 0; name && i < ARRAY_COUNT(names); i++)
        if (text_starts_with(name, names[i].prefix))
            return (struct machine){names[i].arch, names[i].abi, big_endian};
    return (struct machine){.big_endian = big_endian};
}

static enum arch arch_from_elf(uint32_t elf_machine)
{
    switch (elf_machine) {
    case EM_386:
    case EM_X86_64:
        return ARCH_X86;
    case EM_ARM:
    case EM_AARCH64:
        return ARCH_ARM;
    case EM_RISCV:
        return ARCH_RISCV;
    case EM_S390:
        return ARCH_S390;
    case EM_PPC:
    case EM_PPC64:
        return ARCH_POWERPC;
    case EM_MIPS:
        return ARCH_MIPS;
    case EM_LOONGARCH:
        return ARCH_LOONGARCH;
    case EM_SPARC:
    case EM_SPARC32PLUS:
    case EM_SPARCV9:
        return ARCH_SPARC;
    default:
        return ARCH_UNKNOWN;
    }
}

struct machine machine_from_elf(uint32_t elf_machine, uint32_t elf_flags, bool is_64_bit_class,
                                bool big_endian)
{
    bool has_wide_registers = elf_machine == EM_X86_64 || elf_machine == EM_AARCH64 ||
                              (elf_machine == EM_MIPS && (elf_flags & EF_MIPS_ABI2));
    enum abi_type narrow = has_wide_registers ? ABI_X32 : ABI_32;
    return (struct machine){arch_from_elf(elf_machine), is_64_bit_class ? ABI_64 : narrow,
                            big_endian};
}

struct machine machine_of_host(void)
{
    struct utsname host;
    return machine_from_name(uname(&host) == 0 ? host.machine : NULL, HOST_IS_BIG_ENDIAN);
}
