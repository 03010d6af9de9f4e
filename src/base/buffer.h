/*
 * Bytes on their way out: text or binary, appended without printf where speed matters. A zeroed
 * buffer is empty. A positive width right-aligns with spaces and a negative one left-aligns.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/cursor.h"
#include "base/memory.h"

struct buffer {
    char *data;
    size_t size, capacity;
};

void buffer_grow(struct buffer *buffer, size_t more);

/* Where the next `more` bytes go. The caller writes them and adds to `size`. */
static inline char *buffer_room(struct buffer *buffer, size_t more)
{
    if (UNLIKELY(more >= buffer->capacity - buffer->size))
        buffer_grow(buffer, more);
    return buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    if (size)
        memcpy(buffer_room(buffer, size), data, size);
    buffer->size += size;
}

static inline void buffer_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

static inline void buffer_char(struct buffer *buffer, char character)
{
    *buffer_room(buffer, 1) = character;
    buffer->size++;
}

static inline void buffer_repeat(struct buffer *buffer, char character, size_t count)
{
    memset(buffer_room(buffer, count), character, count);
    buffer->size += count;
}

/* Appends spaces until there are `size` bytes. */
static inline void buffer_pad_to(struct buffer *buffer, size_t size)
{
    if (buffer->size < size)
        buffer_repeat(buffer, ' ', size - buffer->size);
}

void buffer_padded(struct buffer *buffer, const char *text, int width);
void buffer_unsigned(struct buffer *buffer, uint64_t value, int width);
void buffer_signed(struct buffer *buffer, int64_t value, int width);
void buffer_zero_padded(struct buffer *buffer, uint64_t value, unsigned digits);
void buffer_hex(struct buffer *buffer, uint64_t value, int width);
void buffer_zero_padded_hex(struct buffer *buffer, uint64_t value, unsigned digits);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);

/* Appends untrusted text with control characters and malformed UTF-8 spelt as \xNN. */
void buffer_printable(struct buffer *buffer, const char *text, size_t length);

static inline void buffer_printable_text(struct buffer *buffer, const char *text)
{
    buffer_printable(buffer, text, strlen(text));
}

/* The contents, valid until the next append. */
static inline struct span buffer_bytes(const struct buffer *buffer)
{
    return (struct span){(const uint8_t *)buffer->data, buffer->size};
}

/* The contents as a terminated string, valid until the next append. */
const char *buffer_string(struct buffer *buffer);

void buffer_release(struct buffer *buffer);
