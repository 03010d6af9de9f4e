/* Where an export goes. Writers append to `bytes`, and call export_stream_drain now and then. */
#pragma once

#include "base/file.h"

struct export_stream {
    struct buffer bytes;
    struct output_file file;
    const char *path;
    struct error *error; /* of the first write that failed; later bytes are dropped */
};

struct error *export_stream_open(struct export_stream *stream, const char *path);
void export_stream_flush(struct export_stream *stream);

static inline void export_stream_drain(struct export_stream *stream)
{
    enum { PIECE_SIZE = 128 << 10 };
    if (UNLIKELY(stream->bytes.size >= PIECE_SIZE))
        export_stream_flush(stream);
}

/* Writes the rest and gives the file its name. */
struct error *export_stream_commit(struct export_stream *stream);
void export_stream_release(struct export_stream *stream);
