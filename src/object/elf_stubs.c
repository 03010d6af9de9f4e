/* Names for PLT stubs, which have no symbols: each is named after the relocation that it uses. */
#include "base/number.h"
#include "base/text.h"
#include "object/elf_symbols.h"

enum { X86_STUB_SIZE = 16, X86_SHORT_STUB_SIZE = 8, X86_JUMP_SIZE = 6 };

/* A relocation as a stub's entry, whose `start` is for now the address of the slot that it fills.
 */
static struct symbol_entry describe_slot(const struct elf_file *file,
                                         const struct elf_section *table, uint64_t slot,
                                         uint64_t symbol_index, uint64_t addend)
{
    struct symbol_entry entry = {.start = slot, .binding = BINDING_GLOBAL};
    const struct elf_section *symbols = elf_file_linked_section(file, table);
    const struct elf_section *strings = symbols ? elf_file_linked_section(file, symbols) : NULL;
    if (symbol_index && strings && symbol_index < elf_file_symbol_count(file, symbols)) {
        entry.form = SYMBOL_STUB;
        entry.name =
            elf_string(strings->bytes, elf_file_symbol(file, symbols, symbol_index).st_name);
        return entry;
    }
    if (table->header.sh_type == SHT_REL) {
        struct cursor contents = cursor_over(elf_file_bytes_at_address(file, slot), file->swap);
        addend = elf_file_read_word(file, &contents);
    }
    if (file->header.e_machine == EM_ARM)
        addend &= ~UINT64_C(1);
    const GElf_Phdr *segment = elf_file_segment_at_address(file, addend);
    entry.form = SYMBOL_INDIRECT_STUB;
    entry.target = segment ? addend - segment->p_vaddr + segment->p_offset : UINT64_MAX;
    return entry;
}

static bool can_have_stub(const struct elf_file *file, uint64_t type)
{
    switch (file->header.e_machine) {
    case EM_X86_64:
        return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT ||
               type == R_X86_64_IRELATIVE;
    case EM_386:
        return type == R_386_JMP_SLOT || type == R_386_GLOB_DAT || type == R_386_IRELATIVE;
    case EM_AARCH64:
        return type != R_AARCH64_TLSDESC;
    default:
        return true;
    }
}

static void add_slots(const struct elf_file *file, const char *section_name, symbol_entries *slots)
{
    const struct elf_section *table = elf_file_section(file, section_name);
    if (!table)
        return;
    unsigned type_bits = file->is_64_bit ? 32 : 8;
    for (struct cursor cursor = cursor_over(table->bytes, file->swap); cursor_remaining(&cursor);) {
        uint64_t slot = elf_file_read_word(file, &cursor), info = elf_file_read_word(file, &cursor);
        uint64_t addend = table->header.sh_type == SHT_RELA ? elf_file_read_word(file, &cursor) : 0;
        if (!cursor.failed && can_have_stub(file, bits_extract(info, 0, type_bits)))
            vector_push(slots, describe_slot(file, table, slot, info >> type_bits, addend));
    }
}

static void add_stub(symbol_entries *entries, struct symbol_entry stub, uint64_t offset,
                     uint64_t size)
{
    stub.start = offset;
    stub.size = (uint32_t)size;
    vector_push(entries, stub);
}

/* What precedes the stubs, or the whole section if it holds only the lazy binder's helpers. */
static void add_header(symbol_entries *entries, const struct elf_section *section, uint64_t size)
{
    if (size && text_equal(section->name, ".plt"))
        add_stub(entries, (struct symbol_entry){.name = ".plt"}, section->header.sh_offset, size);
}

/* The slot that an x86 stub jumps through. Linkers differ in what they put around that jump. */
static const struct symbol_entry *find_x86_slot(const struct elf_file *file, struct span stub,
                                                uint64_t address, uint64_t table_address,
                                                const symbol_entries *slots)
{
    enum { JUMP = 0xff, THROUGH_ADDRESS = 0x25, THROUGH_EBX = 0xa3 };
    for (size_t at = 0; at + X86_JUMP_SIZE <= stub.size; at++) {
        const uint8_t *code = stub.data + at;
        if (code[0] != JUMP || (code[1] != THROUGH_ADDRESS && code[1] != THROUGH_EBX))
            continue;
        uint64_t slot = (uint64_t)(int32_t)load_u32(code + 2, file->swap);
        if (file->header.e_machine == EM_X86_64)
            slot += address + at + X86_JUMP_SIZE;
        else
            slot = (uint32_t)(slot + (code[1] == THROUGH_EBX ? table_address : 0));
        size_t index = PARTITION_POINT(i, slots->count, slots->items[i].start < slot);
        if (index < slots->count && slots->items[index].start == slot)
            return &slots->items[index];
    }
    return NULL;
}

static void add_x86_stubs(const struct elf_file *file, const struct elf_section *section,
                          const symbol_entries *slots, symbol_entries *entries)
{
    const struct elf_section *table = elf_file_section(file, ".got.plt");
    if (!table)
        table = elf_file_section(file, ".got");
    /* A short stub is a jump and a two-byte no-op; the section's entry size is often unset. */
    bool is_short = section->bytes.size >= X86_SHORT_STUB_SIZE &&
                    memcmp(section->bytes.data + X86_JUMP_SIZE, "\x66\x90", 2) == 0;
    size_t size = is_short || section->header.sh_entsize == X86_SHORT_STUB_SIZE
                      ? X86_SHORT_STUB_SIZE
                      : X86_STUB_SIZE;
    size_t header_size = section->bytes.size;
    for (size_t at = 0; at + size <= section->bytes.size; at += size) {
        const struct symbol_entry *slot =
            find_x86_slot(file, (struct span){section->bytes.data + at, size},
                          section->header.sh_addr + at, table ? table->header.sh_addr : 0, slots);
        if (slot) {
            header_size = MIN(header_size, at);
            add_stub(entries, *slot, section->header.sh_offset + at, size);
        }
    }
    add_header(entries, section, header_size);
}

/* On 32-bit Arm, a stub that Thumb code jumps to has a second entry before it: `bx pc`, padded. */
static size_t thumb_entry_size(const struct elf_file *file, struct span stubs, size_t at)
{
    enum { SIZE = 4 };
    bool is_there = file->header.e_machine == EM_ARM && at + SIZE <= stubs.size &&
                    memcmp(stubs.data + at, "\x78\x47", 2) == 0;
    return is_there ? SIZE : 0;
}

/* Elsewhere stubs follow their relocations' order. A layout counts only if it fills the section. */
static void add_ordered_stubs(const struct elf_file *file, const symbol_entries *slots,
                              symbol_entries *entries)
{
    static const struct {
        uint16_t machine;
        uint8_t header, stub, trailer;
    } layouts[] = {
        {EM_AARCH64, 32, 16},     {EM_AARCH64, 32, 16, 32}, {EM_AARCH64, 32, 24},
        {EM_AARCH64, 32, 24, 32}, {EM_AARCH64, 0, 16},      {EM_ARM, 20, 12},
        {EM_ARM, 20, 16},         {EM_ARM, 32, 16},         {EM_RISCV, 32, 16},
        {EM_LOONGARCH, 32, 16},   {EM_S390, 32, 32},        {EM_SPARC, 48, 12},
        {EM_SPARCV9, 128, 32},
    };
    const struct elf_section *section = elf_file_section(file, ".iplt");
    if (section)
        add_stub(entries, (struct symbol_entry){.name = ".iplt"}, section->header.sh_offset,
                 section->bytes.size);
    section = elf_file_section(file, ".plt");
    if (!section || !(section->header.sh_flags & SHF_EXECINSTR))
        return;
    for (size_t i = 0; i < ARRAY_COUNT(layouts); i++) {
        if (layouts[i].machine != file->header.e_machine)
            continue;
        size_t at = layouts[i].header, known = entries->count;
        add_header(entries, section, at);
        VECTOR_FOR_EACH (slot, slots) {
            size_t thumb = thumb_entry_size(file, section->bytes, at);
            if (thumb)
                add_stub(entries, *slot, section->header.sh_offset + at, thumb);
            add_stub(entries, *slot, section->header.sh_offset + at + thumb, layouts[i].stub);
            at += thumb + layouts[i].stub;
        }
        if (at + layouts[i].trailer == section->bytes.size)
            return;
        entries->count = known;
    }
    add_header(entries, section, section->bytes.size);
}

void elf_symbols_add_stubs(const struct elf_file *file, symbol_entries *entries)
{
    static const char *const x86_sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
    AUTO_VECTOR symbol_entries slots = {0};
    add_slots(file, ".rela.plt", &slots);
    add_slots(file, ".rel.plt", &slots);
    if (file->machine.arch != ARCH_X86) {
        add_ordered_stubs(file, &slots, entries);
        return;
    }
    if (elf_file_section(file, ".plt.got") || elf_file_section(file, ".iplt")) {
        add_slots(file, ".rela.dyn", &slots);
        add_slots(file, ".rel.dyn", &slots);
    }
    symbol_entries_sort(&slots);
    for (size_t i = 0; i < ARRAY_COUNT(x86_sections); i++) {
        const struct elf_section *section = elf_file_section(file, x86_sections[i]);
        if (section)
            add_x86_stubs(file, section, &slots, entries);
    }
}
