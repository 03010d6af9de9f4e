/* A place in the code as users read it. */
#pragma once

#include "base/buffer.h"
#include "profile/code_counts.h"

struct code_name {
    uint64_t address;
    const char *symbol; /* NULL if unknown */
    uint64_t symbol_offset;
    const char *dso;
};

struct code_name code_name_of(struct place place);

/* Appends "name+0x1c", "name" or "[unknown]". */
void code_name_format(struct buffer *out, const char *symbol, uint64_t offset);
