#include "perfdata/header.h"
#include "perfdata/record_reader.h"
#include "perfdata/records.h"
#include "perfdata/writer_state.h"
#include "sample/attr_size.h"

enum {

    /* perf unpacks each compressed record into one buffer, whose size the header gives. */
    COMPRESSION_STEP = 256 << 10,
    UNPACKED_BUFFER_SIZE = 2 * COMPRESSION_STEP,
};

struct writer *writer_new(struct writer_options options)
{
    struct writer *writer = NEW(struct writer);
    writer->options = options;
    return writer;
}

void writer_free(struct writer *writer)
{
    for (size_t i = 0; i < FEATURE_LIMIT; i++)
        buffer_release(&writer->features[i].body);
    ZSTD_freeCCtx(writer->compressor);
    buffer_release(&writer->scratch);
    vector_release(&writer->trace_index);
    free(writer);
}

struct writer_totals writer_totals(const struct writer *writer)
{
    return writer->totals;
}

bool writer_is_pipe_format(const struct writer *writer)
{
    return writer->options.is_pipe_format;
}

struct encoder writer_feature(struct writer *writer, enum feature feature)
{
    struct written_feature *written = &writer->features[feature];
    written->is_present = written->has_changed = true;
    written->body.size = 0;
    return writer_encoder(writer, &written->body);
}

void writer_encode_attr(struct encoder encoder, const struct event_attr *attr, uint32_t size)
{
    struct event_attr sized = *attr;
    sized.size = size;
    attr_write(encoder.out, &sized, encoder.swap);
}

uint32_t writer_common_attr_size(const event_list *events)
{
    uint32_t size = 0;
    VECTOR_FOR_EACH (event, events)
        size = MAX(size, event_attr_smallest_size(&(*event)->attr));
    return size;
}

static void describe_events(struct writer *writer, const event_list *events)
{
    struct encoder encoder = writer_feature(writer, FEATURE_EVENT_DESCRIPTION);
    uint32_t attr_size = writer_common_attr_size(events);
    encode_u32(encoder, (uint32_t)events->count);
    encode_u32(encoder, attr_size);
    VECTOR_FOR_EACH (item, events) {
        const struct event *event = *item;
        writer_encode_attr(encoder, &event->attr, attr_size);
        encode_u32(encoder, (uint32_t)event->ids.count);
        encode_feature_text(encoder, event->name ?: "");
        encode_words(encoder, event->ids.items, event->ids.count);
    }
}

static void describe_groups(struct writer *writer, const event_list *events)
{
    uint32_t count = 0;
    VECTOR_FOR_EACH (event, events)
        count += (*event)->group_size > 1;
    if (!count)
        return;
    struct encoder encoder = writer_feature(writer, FEATURE_GROUP_DESCRIPTION);
    encode_u32(encoder, count);
    for (uint32_t i = 0; i < events->count; i++) {
        const struct event *event = events->items[i];
        if (event->group_size > 1) {
            encode_feature_text(encoder, event->group_name ?: "{anon_group}");
            encode_u32(encoder, i);
            encode_u32(encoder, event->group_size);
        }
    }
}

static void describe_compression(struct writer *writer)
{
    const struct writer_totals *totals = &writer->totals;
    uint64_t after = MAX(totals->bytes_after_compression, 1U);
    struct encoder encoder = writer_feature(writer, FEATURE_COMPRESSED);
    encode_u32(encoder, 0); /* the feature's version */
    encode_u32(encoder, COMPRESSION_ZSTD);
    encode_u32(encoder, (uint32_t)writer->options.compression_level);
    encode_u32(encoder, (uint32_t)((totals->bytes_before_compression + after / 2) / after));
    encode_u32(encoder, UNPACKED_BUFFER_SIZE);
}

static struct error *note_failure(struct writer *writer, struct error *error)
{
    writer->has_failed |= error != NULL;
    return error;
}

struct error *writer_start(struct writer *writer, const event_list *events)
{
    describe_events(writer, events);
    describe_groups(writer, events);
    if (writer->options.compression_level) {
        writer->compressor = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel,
                               writer->options.compression_level);
        describe_compression(writer);
    }
    return note_failure(writer, writer->options.is_pipe_format ? pipe_format_start(writer, events)
                                                               : file_format_start(writer, events));
}

static struct error *append_as_is(struct writer *writer, const void *records, size_t size)
{
    struct span bytes = {records, size};
    if (!size || writer->has_failed)
        return NULL;
    return note_failure(writer, writer->options.is_pipe_format ? pipe_format_append(writer, bytes)
                                                               : file_format_append(writer, bytes));
}

/*
 * One unending zstd stream, flushed at each step. The older kind of container is used because
 * every perf reads it; it cannot be padded.
 */
static struct error *compress_step(struct writer *writer, ZSTD_inBuffer input)
{
    struct encoder encoder = writer_encoder(writer, &writer->scratch);
    for (size_t unflushed = 1; unflushed;) {
        size_t start = encode_record_begin(encoder, RECORD_COMPRESSED, 0);
        size_t room = RECORD_MOST_BYTES - RECORD_HEADER_SIZE;
        ZSTD_outBuffer output = {buffer_room(encoder.out, room), room};
        unflushed = ZSTD_compressStream2(writer->compressor, &output, &input, ZSTD_e_flush);
        if (ZSTD_isError(unflushed))
            return error_new("%s: cannot compress: %s", writer->options.name,
                             ZSTD_getErrorName(unflushed));
        encoder.out->size += output.pos;
        store_u16(encoder.out->data + start + RECORD_SIZE_OFFSET,
                  (uint16_t)(encoder.out->size - start), encoder.swap);
    }
    return NULL;
}

static struct error *append_compressed(struct writer *writer, const void *records, size_t size)
{
    writer->scratch.size = 0;
    for (size_t done = 0; done < size; done += COMPRESSION_STEP)
        TRY(compress_step(writer, (ZSTD_inBuffer){(const char *)records + done,
                                                  MIN(size - done, (size_t)COMPRESSION_STEP)}));
    writer->totals.bytes_before_compression += size;
    writer->totals.bytes_after_compression += writer->scratch.size;
    return append_as_is(writer, writer->scratch.data, writer->scratch.size);
}

struct error *writer_append(struct writer *writer, const void *records, size_t size)
{
    if (!writer->compressor || !size)
        return append_as_is(writer, records, size);
    for (const uint8_t *at = records, *end = at + size; at < end;) {
        const uint8_t *first = at;
        bool is_plain = load_u32(at, writer->options.swap) < RECORD_FIRST_TOOL_TYPE;
        do {
            struct record record = record_at(at, writer->options.swap);
            at += record.bytes.size + record.payload.size;
        } while (at < end &&
                 (load_u32(at, writer->options.swap) < RECORD_FIRST_TOOL_TYPE) == is_plain);
        TRY((is_plain ? append_compressed : append_as_is)(writer, first, (size_t)(at - first)));
    }
    return NULL;
}

struct error *writer_finish(struct writer *writer)
{
    if (writer->has_failed)
        return NULL;
    if (writer->compressor)
        describe_compression(writer);
    return writer->options.is_pipe_format ? pipe_format_finish(writer) : file_format_finish(writer);
}
