/*
 * A program needs no section headers, and sstrip and packers remove them. Its program headers still
 * say where the unwind tables are, because exceptions depend on those.
 */
#pragma once

#include "object/elf_file.h"

/* Adds the sections that `segment` stands for, if any. The loadable segments must be known. */
void elf_file_add_sections_of(struct elf_file *file, const GElf_Phdr *segment);
