/* What the writer's parts share: writer.c has the steps, and the two formats have a file each. */
#pragma once

#include <zstd.h>

#include "perfdata/writer.h"

/* "PERFILE2" as a little-endian machine stores it. */
#define WRITER_MAGIC UINT64_C(0x32454c4946524550)

struct written_feature {
    bool is_present;
    struct buffer body;
    uint64_t offset, size; /* of the copy before a file's data; an offset of 0 means none */
    bool has_changed;      /* since that copy was made */
};

struct writer {
    struct writer_options options;
    struct written_feature features[FEATURE_LIMIT];
    struct writer_totals totals;
    ZSTD_CCtx *compressor;
    struct buffer scratch;
    bool has_failed;

    /* Only for a file. Its data ends at `totals.bytes`. */
    uint64_t attr_size, attrs_offset, attrs_size, data_offset;
    VECTOR(uint64_t) trace_index; /* each AUXTRACE record's offset, then its size */
};

static inline struct encoder writer_encoder(const struct writer *writer, struct buffer *out)
{
    return (struct encoder){out, writer->options.swap};
}

/* Appends the attr, padded or cut to `size`. */
void writer_encode_attr(struct encoder encoder, const struct event_attr *attr, uint32_t size);

/* In a file and in the event descriptions, all attrs have one size. */
uint32_t writer_common_attr_size(const event_list *events);

struct error *file_format_start(struct writer *writer, const event_list *events);
struct error *file_format_append(struct writer *writer, struct span records);
struct error *file_format_finish(struct writer *writer);

struct error *pipe_format_start(struct writer *writer, const event_list *events);
struct error *pipe_format_append(struct writer *writer, struct span records);
struct error *pipe_format_finish(struct writer *writer);
