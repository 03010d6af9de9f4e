/* Names for the kernel addresses in a tracepoint's data. */
#pragma once

#include "pipeline/resolver.h"

struct kernel_lookup {
    struct resolver *resolver;
    const struct location_table *locations;
    const struct task *task;
};

/* The `find` of a struct kernel_namer whose context is a struct kernel_lookup. */
const char *kernel_lookup_name(void *context, uint64_t address, uint64_t *offset);
