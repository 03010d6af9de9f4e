/* An ELF file: its symbols and stubs, its DWARF, and its CFI and EXIDX tables. */
#include "dwarf/symbolizer.h"
#include "fuzz/support/fuzz.h"
#include "fuzz/support/symbols.h"
#include "object/elf_symbols.h"
#include "unwind/exidx.h"
#include "unwind/frame_table.h"

enum { PLACES_PER_SECTION = 24, MOST_PLACES = 96 };

const unsigned fuzz_variant_count = 1;

static void read_symbols(struct elf_file *file)
{
    AUTO_VECTOR symbol_entries entries = {0}, modes = {0};
    struct elf_placement placement = {file};
    if (file->header.e_type == ET_REL)
        elf_symbols_lay_out_module(file);
    const uint32_t types[] = {SHT_SYMTAB, SHT_DYNSYM};
    for (size_t i = 0; i < ARRAY_COUNT(types); i++) {
        const struct elf_section *table = elf_file_section_of_type(file, types[i]);
        if (table)
            elf_symbols_add(file, table, placement, &entries, &modes);
    }
    elf_symbols_find_address(file, "main", &(uint64_t){0});
    elf_symbols_add_stubs(file, &entries);
    fuzz_use_symbols(&entries);
}

static void find_source(struct symbolizer *symbolizer, uint64_t address)
{
    const struct source_chain *chain = symbolizer_find(symbolizer, address);
    for (size_t i = 0; i < chain->count; i++) {
        const char *function = chain->frames[i].function ?: "", *file = chain->frames[i].file ?: "";
        fuzz_require_printable(function, strlen(function));
        fuzz_require_printable(file, strlen(file));
    }
}

static void find_frame_rule(struct frame_table *table, uint64_t address)
{
    struct frame_entry entry;
    struct rule rule;
    if (!frame_table_find(table, address, &entry) ||
        !frame_entry_rule(table, &entry, address, &rule))
        return;
    for (const struct rule_place *place = rule.places; place < rule.places + SLOT_COUNT; place++)
        if (place->kind == PLACE_IS_EXPRESSION || place->kind == PLACE_AT_EXPRESSION)
            fuzz_touch((struct span){place->expression, (size_t)place->offset});
}

static void look_up_code(const struct elf_file *file)
{
    CLEANUP(symbolizer_freep) struct symbolizer *symbolizer = symbolizer_new(file, NULL);
    CLEANUP(frame_table_release) struct frame_table eh = frame_table_of_eh_frame(file);
    CLEANUP(frame_table_release) struct frame_table debug = frame_table_of_debug_frame(file);
    unsigned places = 0;
    VECTOR_FOR_EACH (section, &file->sections) {
        const GElf_Shdr *header = &section->header;
        if (!(header->sh_flags & SHF_EXECINSTR))
            continue;
        for (unsigned i = 0; i < PLACES_PER_SECTION && places++ < MOST_PLACES; i++) {
            uint64_t address = header->sh_addr + header->sh_size * i / PLACES_PER_SECTION;
            find_source(symbolizer, address);
            find_frame_rule(&eh, address);
            find_frame_rule(&debug, address);
            struct exidx_entry entry;
            if (exidx_find(file, address, &entry))
                exidx_rule(file, &entry, &(struct rule){0});
            fuzz_touch(elf_file_bytes_at_address(file, address));
        }
    }
}

void fuzz_one(struct span input, unsigned variant)
{
    CLEANUP(elf_file_freep) struct elf_file *file = NULL;
    error_free(elf_file_open_memory(input, "input", &file));
    if (!file)
        return;
    read_symbols(file);
    look_up_code(file);
    elf_file_infer_offsets(file);
}
