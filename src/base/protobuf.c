#include "base/protobuf.h"

void protobuf_number(struct buffer *out, unsigned field, uint64_t value)
{
    protobuf_varint(out, field << WIRE_TYPE_BITS | WIRE_VARINT);
    protobuf_varint(out, value);
}

void protobuf_text(struct buffer *out, unsigned field, const char *text)
{
    size_t start = protobuf_begin(out, field);
    buffer_text(out, text);
    protobuf_end(out, start);
}

size_t protobuf_begin(struct buffer *out, unsigned field)
{
    protobuf_varint(out, field << WIRE_TYPE_BITS | WIRE_BYTES);
    buffer_char(out, 0); /* most lengths fit in this one byte */
    return out->size;
}

void protobuf_end(struct buffer *out, size_t start)
{
    size_t length = out->size - start, extra = 0;
    for (size_t rest = length >> 7; rest; rest >>= 7)
        extra++;
    if (extra) {
        buffer_room(out, extra);
        memmove(out->data + start + extra, out->data + start, length);
    }
    size_t end = out->size + extra;
    out->size = start - 1;
    protobuf_varint(out, length);
    out->size = end;
}
