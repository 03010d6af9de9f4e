#include "object/elf_symbols.h"

#include "base/number.h"
#include "base/text.h"

/* What every symbol of one section shares. */
struct section_rule {
    bool is_loaded, takes_labels;
    uint64_t shift; /* from a symbol's value to its offset */
    uint64_t end;   /* as a value */
};

static struct section_rule make_rule(const struct elf_file *file, const struct elf_section *section,
                                     struct elf_placement placement)
{
    const GElf_Shdr *header = &section->header;
    struct section_rule rule = {
        .is_loaded = (header->sh_flags & SHF_ALLOC) && !(header->sh_flags & SHF_TLS),
        .takes_labels = strstr(section->name, "text") || strstr(section->name, "data"),
        .shift = placement.shift,
        .end = header->sh_addr + header->sh_size,
    };
    if (placement.layout) {
        const GElf_Phdr *segment = elf_file_segment_at_address(placement.layout, header->sh_addr);
        if (!segment)
            return (struct section_rule){0};
        rule.shift = segment->p_offset - segment->p_vaddr;
        /* Zero-filled data has no offsets of its own, and must not take those of other code. */
        const GElf_Phdr *owner =
            elf_file_segment_at_offset(placement.layout, header->sh_addr + rule.shift);
        rule.is_loaded &= !owner || owner == segment;
    } else if (file->header.e_type == ET_REL) {
        rule.is_loaded &= (header->sh_flags & SHF_EXECINSTR) != 0;
        rule.shift += header->sh_addr;
        rule.end = header->sh_size;
    }
    return rule;
}

static bool is_wanted(const GElf_Sym *symbol, const struct section_rule *rule)
{
    unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);
    switch (GELF_ST_TYPE(symbol->st_info)) {
    case STT_FUNC:
    case STT_GNU_IFUNC:
    case STT_OBJECT:
        return true;
    case STT_NOTYPE:
        return rule->takes_labels && visibility != STV_HIDDEN && visibility != STV_INTERNAL;
    default:
        return false;
    }
}

static enum symbol_binding binding_of(const GElf_Sym *symbol)
{
    if (GELF_ST_BIND(symbol->st_info) == STB_GLOBAL)
        return BINDING_GLOBAL;
    return GELF_ST_BIND(symbol->st_info) == STB_WEAK ? BINDING_WEAK : BINDING_LOCAL;
}

/* Notes the kind of contents that a symbol announces, and takes the Thumb bit off it. */
static void note_mode(const struct elf_file *file, GElf_Sym *symbol, const char *name,
                      uint64_t shift, symbol_entries *modes)
{
    const char *mode = NULL;
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    if (file->header.e_machine == EM_ARM && (type == STT_FUNC || type == STT_GNU_IFUNC)) {
        mode = symbol->st_value & 1 ? "t" : "a";
        symbol->st_value &= ~UINT64_C(1);
    } else if (type == STT_NOTYPE && name[0] == '$') {
        mode = name + 1;
    }
    if (mode)
        vector_push(modes, (struct symbol_entry){.start = symbol->st_value + shift, .name = mode});
}

/* In the first PowerPC64 ABI, a function's symbol points to a descriptor that holds its address. */
static void follow_descriptor(const struct elf_file *file, const struct elf_file *descriptors,
                              GElf_Sym *symbol)
{
    struct cursor descriptor =
        cursor_over(elf_file_bytes_at_address(descriptors, symbol->st_value), file->swap);
    uint64_t address = cursor_u64(&descriptor);
    for (size_t i = 0; i < MIN(file->sections.count, (size_t)SHN_LORESERVE); i++) {
        const GElf_Shdr *header = &file->sections.items[i].header;
        if ((header->sh_flags & SHF_EXECINSTR) && address - header->sh_addr < header->sh_size) {
            symbol->st_value = address;
            symbol->st_shndx = (uint16_t)i;
        }
    }
}

void elf_symbols_add(const struct elf_file *file, const struct elf_section *table,
                     struct elf_placement placement, symbol_entries *entries, symbol_entries *modes)
{
    const struct elf_section *strings = elf_file_linked_section(file, table);
    if (!strings)
        return;
    size_t rule_count = MIN(file->sections.count, (size_t)SHN_LORESERVE);
    AUTO_FREE struct section_rule *rules = NEW_ARRAY(struct section_rule, rule_count);
    for (size_t i = 1; i < rule_count; i++)
        rules[i] = make_rule(file, &file->sections.items[i], placement);

    size_t count = elf_file_symbol_count(file, table);
    vector_reserve(entries, entries->count + count);
    for (size_t i = 0; i < count; i++) {
        GElf_Sym symbol = elf_file_symbol(file, table, i);
        if (symbol.st_shndx >= rule_count || !rules[symbol.st_shndx].is_loaded || !symbol.st_name)
            continue;
        if (file->header.e_machine == EM_PPC64 &&
            text_equal(file->sections.items[symbol.st_shndx].name, ".opd"))
            follow_descriptor(file, placement.layout ? placement.layout : file, &symbol);
        const struct section_rule *rule = &rules[symbol.st_shndx];
        const char *name = elf_string(strings->bytes, symbol.st_name);
        bool is_label = GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE;
        if (file->machine.arch == ARCH_ARM || file->machine.arch == ARCH_RISCV)
            note_mode(file, &symbol, name, rule->shift, modes);
        /* Only labels have their names read here; the rest of the string table stays untouched. */
        if (!is_wanted(&symbol, rule) || symbol.st_value >= rule->end ||
            (is_label && symbol_name_is_marker(name, strnlen(name, 2))))
            continue;
        uint64_t size = symbol.st_size ? symbol.st_size : rule->end - symbol.st_value;
        entries->items[entries->count++] = (struct symbol_entry){
            .start = symbol.st_value + rule->shift,
            .name = name,
            .size = (uint32_t)MIN(size, UINT32_MAX),
            .binding = binding_of(&symbol),
            .is_label = is_label,
            .is_open_ended = !symbol.st_size,
        };
    }
}

bool elf_symbols_find_address(const struct elf_file *file, const char *name, uint64_t *address)
{
    const struct elf_section *table = elf_file_section_of_type(file, SHT_SYMTAB);
    const struct elf_section *strings = table ? elf_file_linked_section(file, table) : NULL;
    /* Global symbols come last. */
    for (size_t i = strings ? elf_file_symbol_count(file, table) : 0; i-- > 0;) {
        GElf_Sym symbol = elf_file_symbol(file, table, i);
        if (text_equal(elf_string(strings->bytes, symbol.st_name), name)) {
            *address = symbol.st_value;
            return true;
        }
    }
    return false;
}

void elf_symbols_lay_out_module(struct elf_file *file)
{
    uint64_t next = 0;
    if (file->header.e_type != ET_REL)
        return;
    VECTOR_FOR_EACH (section, &file->sections) {
        GElf_Shdr *header = &section->header;
        if (!(header->sh_flags & SHF_ALLOC) || !(header->sh_flags & SHF_EXECINSTR))
            continue;
        /* These are loaded elsewhere, and freed once the module runs. */
        if (text_starts_with(section->name, ".init")) {
            header->sh_flags &= ~(uint64_t)SHF_ALLOC;
            continue;
        }
        header->sh_addr = align_up(next, MAX(header->sh_addralign, 1));
        next = header->sh_addr + header->sh_size;
        vector_push(&file->segments, (GElf_Phdr){.p_offset = header->sh_offset,
                                                 .p_vaddr = header->sh_addr,
                                                 .p_filesz = section->bytes.size,
                                                 .p_memsz = header->sh_size});
    }
}
