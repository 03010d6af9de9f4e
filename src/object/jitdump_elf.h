/* perf reads JIT code only as ELF files, one for each piece, which `inject --jit` writes. */
#pragma once

#include "object/jitdump.h"

/* The file has the code and its symbol. `code_offset` gets where the code is in it. */
struct error *jitdump_write_elf(const struct jitdump *dump, const struct jit_code *code,
                                const char *path, uint64_t *code_offset);
