/* From an ELF file's symbol tables and PLT to entries at location offsets. */
#pragma once

#include "object/elf_file.h"
#include "object/symbol_table.h"

/* Where the file's contents were while it ran. */
struct elf_placement {
    /* The file whose segments turn addresses into offsets. If NULL, offsets are addresses. */
    const struct elf_file *layout;
    uint64_t shift; /* without a layout: added to each address */
};

/*
 * Adds the symbols of one table. On Arm and RISC-V, `modes` gets an entry wherever data or one kind
 * of code starts. Its name begins with the mapping symbol's letter: d, a, t or x.
 */
void elf_symbols_add(const struct elf_file *file, const struct elf_section *table,
                     struct elf_placement placement, symbol_entries *entries,
                     symbol_entries *modes);

/* Adds an entry for each PLT stub, at its file offset. */
void elf_symbols_add_stubs(const struct elf_file *file, symbol_entries *entries);

bool elf_symbols_find_address(const struct elf_file *file, const char *name, uint64_t *address);

/* Gives a module's code sections the addresses, from 0, and the segments that loading gives it. */
void elf_symbols_lay_out_module(struct elf_file *file);

/* Mapping symbols such as $x, and the assembler's local labels. */
static inline bool symbol_name_is_marker(const char *name, size_t length)
{
    return length == 0 || name[0] == '$' ||
           (length > 1 &&
            ((name[0] == '.' && name[1] == 'L') || (name[0] == 'L' && name[1] == '0')));
}
