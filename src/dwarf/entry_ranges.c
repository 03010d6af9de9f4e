/* The three ways in which an entry says where its code is: two bounds, and old and new lists. */
#include "dwarf/unit.h"

struct range_output {
    const struct unit *unit;
    range_table *table;
    size_t value;
};

static void add_range(const struct range_output *output, uint64_t start, uint64_t end)
{
    if (start < end && debug_file_holds_code(output->unit->skeleton->file, start))
        vector_push(output->table, (struct address_range){start, end, output->value});
}

static void read_old_list(const struct range_output *output, struct cursor *list)
{
    unsigned size = output->unit->encoding.address_size;
    uint64_t base = output->unit->skeleton->base_address;
    for (;;) {
        uint64_t start = cursor_sized(list, size), end = cursor_sized(list, size);
        if (list->failed || (!start && !end))
            return;
        if (start == UINT64_MAX >> (64 - 8 * size))
            base = end;
        else
            add_range(output, base + start, base + end);
    }
}

static void read_new_list(const struct range_output *output, struct cursor *list)
{
    const struct unit *unit = output->unit;
    unsigned size = unit->encoding.address_size;
    uint64_t base = unit->skeleton->base_address, start;
    for (;;) {
        switch (cursor_u8(list)) {
        case DW_RLE_base_addressx:
            base = unit_indexed_address(unit, cursor_uleb128(list));
            break;
        case DW_RLE_base_address:
            base = cursor_sized(list, size);
            break;
        case DW_RLE_offset_pair:
            start = base + cursor_uleb128(list);
            uint64_t end = base + cursor_uleb128(list);
            /* A unit without a base has 0 for it; so has dropped code, but by its own entry. */
            if (base == unit->skeleton->base_address ||
                debug_file_holds_code(unit->skeleton->file, base))
                add_range(output, start, end);
            break;
        case DW_RLE_startx_endx:
            start = unit_indexed_address(unit, cursor_uleb128(list));
            add_range(output, start, unit_indexed_address(unit, cursor_uleb128(list)));
            break;
        case DW_RLE_startx_length:
            start = unit_indexed_address(unit, cursor_uleb128(list));
            add_range(output, start, start + cursor_uleb128(list));
            break;
        case DW_RLE_start_end:
            start = cursor_sized(list, size);
            add_range(output, start, cursor_sized(list, size));
            break;
        case DW_RLE_start_length:
            start = cursor_sized(list, size);
            add_range(output, start, start + cursor_uleb128(list));
            break;
        default:
            return;
        }
    }
}

static struct cursor find_list(const struct unit *unit, struct attribute_value ranges)
{
    bool is_split = unit->skeleton != unit;
    if (unit->encoding.version < 5) {
        uint64_t base = is_split ? unit->skeleton->ranges_base : 0;
        return debug_file_cursor(unit->skeleton->file, DEBUG_RANGES, base + ranges.number);
    }
    uint64_t offset = ranges.number;
    if (ranges.form == DW_FORM_rnglistx) {
        unsigned size = unit->encoding.offset_size;
        struct cursor item =
            debug_file_cursor(unit->file, DEBUG_RNGLISTS, unit->ranges_base + offset * size);
        offset = unit->ranges_base + cursor_sized(&item, size);
        if (item.failed)
            return item;
    }
    return debug_file_cursor(unit->file, DEBUG_RNGLISTS, offset);
}

static bool is_address_form(unsigned form)
{
    return form == DW_FORM_addr || form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
           (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
}

void entry_add_ranges(const struct unit *unit, const struct entry *entry, size_t value,
                      range_table *table)
{
    struct range_output output = {unit, table, value};
    if (entry_has(entry, ATTRIBUTE_RANGES)) {
        struct cursor list = find_list(unit, entry->values[ATTRIBUTE_RANGES]);
        size_t size = cursor_remaining(&list);
        if (!debug_file_spend(unit->file, 0))
            return;
        (unit->encoding.version < 5 ? read_old_list : read_new_list)(&output, &list);
        debug_file_spend(unit->file, size - cursor_remaining(&list));
    } else if (entry_has(entry, ATTRIBUTE_LOW_PC) && entry_has(entry, ATTRIBUTE_HIGH_PC)) {
        uint64_t start = entry_address(unit, entry, ATTRIBUTE_LOW_PC);
        struct attribute_value high = entry->values[ATTRIBUTE_HIGH_PC];
        add_range(&output, start,
                  is_address_form(high.form) ? entry_address(unit, entry, ATTRIBUTE_HIGH_PC)
                                             : start + high.number);
    }
}
