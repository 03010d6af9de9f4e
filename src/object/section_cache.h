/* An ELF file's debug sections, inflated and relocated on first use. Any thread may ask. */
#pragma once

#include "base/lock.h"
#include "object/elf_file.h"

/* Release it with cached_section_release. */
struct cached_section {
    const struct elf_file *file;
    const struct elf_section *section; /* NULL if the file has none by this name */
    struct once once;
    struct span contents;
    void *allocation;
};

/* ".debug_x" also finds ".zdebug_x". `file` may be NULL. */
struct cached_section cached_section_named(const struct elf_file *file, const char *name);
void cached_section_release(struct cached_section *cached);

/* Empty if the section is absent or damaged. */
struct span cached_section_contents(struct cached_section *cached);

/* Inflates the section now unless another thread is at it, so that threads share such work. */
void cached_section_prepare(struct cached_section *cached);
