/* The length prefix that DWARF's units, tables and call-frame entries all start with. */
#pragma once

#include "base/cursor.h"

/* Takes one such piece off `section`. `offset_size` gets 4, or 8 for 64-bit DWARF. */
static inline struct cursor cursor_dwarf_piece(struct cursor *section, uint8_t *offset_size)
{
    uint64_t length = cursor_u32(section);
    *offset_size = length == UINT32_MAX ? 8 : 4;
    if (length == UINT32_MAX)
        length = cursor_u64(section);
    struct cursor piece = cursor_over(cursor_take(section, length), section->swap);
    piece.failed = section->failed;
    return piece;
}
