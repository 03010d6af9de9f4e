/* Looking up a few addresses in the running kernel, which formats /proc/kallsyms only slowly. */
#pragma once

#include "linux/kernel_interface.h"

struct kernel_range {
    uint64_t start, end;
};

/* From a symbol to the next one at a higher address. False if it is absent or hidden. */
bool kernel_find_symbol(const struct kernel *kernel, const char *name, struct kernel_range *range);

/* The kernel's code, and the symbol at which it starts. NULL if its addresses are hidden. */
const char *kernel_find_text(const struct kernel *kernel, struct kernel_range *range);

struct kernel_module {
    char name[64];
    struct kernel_range range;
};

/* Parses a line of /proc/modules. False if it is malformed or its address is hidden. */
bool kernel_parse_module(const char *line, struct kernel_module *module);
