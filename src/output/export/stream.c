#include "output/export/stream.h"

struct error *export_stream_open(struct export_stream *stream, const char *path)
{
    *stream = (struct export_stream){.file = {.fd = -1}, .path = path};
    return output_file_open(&stream->file, path, 0666);
}

void export_stream_flush(struct export_stream *stream)
{
    if (!stream->error)
        stream->error =
            file_write(stream->file.fd, stream->path, stream->bytes.data, stream->bytes.size);
    stream->bytes.size = 0;
}

struct error *export_stream_commit(struct export_stream *stream)
{
    export_stream_flush(stream);
    return stream->error ? TAKE(stream->error) : output_file_commit(&stream->file);
}

void export_stream_release(struct export_stream *stream)
{
    if (stream->error)
        error_free(TAKE(stream->error));
    buffer_release(&stream->bytes);
    output_file_release(&stream->file);
}
