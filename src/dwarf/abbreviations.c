#include "dwarf/abbreviations.h"

#include "base/number.h"
#include "base/vector.h"

enum {
    MOST_FIELDS = 128,
    GNU_DISCRIMINATOR = 0x2136, /* an attribute that dwarf.h lacks */
};

static enum attribute attribute_of(uint64_t name)
{
    switch (name) {
    case DW_AT_name:
        return ATTRIBUTE_NAME;
    case DW_AT_linkage_name:
    case DW_AT_MIPS_linkage_name:
        return ATTRIBUTE_LINKAGE_NAME;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        return ATTRIBUTE_ORIGIN;
    case DW_AT_low_pc:
        return ATTRIBUTE_LOW_PC;
    case DW_AT_high_pc:
        return ATTRIBUTE_HIGH_PC;
    case DW_AT_ranges:
        return ATTRIBUTE_RANGES;
    case DW_AT_call_file:
        return ATTRIBUTE_CALL_FILE;
    case DW_AT_call_line:
        return ATTRIBUTE_CALL_LINE;
    case GNU_DISCRIMINATOR:
        return ATTRIBUTE_DISCRIMINATOR;
    case DW_AT_stmt_list:
        return ATTRIBUTE_LINE_TABLE;
    case DW_AT_comp_dir:
        return ATTRIBUTE_DIRECTORY;
    case DW_AT_dwo_name:
    case DW_AT_GNU_dwo_name:
        return ATTRIBUTE_SPLIT_NAME;
    case DW_AT_GNU_dwo_id:
        return ATTRIBUTE_SPLIT_ID;
    case DW_AT_addr_base:
    case DW_AT_GNU_addr_base:
        return ATTRIBUTE_ADDRESSES_BASE;
    case DW_AT_str_offsets_base:
        return ATTRIBUTE_TEXTS_BASE;
    case DW_AT_rnglists_base:
    case DW_AT_GNU_ranges_base:
        return ATTRIBUTE_RANGES_BASE;
    default:
        return ATTRIBUTE_IGNORED;
    }
}

static void read_fields(struct cursor *cursor, struct encoding encoding, struct arena *arena,
                        struct abbreviation *abbreviation)
{
    struct field fields[MOST_FIELDS];
    for (unsigned seen = 0;; seen++) {
        uint64_t name = cursor_short_uleb128(cursor);
        uint16_t form = (uint16_t)cursor_short_uleb128(cursor);
        if (seen == MOST_FIELDS)
            cursor_fail(cursor);
        if (cursor->failed || (!name && !form))
            break;
        struct field field = {form, attribute_of(name), (uint8_t)form_size(form, encoding),
                              abbreviation->final_gap};
        if (form == DW_FORM_implicit_const)
            field.constant = (uint64_t)cursor_sleb128(cursor);
        abbreviation->attributes |= 1U << field.attribute;
        abbreviation->size_varies |= field.size == FORM_SIZE_VARIES;
        abbreviation->fixed_size += field.size;
        if (field.attribute == ATTRIBUTE_IGNORED && field.size != FORM_SIZE_VARIES) {
            abbreviation->final_gap += field.size;
        } else {
            fields[abbreviation->field_count++] = field;
            abbreviation->final_gap = 0;
        }
    }
    abbreviation->fields = arena_copy(arena, fields, abbreviation->field_count * sizeof *fields);
}

static int compare_codes(const void *first, const void *second)
{
    const struct abbreviation *a = first, *b = second;
    return COMPARE(a->code, b->code);
}

static struct abbreviation_table read_table(struct cursor cursor, struct encoding encoding,
                                            struct arena *arena)
{
    AUTO_VECTOR VECTOR(struct abbreviation) list = {0};
    size_t size = cursor_remaining(&cursor);
    bool is_sorted = true;
    for (uint64_t code; (code = cursor_short_uleb128(&cursor));) {
        struct abbreviation abbreviation = {.code = code};
        abbreviation.tag = (uint16_t)cursor_short_uleb128(&cursor);
        abbreviation.has_children = cursor_u8(&cursor);
        read_fields(&cursor, encoding, arena, &abbreviation);
        is_sorted &= code == list.count + 1;
        if (!cursor.failed)
            vector_push(&list, abbreviation);
    }
    if (!is_sorted)
        vector_sort(&list, compare_codes);
    return (struct abbreviation_table){
        arena_copy(arena, list.items, list.count * sizeof *list.items),
        list.count,
        size - cursor_remaining(&cursor),
    };
}

struct abbreviation_table abbreviation_cache_get(struct abbreviation_cache *cache,
                                                 struct span section, uint64_t offset,
                                                 struct encoding encoding)
{
    if (offset >= section.size)
        return (struct abbreviation_table){0};
    uint64_t key = offset << 16 | (unsigned)encoding.version << 8 |
                   (unsigned)encoding.address_size << 4 | encoding.offset_size;
    bool added;
    struct abbreviation_map_entry *entry = abbreviation_map_insert(&cache->tables, key, &added);
    entry->value.stored_size = 0;
    if (added) {
        struct cursor cursor = cursor_within(section, offset, section.size - offset, false);
        entry->value = read_table(cursor, encoding, &cache->arena);
    }
    return entry->value;
}

void abbreviation_cache_release(struct abbreviation_cache *cache)
{
    abbreviation_map_release(&cache->tables);
    arena_release(&cache->arena);
}

const struct abbreviation *abbreviation_table_search(const struct abbreviation_table *table,
                                                     uint64_t code)
{
    size_t at = PARTITION_POINT(i, table->count, table->items[i].code < code);
    return at < table->count && table->items[at].code == code ? &table->items[at] : NULL;
}
