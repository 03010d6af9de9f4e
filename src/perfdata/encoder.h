/* The counterpart of a cursor: appends the fields of records and features, in either byte order. */
#pragma once

#include "base/buffer.h"
#include "base/number.h"
#include "sample/record.h"

struct encoder {
    struct buffer *out;
    bool swap; /* the output's byte order is not the host's */
};

#define DEFINE_ENCODE(bits) \
    static inline void store_u##bits(void *to, uint##bits##_t value, bool swap) \
    { \
        value = load_u##bits(&value, swap); \
        memcpy(to, &value, sizeof value); \
    } \
    static inline void encode_u##bits(struct encoder encoder, uint##bits##_t value) \
    { \
        store_u##bits(buffer_room(encoder.out, sizeof value), value, encoder.swap); \
        encoder.out->size += sizeof value; \
    }
DEFINE_ENCODE(16)
DEFINE_ENCODE(32)
DEFINE_ENCODE(64)

static inline void encode_words(struct encoder encoder, const uint64_t *words, size_t count)
{
    if (!encoder.swap)
        buffer_append(encoder.out, words, count * sizeof *words);
    for (size_t i = 0; encoder.swap && i < count; i++)
        encode_u64(encoder, words[i]);
}

/* The text, a NUL, and more of them up to a multiple of `alignment`. */
static inline void encode_padded_text(struct encoder encoder, const char *text, size_t alignment)
{
    size_t length = strlen(text);
    buffer_append(encoder.out, text, length);
    buffer_repeat(encoder.out, '\0', align_up(length + 1, alignment) - length);
}

enum { FEATURE_TEXT_ALIGNMENT = 64 };

/* The length-prefixed, padded string that features use. */
static inline void encode_feature_text(struct encoder encoder, const char *text)
{
    encode_u32(encoder, (uint32_t)align_up(strlen(text) + 1, FEATURE_TEXT_ALIGNMENT));
    encode_padded_text(encoder, text, FEATURE_TEXT_ALIGNMENT);
}

enum { RECORD_SIZE_OFFSET = 6, RECORD_MOST_BYTES = UINT16_MAX & ~7 };

/* Returns where the record starts, for encode_record_end. */
static inline size_t encode_record_begin(struct encoder encoder, uint32_t type, uint16_t misc)
{
    size_t start = encoder.out->size;
    encode_u32(encoder, type);
    encode_u16(encoder, misc);
    encode_u16(encoder, 0);
    return start;
}

/* Pads the record and sets its size. One that is too large is taken back, and gives false. */
static inline bool encode_record_end(struct encoder encoder, size_t start)
{
    size_t size = encoder.out->size - start, padded = align_up(size, sizeof(uint64_t));
    if (padded > RECORD_MOST_BYTES) {
        encoder.out->size = start;
        return false;
    }
    if (padded > size)
        buffer_repeat(encoder.out, '\0', padded - size);
    store_u16(encoder.out->data + start + RECORD_SIZE_OFFSET, (uint16_t)padded, encoder.swap);
    return true;
}

static inline void encode_empty_record(struct encoder encoder, uint32_t type)
{
    encode_record_end(encoder, encode_record_begin(encoder, type, 0));
}
