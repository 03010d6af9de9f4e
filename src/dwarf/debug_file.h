/*
 * One file's DWARF. perch reads it itself, because libdw cannot be shared between threads and
 * inflates every section when it opens a file. Here each part is read on first use, by whichever
 * thread needs it, and never changes afterwards.
 */
#pragma once

#include "dwarf/abbreviations.h"
#include "object/section_cache.h"

/* In the order in which threads inflate them: the largest first. */
enum debug_section {
    DEBUG_INFO,
    DEBUG_LINE,
    DEBUG_STR,
    DEBUG_RNGLISTS,
    DEBUG_RANGES,
    DEBUG_ABBREV,
    DEBUG_ADDR,
    DEBUG_STR_OFFSETS,
    DEBUG_LINE_STR,
    DEBUG_ARANGES,
    DEBUG_CU_INDEX,
    DEBUG_SECTION_COUNT,
};

struct debug_file {
    const struct elf_file *elf;
    struct elf_file *owned_elf; /* the same, if it was opened for its DWARF alone */
    struct cached_section sections[DEBUG_SECTION_COUNT];
    uint64_t code_start, code_end; /* linkers move the ranges of dropped code outside these */
    struct debug_file *supplement; /* what dwz moved out of this file, or NULL */
    _Atomic int64_t budget;

    struct once units_once;
    VECTOR(struct unit *) units; /* by offset */

    pthread_mutex_t abbreviations_mutex;
    struct abbreviation_cache abbreviations;
};

/* `elf` must outlive the file. */
NEVER_NULL struct debug_file *debug_file_new(const struct elf_file *elf);

/* Takes `elf` over. Passes NULL through. */
struct debug_file *debug_file_adopt(struct elf_file *elf);

/* NULL if there is no ELF file at `path`. */
struct debug_file *debug_file_open(const char *path);

void debug_file_free(struct debug_file *file);
DEFINE_CLEANUP(debug_file)

static inline struct span debug_file_section(struct debug_file *file, enum debug_section kind)
{
    return cached_section_contents(&file->sections[kind]);
}

/* From `offset` to the section's end. */
struct cursor debug_file_cursor(struct debug_file *file, enum debug_section kind, uint64_t offset);

/* NULL if there is no whole string at `offset`. */
const char *debug_file_text(struct debug_file *file, enum debug_section kind, uint64_t offset);

static inline bool debug_file_holds_code(struct debug_file *file, uint64_t address)
{
    return address >= file->code_start && address < file->code_end;
}

/*
 * Parts of DWARF may refer to the same bytes over and over. Readers pay here for those that they
 * read, and give up on false, so that their work stays in proportion to the file.
 */
static inline bool debug_file_spend(struct debug_file *file, size_t bytes)
{
    return atomic_fetch_sub_explicit(&file->budget, (int64_t)bytes, memory_order_relaxed) > 0;
}
