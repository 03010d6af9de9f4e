/* The format of a pipe, where records stand in for the header. */
#include "base/file.h"
#include "perfdata/stat_records.h"
#include "perfdata/writer_state.h"
#include "sample/attr_size.h"

enum { WORD = sizeof(uint64_t) };

/*
 * perf 6.1 stops at a later feature. No empty one marks the end, as in perf's own pipes, because
 * each version expects another number for it.
 */
enum { LAST_PIPE_FEATURE = FEATURE_PMU_CAPABILITIES };

struct error *pipe_format_append(struct writer *writer, struct span records)
{
    writer->totals.bytes += records.size;
    return file_write(writer->options.fd, writer->options.name, records.data, records.size);
}

static bool encode_attr_record(struct encoder encoder, const struct event *event)
{
    size_t start = encode_record_begin(encoder, RECORD_ATTR, 0);
    writer_encode_attr(encoder, &event->attr, event_attr_smallest_size(&event->attr));
    encode_words(encoder, event->ids.items, event->ids.count);
    return encode_record_end(encoder, start);
}

static bool encode_feature_record(struct encoder encoder, unsigned feature,
                                  const struct buffer *body)
{
    size_t start = encode_record_begin(encoder, RECORD_FEATURE, 0);
    encode_u64(encoder, feature);
    buffer_append(encoder.out, body->data, body->size);
    return encode_record_end(encoder, start);
}

static void encode_names(struct encoder encoder, const event_list *events)
{
    VECTOR_FOR_EACH (event, events) {
        if (!(*event)->ids.count || !(*event)->name)
            continue;
        size_t start = encode_record_begin(encoder, RECORD_EVENT_UPDATE, 0);
        encode_u64(encoder, EVENT_UPDATE_NAME);
        encode_u64(encoder, (*event)->ids.items[0]);
        encode_padded_text(encoder, (*event)->name, WORD);
        encode_record_end(encoder, start);
    }
}

static void encode_tracing_data(struct encoder encoder, const struct buffer *body)
{
    size_t start = encode_record_begin(encoder, RECORD_TRACING_DATA, 0);
    size_t padded = align_up(body->size, WORD);
    encode_u32(encoder, (uint32_t)padded);
    encode_record_end(encoder, start);
    buffer_append(encoder.out, body->data, body->size);
    buffer_repeat(encoder.out, '\0', padded - body->size);
}

/* Older writers leave the type of a build ID's entry zero. */
static void encode_build_ids(struct encoder encoder, struct written_feature *feature)
{
    struct cursor entries = cursor_over(buffer_bytes(&feature->body), encoder.swap);
    while (feature->has_changed && cursor_remaining(&entries)) {
        cursor_skip(&entries, sizeof(uint32_t));
        uint16_t misc = cursor_u16(&entries);
        struct span body =
            cursor_take(&entries, cursor_u16(&entries) - (uint64_t)RECORD_HEADER_SIZE);
        if (entries.failed)
            break;
        size_t start = encode_record_begin(encoder, RECORD_BUILD_ID, misc);
        buffer_append(encoder.out, body.data, body.size);
        encode_record_end(encoder, start);
    }
    feature->has_changed = false;
}

struct error *pipe_format_start(struct writer *writer, const event_list *events)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    struct encoder encoder = writer_encoder(writer, &out);
    encode_u64(encoder, WRITER_MAGIC);
    encode_u64(encoder, PIPE_HEADER_SIZE);
    VECTOR_FOR_EACH (event, events)
        if (!encode_attr_record(encoder, *event))
            return error_new("%s: %s is open in %zu places, more than a pipe can describe; write "
                             "to a file, or watch fewer threads",
                             writer->options.name, (*event)->name, (*event)->ids.count);
    /* A feature that does not fit in a record is left out; only the names have another way. */
    for (unsigned i = FEATURE_HOSTNAME; i <= LAST_PIPE_FEATURE; i++)
        if (writer->features[i].is_present && i != FEATURE_AUXTRACE &&
            !encode_feature_record(encoder, i, &writer->features[i].body) &&
            i == FEATURE_EVENT_DESCRIPTION)
            encode_names(encoder, events);
    if (writer->features[FEATURE_TRACING_DATA].is_present)
        encode_tracing_data(encoder, &writer->features[FEATURE_TRACING_DATA].body);
    encode_build_ids(encoder, &writer->features[FEATURE_BUILD_ID]);
    return pipe_format_append(writer, buffer_bytes(&out));
}

struct error *pipe_format_finish(struct writer *writer)
{
    CLEANUP(buffer_release) struct buffer out = {0};
    encode_build_ids(writer_encoder(writer, &out), &writer->features[FEATURE_BUILD_ID]);
    return pipe_format_append(writer, buffer_bytes(&out));
}
