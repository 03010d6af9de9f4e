/* Symbol lists in text: the kernel's kallsyms and a JIT compiler's perf-PID.map. */
#pragma once

#include "base/text_pool.h"
#include "object/symbol_table.h"

struct kallsyms_module {
    const char *name; /* with its brackets */
    symbol_entries entries;
    uint64_t code_start, code_last; /* the addresses of its first and last function */
};

/* Entries point into the text. A zeroed struct is empty. */
struct kallsyms {
    symbol_entries core;
    VECTOR(struct kallsyms_module) modules;
    struct text_pool module_names; /* ids are indexes of `modules` */
    uint64_t reference_address;    /* 0 if the reference symbol is absent */
};

/* Skips what is malformed, and the zero addresses that a restricted kernel shows. */
void kallsyms_parse(struct span text, const char *reference_name, struct kallsyms *kallsyms);
const struct kallsyms_module *kallsyms_find_module(const struct kallsyms *kallsyms,
                                                   const char *name);
void kallsyms_release(struct kallsyms *kallsyms);

/* Fills an empty list. Where lines overlap, the later one is the code that replaced the other. */
void jit_map_parse(struct span text, symbol_entries *entries);
