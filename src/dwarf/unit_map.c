#include "dwarf/unit_map.h"

#include "base/number.h"
#include "object/dwarf_framing.h"

static void read_listed_ranges(struct unit_map *map)
{
    struct debug_file *file = map->file;
    for (struct cursor section = debug_file_cursor(file, DEBUG_ARANGES, 0);
         cursor_remaining(&section);) {
        const uint8_t *start = section.at;
        uint8_t offset_size;
        struct cursor set = cursor_dwarf_piece(&section, &offset_size);
        cursor_u16(&set); /* its version */
        size_t unit = debug_file_find_unit(file, cursor_sized(&set, offset_size));
        unsigned size = cursor_u8(&set), segment_size = cursor_u8(&set);
        if (set.failed || unit == file->units.count || segment_size || (size != 4 && size != 8))
            continue;
        uint64_t header_size = (uint64_t)(set.at - start);
        cursor_skip(&set, align_up(header_size, 2 * size) - header_size);
        while (cursor_remaining(&set)) {
            uint64_t address = cursor_sized(&set, size), length = cursor_sized(&set, size);
            if (length && debug_file_holds_code(file, address))
                vector_push(&map->listed, (struct address_range){address, address + length, unit});
        }
    }
    range_table_sort(&map->listed);
}

static void read_unlisted_ranges(struct unit_map *map)
{
    struct debug_file *file = map->file;
    debug_file_list_units(file);
    AUTO_FREE bool *is_listed = NEW_ARRAY(bool, file->units.count + 1);
    VECTOR_FOR_EACH (range, &map->listed)
        is_listed[range->value] = true;
    for (size_t i = 0; i < file->units.count; i++) {
        struct unit *unit = file->units.items[i];
        if (is_listed[i] || (unit->type != DW_UT_compile && unit->type != DW_UT_skeleton))
            continue;
        struct entry root;
        unit_read_root(unit, &root);
        entry_add_ranges(unit, &root, i, &map->unlisted);
    }
    range_table_sort(&map->unlisted);
}

const struct address_range *unit_map_find(struct unit_map *map, uint64_t address)
{
    if (once_begin(&map->listed_once)) {
        read_listed_ranges(map);
        once_end(&map->listed_once);
    }
    const struct address_range *range = range_table_find(&map->listed, address);
    if (range)
        return range;
    if (once_begin(&map->unlisted_once)) {
        read_unlisted_ranges(map);
        once_end(&map->unlisted_once);
    }
    return range_table_find(&map->unlisted, address);
}

void unit_map_release(struct unit_map *map)
{
    vector_release(&map->listed);
    vector_release(&map->unlisted);
}
