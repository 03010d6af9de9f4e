/* How DWARF encodes attribute values. */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

struct encoding {
    uint8_t version, address_size, offset_size;
};

struct attribute_value {
    uint16_t form;
    union {
        uint64_t number;
        const char *text; /* for DW_FORM_string */
    };
};

enum { FORM_SIZE_VARIES = 0xff };

unsigned form_size(unsigned form, struct encoding encoding);

/* Blocks are skipped. An unknown form fails the cursor. */
struct attribute_value form_read(struct cursor *cursor, unsigned form, struct encoding encoding);

/* Nearly all LEB128 numbers in DWARF take one byte. */
static inline uint64_t cursor_short_uleb128(struct cursor *cursor)
{
    if (LIKELY(cursor->at != cursor->end && *cursor->at < 0x80))
        return *cursor->at++;
    return cursor_uleb128(cursor);
}
