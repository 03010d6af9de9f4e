/* From the addresses of one file to source lines and inlined calls. Any thread may ask. */
#pragma once

#include "dwarf/source.h"
#include "object/elf_file.h"

/*
 * `file` must outlive the symbolizer. Its object demangles names and finds the other files that
 * DWARF refers to; it may be NULL.
 */
struct symbolizer *symbolizer_new(const struct elf_file *file, struct object *object);
void symbolizer_free(struct symbolizer *symbolizer);
DEFINE_CLEANUP(symbolizer)

/* Never NULL; it lives as long as the symbolizer. */
const struct source_chain *symbolizer_find(struct symbolizer *symbolizer, uint64_t address);
