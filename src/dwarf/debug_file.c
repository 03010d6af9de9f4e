#include "dwarf/debug_file.h"

#include "base/number.h"
#include "base/text.h"
#include "dwarf/unit.h"

/* Allows for compression, and for reading everything a few times. */
enum { BUDGET_PER_FILE_BYTE = 64 };

static const char *const section_names[DEBUG_SECTION_COUNT] = {
    [DEBUG_INFO] = ".debug_info",         [DEBUG_LINE] = ".debug_line",
    [DEBUG_STR] = ".debug_str",           [DEBUG_RNGLISTS] = ".debug_rnglists",
    [DEBUG_RANGES] = ".debug_ranges",     [DEBUG_ABBREV] = ".debug_abbrev",
    [DEBUG_ADDR] = ".debug_addr",         [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [DEBUG_LINE_STR] = ".debug_line_str", [DEBUG_ARANGES] = ".debug_aranges",
    [DEBUG_CU_INDEX] = ".debug_cu_index",
};

static void find_sections(struct debug_file *file)
{
    /* An object file built with -gsplit-dwarf=single has both kinds; it is opened for these. */
    bool is_split = elf_file_section(file->elf, ".debug_info.dwo");
    for (size_t kind = 0; kind < DEBUG_SECTION_COUNT; kind++) {
        const char *suffix = is_split && kind != DEBUG_CU_INDEX ? ".dwo" : "";
        AUTO_FREE char *name = text_format("%s%s", section_names[kind], suffix);
        file->sections[kind] = cached_section_named(file->elf, name);
    }
    file->code_start = UINT64_MAX;
    VECTOR_FOR_EACH (section, &file->elf->sections) {
        if (section->header.sh_flags & SHF_EXECINSTR) {
            file->code_start = MIN(file->code_start, section->header.sh_addr);
            file->code_end = MAX(file->code_end, section->header.sh_addr + section->header.sh_size);
        }
    }
}

struct debug_file *debug_file_new(const struct elf_file *elf)
{
    struct debug_file *file = NEW(struct debug_file);
    file->elf = elf;
    file->budget = (int64_t)elf->bytes.size * BUDGET_PER_FILE_BYTE;
    find_sections(file);
    return file;
}

struct debug_file *debug_file_adopt(struct elf_file *elf)
{
    struct debug_file *file = elf ? debug_file_new(elf) : NULL;
    if (file)
        file->owned_elf = elf;
    return file;
}

struct debug_file *debug_file_open(const char *path)
{
    struct elf_file *elf;
    CLEANUP(error_freep) struct error *error = elf_file_open(path, &elf);
    return error ? NULL : debug_file_adopt(elf);
}

void debug_file_free(struct debug_file *file)
{
    VECTOR_FOR_EACH (unit, &file->units)
        unit_free(*unit);
    vector_release(&file->units);
    abbreviation_cache_release(&file->abbreviations);
    debug_file_freep(&file->supplement);
    for (size_t kind = 0; kind < DEBUG_SECTION_COUNT; kind++)
        cached_section_release(&file->sections[kind]);
    elf_file_free(file->owned_elf);
    free(file);
}

struct cursor debug_file_cursor(struct debug_file *file, enum debug_section kind, uint64_t offset)
{
    struct cursor cursor = cursor_over(debug_file_section(file, kind), file->elf->swap);
    cursor_skip(&cursor, offset);
    return cursor;
}

const char *debug_file_text(struct debug_file *file, enum debug_section kind, uint64_t offset)
{
    struct span texts = debug_file_section(file, kind);
    bool is_whole = offset < texts.size && texts.data[texts.size - 1] == '\0';
    return is_whole ? (const char *)texts.data + offset : NULL;
}
