/* Bytes in rows: an offset, the bytes in hexadecimal, and the same as characters. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

struct hex_dump_form {
    size_t row_size;
    const char *first_margin, *margin; /* before the offset */
    const char *after_offset;
};

void hex_dump(struct buffer *out, struct span bytes, const struct hex_dump_form *form);
