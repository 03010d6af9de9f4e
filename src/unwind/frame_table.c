#include "unwind/frame_table.h"

#include <dwarf.h>

#include "object/dwarf_framing.h"

enum {
    FORMAT_BITS = 0x0f,
    BASE_BITS = 0x70,
    SEARCH_ITEM_SIZE = 8,
    LONGEST_COMMON_ENTRY = 1024, /* it is read again for every entry; real ones take 30 bytes */
};

struct frame_table frame_table_of_eh_frame(const struct elf_file *file)
{
    struct frame_table table = {cached_section_named(file, ".eh_frame"), .is_eh_frame = true};
    const struct elf_section *header = file ? elf_file_section(file, ".eh_frame_hdr") : NULL;
    if (!header)
        return table;
    /* The one form that linkers write: a version, then how three kinds of number are encoded. */
    static const uint8_t usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                    DW_EH_PE_datarel | DW_EH_PE_sdata4};
    struct cursor cursor = cursor_over(header->bytes, file->swap);
    struct span form = cursor_take(&cursor, sizeof usual);
    cursor_u32(&cursor); /* where .eh_frame is */
    struct span items = cursor_take_array(&cursor, cursor_u32(&cursor), SEARCH_ITEM_SIZE);
    if (!cursor.failed && memcmp(form.data, usual, sizeof usual) == 0) {
        table.search_table = items;
        table.search_base = header->header.sh_addr;
    }
    return table;
}

struct frame_table frame_table_of_debug_frame(const struct elf_file *file)
{
    return (struct frame_table){cached_section_named(file, ".debug_frame")};
}

void frame_table_release(struct frame_table *table)
{
    cached_section_release(&table->entries);
    vector_release(&table->index);
}

static uint64_t read_number(struct cursor *cursor, uint8_t encoding, unsigned address_size)
{
    /* clang-format off */
    switch (encoding & FORMAT_BITS) {
    case DW_EH_PE_absptr: return cursor_sized(cursor, address_size);
    case DW_EH_PE_uleb128: return cursor_uleb128(cursor);
    case DW_EH_PE_sleb128: return (uint64_t)cursor_sleb128(cursor);
    case DW_EH_PE_udata2: return cursor_u16(cursor);
    case DW_EH_PE_sdata2: return (uint64_t)(int16_t)cursor_u16(cursor);
    case DW_EH_PE_udata4: return cursor_u32(cursor);
    case DW_EH_PE_sdata4: return (uint64_t)(int32_t)cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return cursor_u64(cursor);
    default: cursor_fail(cursor); return 0;
    }
    /* clang-format on */
}

uint64_t frame_table_read_pointer(const struct frame_table *table, struct cursor *cursor,
                                  uint8_t encoding, unsigned address_size)
{
    uint64_t base = 0;
    if ((encoding & BASE_BITS) == DW_EH_PE_pcrel)
        base = table->entries.section->header.sh_addr +
               (uint64_t)(cursor->at - table->entries.contents.data);
    else if (encoding & BASE_BITS)
        cursor_fail(cursor);
    uint64_t pointer = base + read_number(cursor, encoding, address_size);
    return address_size == 4 ? (uint32_t)pointer : pointer;
}

static struct cursor cursor_from(const struct frame_table *table, uint64_t offset)
{
    struct cursor cursor = cursor_over(table->entries.contents, table->entries.file->swap);
    cursor_skip(&cursor, offset);
    return cursor;
}

/* Takes an entry off `section`. `common_offset` gets UINT64_MAX if it is a common entry itself. */
static struct cursor take_entry(const struct frame_table *table, struct cursor *section,
                                uint64_t *common_offset)
{
    uint8_t size;
    struct cursor body = cursor_dwarf_piece(section, &size);
    uint64_t here = (uint64_t)(body.at - table->entries.contents.data);
    uint64_t link = cursor_sized(&body, table->is_eh_frame ? 4 : size);
    if (table->is_eh_frame)
        *common_offset = link ? here - link : UINT64_MAX;
    else
        *common_offset = size == 4 && link == UINT32_MAX ? UINT64_MAX : link;
    return body;
}

static bool read_augmentation(const char *letters, struct cursor *body, struct frame_entry *entry)
{
    entry->has_augmentation = letters[0] == 'z';
    if (!entry->has_augmentation) {
        entry->is_signal_frame = letters[0] == 'S';
        return !letters[entry->is_signal_frame];
    }
    struct cursor data = cursor_over(cursor_take(body, cursor_uleb128(body)), body->swap);
    for (const char *letter = letters + 1; *letter; letter++) {
        if (*letter == 'R')
            entry->pointer_encoding = cursor_u8(&data);
        else if (*letter == 'P')
            read_number(&data, cursor_u8(&data), entry->address_size);
        else if (*letter == 'L')
            cursor_u8(&data);
        else if (*letter == 'S')
            entry->is_signal_frame = true;
    }
    return !data.failed;
}

static bool read_common_entry(const struct frame_table *table, uint64_t offset,
                              struct frame_entry *entry)
{
    struct cursor section = cursor_from(table, offset);
    struct cursor body = take_entry(table, &section, &offset);
    if (offset != UINT64_MAX || cursor_remaining(&body) > LONGEST_COMMON_ENTRY)
        return false;
    *entry = (struct frame_entry){.address_size = table->entries.file->is_64_bit ? 8 : 4};
    uint8_t version = cursor_u8(&body);
    const char *augmentation = cursor_text(&body);
    if (version >= 4) {
        entry->address_size = cursor_u8(&body);
        cursor_u8(&body); /* the size of a segment selector */
    }
    entry->code_factor = cursor_uleb128(&body);
    entry->data_factor = cursor_sleb128(&body);
    entry->return_column = version == 1 ? cursor_u8(&body) : cursor_uleb128(&body);
    bool is_understood = read_augmentation(augmentation, &body, entry);
    entry->common_program = cursor_take(&body, cursor_remaining(&body));
    return is_understood && !body.failed;
}

static bool read_function_entry(const struct frame_table *table, struct cursor *section,
                                struct frame_entry *entry)
{
    uint64_t common_offset;
    struct cursor body = take_entry(table, section, &common_offset);
    if (body.failed || !read_common_entry(table, common_offset, entry))
        return false;
    entry->start =
        frame_table_read_pointer(table, &body, entry->pointer_encoding, entry->address_size);
    entry->end = entry->start + read_number(&body, entry->pointer_encoding, entry->address_size);
    if (entry->has_augmentation)
        cursor_skip(&body, cursor_uleb128(&body));
    entry->program = cursor_take(&body, cursor_remaining(&body));
    return !body.failed;
}

static void make_index(struct frame_table *table)
{
    for (struct cursor section = cursor_from(table, 0); cursor_remaining(&section);) {
        size_t offset = (size_t)(section.at - table->entries.contents.data);
        struct frame_entry entry;
        /* Linkers leave the entries of dropped functions at address 0. */
        if (read_function_entry(table, &section, &entry) && entry.start && entry.start < entry.end)
            vector_push(&table->index, (struct address_range){entry.start, entry.end, offset});
    }
    range_table_sort(&table->index);
}

static uint64_t search_item(const struct frame_table *table, size_t index, size_t field)
{
    const uint8_t *at = table->search_table.data + index * SEARCH_ITEM_SIZE + field * 4;
    return table->search_base + (uint64_t)(int32_t)load_u32(at, table->entries.file->swap);
}

/* Past the section's end if there is no candidate. */
static uint64_t find_offset(struct frame_table *table, uint64_t address)
{
    if (table->search_table.size) {
        size_t after = PARTITION_POINT(i, table->search_table.size / SEARCH_ITEM_SIZE,
                                       search_item(table, i, 0) <= address);
        return after ? search_item(table, after - 1, 1) - table->entries.section->header.sh_addr
                     : UINT64_MAX;
    }
    if (once_begin(&table->index_once)) {
        make_index(table);
        once_end(&table->index_once);
    }
    const struct address_range *range = range_table_find(&table->index, address);
    return range ? range->value : UINT64_MAX;
}

bool frame_table_find(struct frame_table *table, uint64_t address, struct frame_entry *entry)
{
    if (!cached_section_contents(&table->entries).size)
        return false;
    struct cursor section = cursor_from(table, find_offset(table, address));
    return read_function_entry(table, &section, entry) && address >= entry->start &&
           address < entry->end;
}
