#include "output/branch_names.h"

#include "base/memory.h"

const char *branch_type_label(struct branch_info info)
{
    static const char *const types[] = {
        "",       "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",   "SYSCALL",
        "SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
    };
    static const char *const extended_types[] = {
        "FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1", "ARCH_2", "ARCH_3", "ARCH_4", "ARCH_5",
    };
    if (info.type < ARRAY_COUNT(types))
        return types[info.type];
    return info.extended_type < ARRAY_COUNT(extended_types) ? extended_types[info.extended_type]
                                                            : "";
}

const char *branch_speculation_label(struct branch_info info)
{
    static const char *const outcomes[] = {
        "",
        "SPEC_WRONG_PATH",
        "NON_SPEC_CORRECT_PATH",
        "SPEC_CORRECT_PATH",
    };
    return outcomes[info.speculation];
}
