#include "object/unpack.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "base/number.h"

enum { STEP = 256 << 10, MOST_RATIO = 1000, MOST_BYTES = 1 << 30, GZIP_WINDOW = 16 + MAX_WBITS };

static bool unpack_xz(struct span packed, struct buffer *out, size_t limit)
{
    lzma_stream stream = {.next_in = packed.data, .avail_in = packed.size};
    lzma_ret status = lzma_stream_decoder(&stream, MOST_BYTES, 0);
    while (status == LZMA_OK && out->size <= limit) {
        stream.next_out = (uint8_t *)buffer_room(out, STEP);
        stream.avail_out = STEP;
        status = lzma_code(&stream, LZMA_FINISH);
        out->size += STEP - stream.avail_out;
    }
    lzma_end(&stream);
    return status == LZMA_STREAM_END;
}

static bool unpack_gzip(struct span packed, struct buffer *out, size_t limit)
{
    z_stream stream = {.next_in = (Bytef *)packed.data,
                       .avail_in = (uInt)MIN(packed.size, (size_t)MOST_BYTES)};
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && out->size <= limit) {
        stream.next_out = (Bytef *)buffer_room(out, STEP);
        stream.avail_out = STEP;
        status = inflate(&stream, Z_NO_FLUSH);
        out->size += STEP - stream.avail_out;
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END;
}

static bool unpack_zstd(struct span packed, struct buffer *out, size_t limit)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer input = {packed.data, packed.size, 0};
    size_t status = 1;
    while (stream && status && !ZSTD_isError(status) && out->size <= limit) {
        ZSTD_outBuffer output = {buffer_room(out, STEP), STEP, 0};
        status = ZSTD_decompressStream(stream, &output, &input);
        out->size += output.pos;
        if (!output.pos && input.pos == input.size)
            break;
    }
    ZSTD_freeDStream(stream);
    return status == 0;
}

bool unpack(struct span packed, struct buffer *unpacked)
{
    static const struct {
        const char *magic;
        bool (*unpack)(struct span packed, struct buffer *out, size_t limit);
    } formats[] = {
        {"\3757zXZ", unpack_xz}, {"\x28\xb5\x2f\xfd", unpack_zstd}, {"\x1f\x8b", unpack_gzip}};
    size_t limit = MIN(packed.size, (size_t)MOST_BYTES / MOST_RATIO) * MOST_RATIO;
    for (size_t i = 0; i < ARRAY_COUNT(formats); i++) {
        size_t length = strlen(formats[i].magic);
        if (packed.size > length && memcmp(packed.data, formats[i].magic, length) == 0)
            return formats[i].unpack(packed, unpacked, limit);
    }
    return false;
}
