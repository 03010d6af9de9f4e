/*
 * Which unit describes an address. .debug_aranges answers for gcc's units. clang leaves it out, so
 * the first address that it misses makes the remaining units give their own ranges.
 */
#pragma once

#include "dwarf/unit.h"

/* Ready once zeroed and given its file. */
struct unit_map {
    struct debug_file *file;
    struct once listed_once, unlisted_once;
    range_table listed, unlisted; /* the values index `file->units` */
};

/* Any thread may ask. */
const struct address_range *unit_map_find(struct unit_map *map, uint64_t address);
void unit_map_release(struct unit_map *map);
