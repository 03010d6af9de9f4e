/* Strings: making them, taking them apart, and keeping untrusted ones harmless. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <string.h>

#include "base/arena.h"
#include "base/cursor.h"
#include "base/vector.h"

typedef VECTOR(char *) text_list;

/* Allocated strings; release them with free(). */
NEVER_NULL char *text_copy(const char *text);
NEVER_NULL char *text_copy_part(const char *text, size_t most); /* it stops early at a NUL */
NEVER_NULL PRINTF_LIKE(1) char *text_format(const char *format, ...);
NEVER_NULL __attribute__((format(printf, 1, 0))) char *text_format_list(const char *format,
                                                                        va_list arguments);

/* In a variadic function whose last named parameter is `format`: the formatted string. */
#define TEXT_FORMAT_ARGUMENTS(format) \
    ({ \
        va_list arguments_; \
        va_start(arguments_, format); \
        char *text_ = text_format_list(format, arguments_); \
        va_end(arguments_); \
        text_; \
    })

static inline bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix);

/* The part after the last slash. */
const char *text_base_name(const char *path);

/* What comes before that part, with its slash; "" if nothing does. Release it with free(). */
NEVER_NULL char *text_directory_name(const char *path);

/* Appends the pieces between `separators`, trimmed of white space; empty ones are dropped. */
void text_split(text_list *pieces, const char *text, const char *separators);
bool text_list_contains(const text_list *list, const char *text);
void text_list_release(text_list *list);

/* Whether this byte of UTF-8 belongs to the character before it. */
static inline bool text_is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* How many leading bytes are well-formed UTF-8 without control characters. */
size_t text_printable_prefix(const char *text, size_t length);

/* `text` itself if a terminal can show it safely, else an escaped copy in the arena. */
const char *text_printable(struct arena *arena, const char *text);

/* Takes all up to the next `end` off `rest`, exactly as it is. False at the end. */
bool text_next_part(struct span *rest, char end, struct span *part);

/* Text that a user may have saved. CR alone ends its lines only if it has no LF. */
struct text_lines {
    struct span rest;
    char end;
};
struct text_lines text_lines_of(struct span text);

/* The next line, without a byte-order mark or its ending. False at the end. */
bool text_next_line(struct text_lines *text, struct span *line);
