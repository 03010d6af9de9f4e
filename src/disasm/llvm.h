/* The few functions of LLVM's stable C interface that disassembly needs, from any installed
 * version. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { LLVM_OPTION_HEX_IMMEDIATES = 2, LLVM_OPTION_OTHER_SYNTAX = 4 };

struct llvm {
    void *library;
    unsigned version;
    void *(*create)(const char *triple, const char *cpu, const char *features, void *info,
                    int tag_type, void *operand_callback, void *symbol_callback);
    int (*set_options)(void *context, uint64_t options);
    size_t (*decode)(void *context, const uint8_t *bytes, uint64_t size, uint64_t address,
                     char *text, size_t text_size);
    void (*dispose)(void *context);
};

/* Takes the library that PERCH_LIBLLVM names, or else the newest. It stays loaded. */
struct error *llvm_load(struct llvm *llvm);

/* Registers a back end such as "AArch64", if the library has it. One thread at a time. */
void llvm_initialize_target(const struct llvm *llvm, const char *target);
