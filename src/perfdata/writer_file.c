/*
 * The format of a file: header, IDs, attrs, early features, data, feature table, late features.
 * While data is appended over the table, the header says "size 0, no features", which readers know
 * as a recording that runs to the end of the file.
 */
#include <errno.h>
#include <unistd.h>

#include "perfdata/record_reader.h"
#include "perfdata/writer_state.h"

enum { WORD = sizeof(uint64_t), SECTION_SIZE = 2 * WORD, FILE_HEADER_SIZE = 104 };

enum seal { SEAL_NONE, SEAL_CHECKPOINT, SEAL_FINAL };

/* Returns how many bytes were written; if that is not all of them, errno says why. */
static size_t write_at(const struct writer *writer, uint64_t offset, const void *data, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t written = TEMP_FAILURE_RETRY(pwrite(writer->options.fd, (const char *)data + done,
                                                    size - done, (off_t)(offset + done)));
        if (written < 0)
            break;
        done += (size_t)written;
    }
    return done;
}

static struct error *write_failure(const struct writer *writer)
{
    return error_system(errno, "%s: cannot write", writer->options.name);
}

static struct error *write_buffer(const struct writer *writer, uint64_t offset,
                                  const struct buffer *bytes)
{
    return write_at(writer, offset, bytes->data, bytes->size) == bytes->size
               ? NULL
               : write_failure(writer);
}

static bool is_listed(const struct writer *writer, unsigned feature, enum seal seal)
{
    if (seal == SEAL_FINAL)
        return writer->features[feature].is_present && feature != FEATURE_UNFINISHED;
    return seal == SEAL_CHECKPOINT && writer->features[feature].offset;
}

static void encode_section(struct encoder encoder, uint64_t offset, uint64_t size)
{
    encode_u64(encoder, offset);
    encode_u64(encoder, size);
}

static struct error *write_header(struct writer *writer, enum seal seal)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    struct encoder encoder = writer_encoder(writer, &out);
    encode_u64(encoder, WRITER_MAGIC);
    encode_u64(encoder, FILE_HEADER_SIZE);
    encode_u64(encoder, writer->attr_size + SECTION_SIZE);
    encode_section(encoder, writer->attrs_offset, writer->attrs_size);
    encode_section(encoder, writer->data_offset,
                   seal == SEAL_NONE ? 0 : writer->totals.bytes - writer->data_offset);
    encode_section(encoder, 0, 0);
    uint64_t bitmap[FEATURE_LIMIT / 64] = {0};
    for (unsigned i = 0; i < FEATURE_LIMIT; i++)
        bitmap[i / 64] |= (uint64_t)is_listed(writer, i, seal) << i % 64;
    encode_words(encoder, bitmap, ARRAY_COUNT(bitmap));
    return write_buffer(writer, 0, &out);
}

static size_t table_size(const struct writer *writer, enum seal seal)
{
    size_t size = 0;
    for (unsigned i = 0; i < FEATURE_LIMIT; i++)
        size += is_listed(writer, i, seal) ? SECTION_SIZE : 0;
    return size;
}

/* Puts the feature table after the data, then lets the header point to both. */
static struct error *write_seal(struct writer *writer, enum seal seal, uint64_t *end)
{
    CLEANUP(buffer_release) struct buffer table = {0}, bodies = {0};
    uint64_t bodies_offset = writer->totals.bytes + table_size(writer, seal);
    struct encoder encoder = writer_encoder(writer, &table);
    for (unsigned i = 0; i < FEATURE_LIMIT; i++) {
        const struct written_feature *feature = &writer->features[i];
        if (!is_listed(writer, i, seal))
            continue;
        if (seal == SEAL_FINAL && feature->has_changed) {
            encode_section(encoder, bodies_offset + bodies.size, feature->body.size);
            buffer_append(&bodies, feature->body.data, feature->body.size);
        } else {
            encode_section(encoder, feature->offset, feature->size);
        }
    }
    buffer_append(&table, bodies.data, bodies.size);
    *end = writer->totals.bytes + table.size;
    TRY(write_buffer(writer, writer->totals.bytes, &table));
    return write_header(writer, seal);
}

struct error *file_format_start(struct writer *writer, const event_list *events)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    struct encoder encoder = writer_encoder(writer, &out);
    encode_u64(writer_feature(writer, FEATURE_UNFINISHED), 0);
    buffer_repeat(&out, '\0', FILE_HEADER_SIZE);
    VECTOR_FOR_EACH (event, events)
        encode_words(encoder, (*event)->ids.items, (*event)->ids.count);
    writer->attr_size = writer_common_attr_size(events);
    writer->attrs_offset = out.size;
    uint64_t ids_offset = FILE_HEADER_SIZE;
    VECTOR_FOR_EACH (event, events) {
        writer_encode_attr(encoder, &(*event)->attr, (uint32_t)writer->attr_size);
        encode_section(encoder, ids_offset, (*event)->ids.count * WORD);
        ids_offset += (*event)->ids.count * WORD;
    }
    writer->attrs_size = out.size - writer->attrs_offset;
    for (unsigned i = 0; i < FEATURE_LIMIT; i++) {
        struct written_feature *feature = &writer->features[i];
        if (!feature->is_present)
            continue;
        feature->offset = out.size;
        feature->size = feature->body.size;
        feature->has_changed = false;
        buffer_append(&out, feature->body.data, feature->body.size);
        buffer_repeat(&out, '\0', align_up(out.size, WORD) - out.size);
    }
    writer->totals.bytes = writer->data_offset = out.size;
    TRY(write_buffer(writer, 0, &out));
    return write_header(writer, SEAL_NONE);
}

/* How many leading bytes of `records`, up to `limit`, are whole records. */
static size_t whole_prefix(struct span records, size_t limit, bool swap)
{
    size_t whole = 0;
    while (whole < records.size) {
        struct record record = record_at(records.data + whole, swap);
        size_t size = record.bytes.size + record.payload.size;
        if (size > limit - whole)
            break;
        whole += size;
    }
    return whole;
}

/* Leaves the file readable after a failed write. Without a table it is still read to its end. */
static struct error *salvage(struct writer *writer, struct error *cause)
{
    uint64_t end = writer->totals.bytes;
    CLEANUP(error_freep) struct error *unsealed = write_seal(writer, SEAL_CHECKPOINT, &end);
    if (unsealed)
        error_free(write_header(writer, SEAL_NONE));
    if (ftruncate(writer->options.fd, (off_t)(unsealed ? writer->totals.bytes : end)) != 0)
        return error_prefix(cause, "the last record is incomplete");
    return cause;
}

static void index_traces(struct writer *writer, struct span records)
{
    for (size_t at = 0; at < records.size;) {
        struct record record = record_at(records.data + at, writer->options.swap);
        if (record.type == RECORD_AUXTRACE) {
            vector_push(&writer->trace_index, writer->totals.bytes + at);
            vector_push(&writer->trace_index, record.bytes.size);
        }
        at += record.bytes.size + record.payload.size;
    }
}

struct error *file_format_append(struct writer *writer, struct span records)
{
    uint64_t offset = writer->totals.bytes, end;
    TRY(write_header(writer, SEAL_NONE));
    size_t written = write_at(writer, offset, records.data, records.size);
    struct error *error = written < records.size ? write_failure(writer) : NULL;
    if (!error && writer->features[FEATURE_AUXTRACE].is_present)
        index_traces(writer, records);
    writer->totals.bytes += written;
    error = error ?: write_seal(writer, SEAL_CHECKPOINT, &end);
    if (!error)
        return NULL;
    size_t kept_free = MIN(written, table_size(writer, SEAL_CHECKPOINT));
    writer->totals.bytes =
        offset + whole_prefix(records, written - kept_free, writer->options.swap);
    return salvage(writer, error);
}

struct error *file_format_finish(struct writer *writer)
{
    /* A data size of 0 would mean that the file was never finished. */
    if (writer->totals.bytes == writer->data_offset) {
        CLEANUP(buffer_release) struct buffer filler = {0};
        encode_empty_record(writer_encoder(writer, &filler), RECORD_FINISHED_ROUND);
        TRY(file_format_append(writer, buffer_bytes(&filler)));
    }
    if (writer->features[FEATURE_AUXTRACE].is_present) {
        struct encoder encoder = writer_feature(writer, FEATURE_AUXTRACE);
        encode_u64(encoder, writer->trace_index.count / 2);
        encode_words(encoder, writer->trace_index.items, writer->trace_index.count);
    }
    uint64_t end;
    TRY(write_header(writer, SEAL_NONE));
    struct error *error = write_seal(writer, SEAL_FINAL, &end);
    if (error)
        return salvage(writer, error);
    writer->totals.bytes = end;
    return ftruncate(writer->options.fd, (off_t)end) == 0 ? NULL : write_failure(writer);
}
