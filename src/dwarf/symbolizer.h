/* From the addresses of one file to source lines and inlined calls. Any thread may ask. */
#pragma once

#include "dwarf/source.h"
#include "object/elf_file.h"

struct symbolizer_input {
    const struct elf_file *debug_file; /* must outlive the symbolizer */
    const char *binary_path;           /* split debug files are looked for beside it; may be NULL */

    /* Gives a printable name that lives as long as the symbolizer. NULL keeps names mangled. */
    const char *(*demangle)(void *context, const char *linkage_name);
    void *context;
};

struct symbolizer *symbolizer_new(const struct symbolizer_input *input);
void symbolizer_free(struct symbolizer *symbolizer);
DEFINE_CLEANUP(symbolizer)

/* Never NULL; it lives as long as the symbolizer. */
const struct source_chain *symbolizer_find(struct symbolizer *symbolizer, uint64_t address);
