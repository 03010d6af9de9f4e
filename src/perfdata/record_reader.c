#include "perfdata/record_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <zstd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"
#include "perfdata/encoder.h"

enum { MOST_RECORD_TYPE = 0xffff, PIPE_SIZE = 1 << 20, RATIO_FREE_BYTES = 64 << 20 };

/* A record is held whole, and the only large ones, those of trace, are never compressed. */
enum { MOST_UNPACKED_RECORD_MIB = 16 };

enum { TRACE_ALIGNMENT = 16 }; /* whole frames, and so whole words */

/* perf writes one unending stream, so records straddle the containers that hold it. */
struct decompressor {
    ZSTD_DStream *stream;
    ZSTD_inBuffer input;
    struct byte_source output;
    uint64_t container_position, bytes_in, bytes_out;
    bool is_draining;
};

struct record_reader *record_reader_new(void)
{
    struct record_reader *reader = NEW(struct record_reader);
    reader->fd = -1;
    return reader;
}

static void decompressor_free(struct decompressor *decompressor)
{
    if (decompressor)
        ZSTD_freeDStream(decompressor->stream);
    free(decompressor);
}

void record_reader_free(struct record_reader *reader)
{
    file_close_at(&reader->fd);
    VECTOR_FOR_EACH (file, &reader->mapped_files)
        file_unmap(file);
    vector_release(&reader->mapped_files);
    vector_release(&reader->parts);
    block_pool_release(&reader->blocks);
    decompressor_free(reader->decompressor);
    free(reader->warning);
    free(reader);
}

static struct error *read_stream(void *context, uint8_t *to, size_t room, size_t *got)
{
    const struct record_reader *reader = context;
    ssize_t size = TEMP_FAILURE_RETRY(read(reader->fd, to, room));
    *got = size < 0 ? 0 : (size_t)size;
    return size < 0 ? error_system(errno, "cannot read it") : NULL;
}

struct byte_source record_reader_stream(struct record_reader *reader, int fd)
{
    reader->fd = fd;
    /* A larger pipe means fewer wake-ups; it does no harm where this is refused. */
    fcntl(fd, F_SETPIPE_SZ, PIPE_SIZE);
    return byte_source_filled_by(read_stream, reader);
}

bool record_reader_is_ready(const struct record_reader *reader, int milliseconds)
{
    if (reader->fd < 0 || byte_source_available(&reader->parts.items[0].source))
        return true;
    return poll(&(struct pollfd){reader->fd, POLLIN}, 1, milliseconds) != 0;
}

static struct error *decompress(void *context, uint8_t *to, size_t room, size_t *got)
{
    struct decompressor *decompressor = context;
    if (byte_source_available(&decompressor->output) > MOST_UNPACKED_RECORD_MIB << 20)
        return error_new("has a compressed record of more than %d MiB, which is perch's limit; "
                         "record it without -z",
                         MOST_UNPACKED_RECORD_MIB);
    ZSTD_outBuffer output = {to, room};
    do {
        size_t status = ZSTD_decompressStream(decompressor->stream, &output, &decompressor->input);
        if (ZSTD_isError(status))
            return error_new("is damaged: the compressed record at offset %" PRIu64
                             " does not unpack (%s); record it again",
                             decompressor->container_position, ZSTD_getErrorName(status));
    } while (!output.pos && decompressor->input.pos < decompressor->input.size);
    *got = output.pos;
    decompressor->bytes_out += output.pos;
    if (decompressor->bytes_out >
        decompressor->bytes_in * MOST_COMPRESSION_RATIO + RATIO_FREE_BYTES)
        return error_new("unpacks to more than %d times its size, which is perch's limit; "
                         "record it without -z",
                         MOST_COMPRESSION_RATIO);
    return NULL;
}

static void start_decompressing(struct record_reader *reader, const struct record *container,
                                uint64_t position)
{
    struct decompressor *decompressor = reader->decompressor;
    if (!decompressor) {
        decompressor = reader->decompressor = NEW(struct decompressor);
        decompressor->stream = ZSTD_createDStream();
        decompressor->output = byte_source_filled_by(decompress, decompressor);
    }
    struct cursor body = cursor_over(container->bytes, reader->swap);
    cursor_skip(&body, RECORD_HEADER_SIZE);
    uint64_t size = container->type == RECORD_COMPRESSED2 ? cursor_u64(&body) : UINT64_MAX;
    decompressor->input = (ZSTD_inBuffer){body.at, MIN(size, cursor_remaining(&body))};
    decompressor->bytes_in += decompressor->input.size;
    decompressor->container_position = position;
    decompressor->is_draining = true;
}

/* simpleperf keeps the upper half of its own records' sizes in `misc`. */
static size_t stated_size(const uint8_t *at, bool swap)
{
    size_t size = load_u16(at + 6, swap);
    bool is_simpleperf = load_u32(at, swap) > SIMPLEPERF_FIRST_RECORD;
    return is_simpleperf ? size | (size_t)load_u16(at + 4, swap) << 16 : size;
}

struct record record_at(const uint8_t *at, bool swap)
{
    struct record record = {.type = load_u32(at, swap), .misc = load_u16(at + 4, swap)};
    record.swap = swap;
    record.bytes = (struct span){at, stated_size(at, swap)};
    record.origin = (struct origin){.pid = -1, .tid = -1, .time = NO_TIME, .cpu = NO_CPU};
    record.payload.data = at + record.bytes.size;
    struct cursor body = cursor_over(record.bytes, swap);
    cursor_skip(&body, RECORD_HEADER_SIZE);
    uint64_t payload_size = record.type == RECORD_AUXTRACE       ? cursor_u64(&body)
                            : record.type == RECORD_TRACING_DATA ? align_up(cursor_u32(&body), 8)
                                                                 : 0;
    record.payload.size = (size_t)MIN(payload_size, SIZE_MAX / 2);
    return record;
}

enum soundness { RECORD_WHOLE, RECORD_INCOMPLETE, RECORD_NONSENSE };

static struct error *gather_record(struct record_reader *reader, struct byte_source *source,
                                   enum soundness *soundness)
{
    *soundness = RECORD_INCOMPLETE;
    TRY(byte_source_gather(source, &reader->blocks, RECORD_HEADER_SIZE));
    if (byte_source_available(source) < RECORD_HEADER_SIZE)
        return NULL;
    size_t size = stated_size(source->at, reader->swap);
    if (size < RECORD_HEADER_SIZE || load_u32(source->at, reader->swap) > MOST_RECORD_TYPE) {
        *soundness = RECORD_NONSENSE;
        return NULL;
    }
    TRY(byte_source_gather(source, &reader->blocks, size));
    if (byte_source_available(source) < size)
        return NULL;
    size += record_at(source->at, reader->swap).payload.size;
    TRY(byte_source_gather(source, &reader->blocks, size));
    if (byte_source_available(source) >= size)
        *soundness = RECORD_WHOLE;
    return NULL;
}

static struct record_batch batch_from(const struct byte_source *source)
{
    return (struct record_batch){
        {source->at, byte_source_available(source)}, source->position, source->block};
}

static struct error *peek_decompressed(struct record_reader *reader, struct record_batch *batch)
{
    struct decompressor *decompressor = reader->decompressor;
    enum soundness soundness;
    TRY(gather_record(reader, &decompressor->output, &soundness));
    if (soundness == RECORD_NONSENSE)
        return error_new("is damaged: the compressed record at offset %" PRIu64
                         " does not hold records; record it again",
                         decompressor->container_position);
    decompressor->is_draining = soundness == RECORD_WHOLE;
    if (soundness == RECORD_WHOLE) {
        *batch = batch_from(&decompressor->output);
        batch->position = decompressor->container_position;
        batch->is_decompressed = true;
    }
    return NULL;
}

static void note_early_end(struct record_reader *reader, const struct input_part *part,
                           enum soundness soundness, uint64_t position)
{
    if (!reader->warning)
        reader->warning = text_format(
            "%s: %s at offset %" PRIu64 "; every record before that is used", part->name,
            soundness == RECORD_NONSENSE ? "holds something other than records" : "is cut short",
            position);
}

/* One buffer may hold a whole trace, so a cut one becomes a record of what is left of it. */
static bool shorten_cut_trace(struct record_reader *reader, struct input_part *part)
{
    struct byte_source *source = &part->source;
    size_t available = byte_source_available(source);
    if (!part->may_end_anywhere || available < RECORD_HEADER_SIZE ||
        load_u32(source->at, reader->swap) != RECORD_AUXTRACE)
        return false;
    size_t size = stated_size(source->at, reader->swap);
    if (available < size + TRACE_ALIGNMENT)
        return false;
    size_t kept = (available - size) / TRACE_ALIGNMENT * TRACE_ALIGNMENT;
    note_early_end(reader, part, RECORD_INCOMPLETE, source->position + size + kept);
    uint8_t *record = byte_source_end_after(source, &reader->blocks, size + kept);
    store_u64(record + RECORD_HEADER_SIZE, kept, reader->swap);
    return true;
}

static struct error *end_part(struct record_reader *reader, const struct input_part *part,
                              enum soundness soundness)
{
    uint64_t position = part->source.position;
    bool has_rest = byte_source_available(&part->source);
    if (has_rest && !part->may_end_anywhere)
        return error_new("is damaged: there is no whole record at offset %" PRIu64
                         "; to read what comes before, copy that much of it with head -c",
                         position);
    has_rest |= reader->decompressor && byte_source_available(&reader->decompressor->output);
    if (has_rest)
        note_early_end(reader, part, soundness, position);
    decompressor_free(TAKE(reader->decompressor));
    reader->part_index++;
    return NULL;
}

/* Takes one step, which leaves the batch empty if it only came to the end of a container or part.
 */
static struct error *peek_part(struct record_reader *reader, struct input_part *part,
                               struct record_batch *batch)
{
    if (reader->decompressor && reader->decompressor->is_draining)
        return peek_decompressed(reader, batch);
    enum soundness soundness;
    TRY(gather_record(reader, &part->source, &soundness));
    if (soundness == RECORD_INCOMPLETE && shorten_cut_trace(reader, part))
        soundness = RECORD_WHOLE;
    if (soundness != RECORD_WHOLE)
        return end_part(reader, part, soundness);
    struct record record = record_at(part->source.at, reader->swap);
    /* The container comes before its contents, for the commands that count or dump records. */
    if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
        start_decompressing(reader, &record, part->source.position);
    *batch = batch_from(&part->source);
    return NULL;
}

struct error *record_reader_peek(struct record_reader *reader, struct record_batch *batch)
{
    *batch = (struct record_batch){0};
    while (!batch->bytes.size && reader->part_index < reader->parts.count) {
        struct input_part *part = &reader->parts.items[reader->part_index];
        TRY(error_prefix(peek_part(reader, part, batch), "%s", part->name));
    }
    return NULL;
}

void record_reader_consume(struct record_reader *reader, const struct record_batch *batch,
                           size_t size)
{
    if (batch->is_decompressed) {
        byte_source_skip(&reader->decompressor->output, size);
    } else {
        byte_source_skip(&reader->parts.items[reader->part_index].source, size);
        reader->size_read += size;
    }
}
