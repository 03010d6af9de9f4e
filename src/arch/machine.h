/* Which processor and ABI a recording, process or binary is for. Every one works on every host. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A processor family; its 32-bit and 64-bit forms differ by ABI type. */
enum arch {
    ARCH_UNKNOWN,
    ARCH_X86,
    ARCH_ARM,
    ARCH_RISCV,
    ARCH_S390,
    ARCH_POWERPC,
    ARCH_MIPS,
    ARCH_LOONGARCH,
    ARCH_SPARC,
};

enum abi_type {
    ABI_UNKNOWN,
    ABI_64,
    ABI_32,
    ABI_X32, /* 32-bit ELF class with 64-bit registers: x32, arm64 ILP32, MIPS n32 */
};

struct machine {
    enum arch arch;
    enum abi_type abi;
    bool big_endian;
};

/* From uname's machine name, such as "aarch64" or "i686". */
struct machine machine_from_name(const char *name, bool big_endian);

/* From an ELF header's e_machine, e_flags, class and byte order. */
struct machine machine_from_elf(uint32_t elf_machine, uint32_t elf_flags, bool is_64_bit_class,
                                bool big_endian);

/* The kernel that perch is running on. */
struct machine machine_of_host(void);
