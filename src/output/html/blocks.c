#include "output/html/blocks.h"

#include <libdeflate.h>

enum { COMPRESSION_LEVEL = 4 };

static void append_base64(struct buffer *out, const uint8_t *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        size_t count = size - at < 3 ? size - at : 3;
        uint32_t group = 0;
        for (size_t i = 0; i < count; i++)
            group |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        char text[] = "====";
        for (size_t i = 0; i <= count; i++)
            text[i] = digits[group >> (18 - 6 * i) & 63];
        buffer_append(out, text, 4);
    }
}

void block_append(struct buffer *page, const char *id, const struct buffer *data)
{
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
    if (!compressor)
        memory_exhausted();
    size_t room = libdeflate_zlib_compress_bound(compressor, data->size);
    AUTO_FREE uint8_t *packed = NEW_ARRAY(uint8_t, room);
    size_t size = libdeflate_zlib_compress(compressor, data->data, data->size, packed, room);
    libdeflate_free_compressor(compressor);
    buffer_format(page, "<script type=\"application/octet-stream\" id=\"%s\">", id);
    append_base64(page, packed, size);
    buffer_text(page, "</script>\n");
}

void block_append_joined(struct buffer *page, const char *id, const struct buffer *const *parts,
                         size_t count)
{
    CLEANUP(buffer_release) struct buffer data = {0};
    for (size_t i = 0; i < count; i++)
        buffer_append(&data, parts[i]->data, parts[i]->size);
    block_append(page, id, &data);
}
