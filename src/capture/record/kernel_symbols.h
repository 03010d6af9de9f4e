/* Looking up a few addresses in the running kernel, which formats /proc/kallsyms only slowly. */
#pragma once

#include "base/vector.h"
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

typedef VECTOR(struct kernel_module) kernel_module_list;

/* Appends the loaded modules whose addresses are not hidden. */
void kernel_list_modules(const struct kernel *kernel, kernel_module_list *modules);
