#include "dwarf/unit.h"

#include "object/dwarf_framing.h"

enum { MOST_ORIGIN_HOPS = 16, NEWEST_VERSION = 5 };

struct unit *unit_new(struct debug_file *file, uint64_t offset)
{
    struct span info = debug_file_section(file, DEBUG_INFO);
    struct cursor section = debug_file_cursor(file, DEBUG_INFO, offset);
    struct unit unit = {.file = file, .offset = offset, .type = DW_UT_compile};
    struct cursor header = cursor_dwarf_piece(&section, &unit.encoding.offset_size);
    uint16_t version = cursor_u16(&header);
    if (version >= 5) {
        unit.type = cursor_u8(&header);
        unit.encoding.address_size = cursor_u8(&header);
    }
    unit.abbreviations_offset = cursor_sized(&header, unit.encoding.offset_size);
    if (version < 5)
        unit.encoding.address_size = cursor_u8(&header);
    if (unit.type == DW_UT_skeleton || unit.type == DW_UT_split_compile)
        unit.split_id = cursor_u64(&header);
    if (unit.type == DW_UT_type || unit.type == DW_UT_split_type)
        cursor_skip(&header, sizeof(uint64_t) + unit.encoding.offset_size);
    if (header.failed || version < 2 || version > NEWEST_VERSION ||
        (unit.encoding.address_size != 4 && unit.encoding.address_size != 8))
        return NULL;
    unit.encoding.version = (uint8_t)version;
    unit.entries_offset = (uint64_t)(header.at - info.data);
    unit.end_offset = (uint64_t)(header.end - info.data);
    struct unit *made = memory_copy(&unit, sizeof unit);
    made->skeleton = made;
    return made;
}

void unit_free(struct unit *unit)
{
    free(unit);
}

void debug_file_list_units(struct debug_file *file)
{
    if (!once_begin(&file->units_once))
        return;
    uint64_t offset = 0;
    for (struct unit *unit; (unit = unit_new(file, offset)); offset = unit->end_offset)
        vector_push(&file->units, unit);
    once_end(&file->units_once);
}

size_t debug_file_find_unit(struct debug_file *file, uint64_t offset)
{
    debug_file_list_units(file);
    return PARTITION_POINT(i, file->units.count, file->units.items[i]->end_offset <= offset);
}

struct cursor unit_cursor(const struct unit *unit, uint64_t offset)
{
    return cursor_within(debug_file_section(unit->file, DEBUG_INFO), offset,
                         unit->end_offset - offset, unit->file->elf->swap);
}

void unit_read_entry(const struct unit *unit, struct cursor *cursor,
                     const struct abbreviation *abbreviation, struct entry *entry)
{
    entry->attributes = abbreviation->attributes;
    for (unsigned i = 0; i < abbreviation->field_count; i++) {
        const struct field *field = &abbreviation->fields[i];
        cursor_skip(cursor, field->gap);
        entry->values[field->attribute] =
            field->form == DW_FORM_implicit_const
                ? (struct attribute_value){field->form, {field->constant}}
                : form_read(cursor, field->form, unit->encoding);
    }
    cursor_skip(cursor, abbreviation->final_gap);
}

static void read_entry_at(const struct unit *unit, uint64_t offset, struct entry *entry)
{
    struct cursor cursor = unit_cursor(unit, offset);
    const struct abbreviation *abbreviation = unit_next_entry(unit, &cursor);
    if (abbreviation)
        unit_read_entry(unit, &cursor, abbreviation, entry);
    if (!abbreviation || cursor.failed)
        entry->attributes = 0;
}

static void read_abbreviations(struct unit *unit)
{
    struct debug_file *file = unit->file;
    struct span section = debug_file_section(file, DEBUG_ABBREV);
    if (!debug_file_spend(file, 0))
        return;
    LOCK_SCOPE(&file->abbreviations_mutex);
    unit->abbreviations = abbreviation_cache_get(&file->abbreviations, section,
                                                 unit->abbreviations_offset, unit->encoding);
    debug_file_spend(file, unit->abbreviations.stored_size);
}

void unit_read_root(struct unit *unit, struct entry *root)
{
    if (once_begin(&unit->root_once)) {
        read_abbreviations(unit);
        struct entry entry;
        read_entry_at(unit, unit->entries_offset, &entry);
        if (entry_has(&entry, ATTRIBUTE_SPLIT_ID))
            unit->split_id = entry_number(&entry, ATTRIBUTE_SPLIT_ID);
        if (unit->skeleton == unit) {
            unit->addresses_base = entry_number(&entry, ATTRIBUTE_ADDRESSES_BASE);
            unit->texts_base = entry_number(&entry, ATTRIBUTE_TEXTS_BASE);
            unit->ranges_base = entry_number(&entry, ATTRIBUTE_RANGES_BASE);
            unit->base_address = entry_address(unit, &entry, ATTRIBUTE_LOW_PC);
        }
        once_end(&unit->root_once);
    }
    if (root)
        read_entry_at(unit, unit->entries_offset, root);
}

static const char *indexed_text(const struct unit *unit, uint64_t index)
{
    unsigned size = unit->encoding.offset_size;
    struct cursor item =
        debug_file_cursor(unit->file, DEBUG_STR_OFFSETS, unit->texts_base + index * size);
    uint64_t offset = cursor_sized(&item, size);
    return item.failed ? NULL : debug_file_text(unit->file, DEBUG_STR, offset);
}

const char *unit_text(const struct unit *unit, struct attribute_value value)
{
    struct debug_file *supplement = unit->file->supplement;
    switch (value.form) {
    case DW_FORM_string:
        return value.text;
    case DW_FORM_strp:
        return debug_file_text(unit->file, DEBUG_STR, value.number);
    case DW_FORM_line_strp:
        return debug_file_text(unit->file, DEBUG_LINE_STR, value.number);
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
        return supplement ? debug_file_text(supplement, DEBUG_STR, value.number) : NULL;
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index:
        return indexed_text(unit, value.number);
    default:
        return NULL;
    }
}

const char *entry_text(const struct unit *unit, const struct entry *entry, enum attribute attribute)
{
    return entry_has(entry, attribute) ? unit_text(unit, entry->values[attribute]) : NULL;
}

uint64_t unit_indexed_address(const struct unit *unit, uint64_t index)
{
    const struct unit *skeleton = unit->skeleton;
    unsigned size = unit->encoding.address_size;
    struct cursor item =
        debug_file_cursor(skeleton->file, DEBUG_ADDR, skeleton->addresses_base + index * size);
    return cursor_sized(&item, size);
}

uint64_t entry_address(const struct unit *unit, const struct entry *entry, enum attribute attribute)
{
    if (!entry_has(entry, attribute))
        return 0;
    struct attribute_value value = entry->values[attribute];
    return value.form == DW_FORM_addr ? value.number : unit_indexed_address(unit, value.number);
}

/* The unit that a reference leads to, or NULL. `offset` gets the entry's. */
static struct unit *follow_reference(struct unit *unit, struct attribute_value reference,
                                     uint64_t *offset)
{
    struct debug_file *file = unit->file;
    *offset = reference.number;
    switch (reference.form) {
    case DW_FORM_ref_sig8:
        return NULL;
    case DW_FORM_ref_sup4:
    case DW_FORM_ref_sup8:
    case DW_FORM_GNU_ref_alt:
        file = file->supplement;
        break;
    case DW_FORM_ref_addr:
        if (unit->skeleton != unit)
            return *offset >= unit->entries_offset ? unit : NULL;
        break;
    default:
        *offset += unit->offset;
        return unit;
    }
    if (!file)
        return NULL;
    size_t index = debug_file_find_unit(file, *offset);
    return index < file->units.count ? file->units.items[index] : NULL;
}

const char *unit_function_name(struct unit *unit, uint64_t offset)
{
    const char *name = NULL;
    for (unsigned hop = 0; unit && hop < MOST_ORIGIN_HOPS; hop++) {
        struct entry entry;
        unit_read_root(unit, NULL);
        read_entry_at(unit, offset, &entry);
        const char *linkage_name = entry_text(unit, &entry, ATTRIBUTE_LINKAGE_NAME);
        if (linkage_name)
            return linkage_name;
        name = name ?: entry_text(unit, &entry, ATTRIBUTE_NAME);
        if (!entry_has(&entry, ATTRIBUTE_ORIGIN))
            break;
        unit = follow_reference(unit, entry.values[ATTRIBUTE_ORIGIN], &offset);
    }
    return name;
}
