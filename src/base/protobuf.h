/*
 * A streaming writer of protocol buffers. A nested message or a packed list is written in place,
 * between protobuf_begin and protobuf_end.
 */
#pragma once

#include "base/buffer.h"

/* A field's tag is its number above its wire type. */
enum { WIRE_VARINT = 0, WIRE_BYTES = 2, WIRE_TYPE_BITS = 3 };

enum { PROTOBUF_MOST_VARINT_BYTES = 10 };

/* Returns its end. */
static inline char *protobuf_put_varint(char *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (char)(value | 0x80);
    *at++ = (char)value;
    return at;
}

/* A number without a tag: an item of a packed list. */
static inline void protobuf_varint(struct buffer *out, uint64_t value)
{
    char *start = buffer_room(out, PROTOBUF_MOST_VARINT_BYTES);
    out->size += (size_t)(protobuf_put_varint(start, value) - start);
}

/* For every integer type but the zigzag and fixed ones, and for bools and enums. */
void protobuf_number(struct buffer *out, unsigned field, uint64_t value);
void protobuf_text(struct buffer *out, unsigned field, const char *text);

/* Returns what protobuf_end needs. The buffer must not be emptied in between. */
size_t protobuf_begin(struct buffer *out, unsigned field);
void protobuf_end(struct buffer *out, size_t start);
