#include "object/data_map.h"

#include "base/number.h"
#include "object/elf_file.h"

struct variable {
    uint64_t address, size;
    const char *name;
    bool is_table_slot;
};

struct data_map {
    const struct elf_file *file; /* may be NULL */
    VECTOR(struct variable) variables;
    VECTOR(struct code_relocation) relocations;
};

static bool is_loaded_code(const struct elf_section *section)
{
    uint64_t both = SHF_ALLOC | SHF_EXECINSTR;
    return (section->header.sh_flags & both) == both;
}

static void add_variables(struct data_map *map, const struct elf_file *file, uint32_t table_type)
{
    const struct elf_section *table = file ? elf_file_section_of_type(file, table_type) : NULL;
    const struct elf_section *strings = table ? elf_file_linked_section(file, table) : NULL;
    for (size_t i = 0; strings && i < elf_file_symbol_count(file, table); i++) {
        GElf_Sym symbol = elf_file_symbol(file, table, i);
        const char *name = elf_string(strings->bytes, symbol.st_name);
        if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF && *name)
            vector_push(&map->variables,
                        (struct variable){symbol.st_value, MAX(symbol.st_size, 1), name});
    }
}

static void add_table_slot(struct data_map *map, uint64_t address, const char *name)
{
    static const char *const tables[] = {".got", ".got.plt"};
    for (size_t i = 0; i < ARRAY_COUNT(tables); i++) {
        const struct elf_section *table = elf_file_section(map->file, tables[i]);
        if (table && *name && address - table->header.sh_addr < table->header.sh_size)
            vector_push(&map->variables, (struct variable){address, 1, name, true});
    }
}

static void add_code_relocation(struct data_map *map, uint64_t address, const char *name,
                                GElf_Sym symbol, const uint64_t *addend)
{
    const struct elf_file *file = map->file;
    struct code_relocation relocation = {address, name};
    if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < file->sections.count) {
        const struct elf_section *home = &file->sections.items[symbol.st_shndx];
        relocation.name = *name ? name : home->name;
        relocation.has_target = addend && is_loaded_code(home);
        relocation.target = home->header.sh_addr + symbol.st_value + (addend ? *addend : 0);
    }
    vector_push(&map->relocations, relocation);
}

/* `code` is the section of a module that the table applies to; NULL for dynamic relocations. */
static void add_relocations(struct data_map *map, const struct elf_section *table,
                            const struct elf_section *code)
{
    const struct elf_file *file = map->file;
    const struct elf_section *symbols = elf_file_linked_section(file, table);
    const struct elf_section *strings = symbols ? elf_file_linked_section(file, symbols) : NULL;
    struct cursor cursor = cursor_over(table->bytes, file->swap);
    bool has_addends = table->header.sh_type == SHT_RELA;
    while (strings && cursor_remaining(&cursor)) {
        uint64_t place = elf_file_read_word(file, &cursor);
        uint64_t index = elf_file_read_word(file, &cursor) >> (file->is_64_bit ? 32 : 8);
        uint64_t addend = has_addends ? elf_file_read_word(file, &cursor) : 0;
        if (cursor.failed || !index || index >= elf_file_symbol_count(file, symbols))
            continue;
        GElf_Sym symbol = elf_file_symbol(file, symbols, index);
        const char *name = elf_string(strings->bytes, symbol.st_name);
        if (code)
            add_code_relocation(map, code->header.sh_addr + place, name, symbol,
                                has_addends ? &addend : NULL);
        else
            add_table_slot(map, place, name);
    }
}

static void add_module_relocations(struct data_map *map)
{
    const struct elf_file *file = map->file;
    size_t budget = file->bytes.size; /* overlapping tables could multiply the work */
    VECTOR_FOR_EACH (table, &file->sections) {
        uint32_t type = table->header.sh_type, applies_to = table->header.sh_info;
        if ((type != SHT_REL && type != SHT_RELA) || applies_to >= file->sections.count ||
            !is_loaded_code(&file->sections.items[applies_to]) || table->bytes.size > budget)
            continue;
        budget -= table->bytes.size;
        add_relocations(map, table, &file->sections.items[applies_to]);
    }
}

static void add_table_slots(struct data_map *map)
{
    static const char *const names[] = {".rela.dyn", ".rela.plt", ".rel.dyn", ".rel.plt"};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        const struct elf_section *table = elf_file_section(map->file, names[i]);
        if (table)
            add_relocations(map, table, NULL);
    }
}

/* Among aliases the last one wins: the largest, then the one with the fewest underscores. */
static int compare_variables(const void *left, const void *right)
{
    const struct variable *a = left, *b = right;
    int order = COMPARE(a->address, b->address) ?: COMPARE(a->size, b->size);
    return order ?: COMPARE(strspn(b->name, "_"), strspn(a->name, "_")) ?: strcmp(b->name, a->name);
}

static int compare_relocations(const void *left, const void *right)
{
    const struct code_relocation *a = left, *b = right;
    return COMPARE(a->address, b->address) ?: strcmp(a->name, b->name);
}

static void *make_map(struct object *object)
{
    struct data_map *map = NEW(struct data_map);
    map->file = object_elf(object);
    if (map->file && map->file->header.e_type == ET_REL) {
        add_module_relocations(map);
    } else if (map->file) {
        add_variables(map, object_symbols_elf(object), SHT_SYMTAB);
        if (!map->variables.count)
            add_variables(map, map->file, SHT_DYNSYM);
        add_table_slots(map);
    }
    vector_sort(&map->variables, compare_variables);
    vector_sort(&map->relocations, compare_relocations);
    return map;
}

static void free_map(void *attachment)
{
    struct data_map *map = attachment;
    vector_release(&map->variables);
    vector_release(&map->relocations);
    free(map);
}

const struct data_map *object_data_map(struct object *object)
{
    return object_attachment(object, OBJECT_SLOT_DATA, make_map, free_map);
}

bool data_map_name(const struct data_map *map, uint64_t address, struct data_name *name)
{
    const struct variable *all = map->variables.items;
    size_t after = PARTITION_POINT(at, map->variables.count, all[at].address <= address);
    if (!after || address - all[after - 1].address >= all[after - 1].size)
        return false;
    const struct variable *found = &all[after - 1];
    *name = (struct data_name){found->name, address - found->address, found->is_table_slot};
    return true;
}

struct span data_map_constants(const struct data_map *map, uint64_t address)
{
    const struct elf_section *section = map->file ? elf_file_section(map->file, ".rodata") : NULL;
    uint64_t at = section ? address - section->header.sh_addr : 0;
    if (!section || map->file->header.e_type == ET_REL || at >= section->bytes.size)
        return (struct span){0};
    return (struct span){section->bytes.data + at, section->bytes.size - at};
}

bool data_map_has_fixed_addresses(const struct data_map *map)
{
    return map->file && map->file->header.e_type == ET_EXEC;
}

const struct code_relocation *data_map_find_relocation(const struct data_map *map, uint64_t address,
                                                       struct span bytes)
{
    const struct code_relocation *all = map->relocations.items;
    size_t first = PARTITION_POINT(at, map->relocations.count, all[at].address < address);
    if (first == map->relocations.count || all[first].address - address >= bytes.size)
        return NULL;
    /* Bytes from kcore are relocated already. */
    bool is_from_file =
        (uintptr_t)bytes.data - (uintptr_t)map->file->bytes.data < map->file->bytes.size;
    return is_from_file ? &all[first] : NULL;
}
