#include "base/text.h"

#include <ctype.h>
#include <stdio.h>

#include "base/buffer.h"

char *text_copy(const char *text)
{
    return memory_copy(text, strlen(text) + 1);
}

char *text_copy_part(const char *text, size_t most)
{
    char *copy = strndup(most ? text : "", most);
    if (!copy)
        memory_exhausted();
    return copy;
}

char *text_format_list(const char *format, va_list arguments)
{
    char *text;
    return vasprintf(&text, format, arguments) < 0 ? text_copy(format) : text;
}

char *text_format(const char *format, ...)
{
    return TEXT_FORMAT_ARGUMENTS(format);
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && text_equal(text + length - suffix_length, suffix);
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *text_directory_name(const char *path)
{
    return text_copy_part(path, (size_t)(text_base_name(path) - path));
}

void text_split(text_list *pieces, const char *text, const char *separators)
{
    while (*text) {
        const char *start = text, *end = text + strcspn(text, separators);
        text = *end ? end + 1 : end;
        while (start < end && isspace((unsigned char)*start))
            start++;
        while (start < end && isspace((unsigned char)end[-1]))
            end--;
        if (start < end)
            vector_push(pieces, text_copy_part(start, (size_t)(end - start)));
    }
}

bool text_list_contains(const text_list *list, const char *text)
{
    VECTOR_FOR_EACH (item, list)
        if (text_equal(*item, text))
            return true;
    return false;
}

void text_list_release(text_list *list)
{
    VECTOR_FOR_EACH (item, list)
        free(*item);
    vector_release(list);
}

/* The size of the multi-byte character at `bytes`; 0 if it is malformed or a C1 control. */
static size_t printable_sequence(const uint8_t *bytes, size_t length)
{
    static const uint32_t least[] = {[2] = 0xa0, [3] = 0x800, [4] = 0x10000};
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > length)
        return 0;
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!text_is_continuation((char)bytes[i]))
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[size] || code > 0x10ffff || is_surrogate ? 0 : size;
}

size_t text_printable_prefix(const char *text, size_t length)
{
    const uint8_t *bytes = (const uint8_t *)text;
    size_t at = 0;
    while (at < length) {
        bool is_plain = bytes[at] >= ' ' && bytes[at] < 0x7f;
        size_t size = LIKELY(is_plain) ? 1 : printable_sequence(bytes + at, length - at);
        if (!size)
            break;
        at += size;
    }
    return at;
}

const char *text_printable(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    if (text_printable_prefix(text, length) == length)
        return text;
    CLEANUP(buffer_release) struct buffer escaped = {0};
    buffer_printable(&escaped, text, length);
    return arena_text(arena, escaped.data, escaped.size);
}

bool text_next_part(struct span *rest, char end, struct span *part)
{
    if (!rest->size)
        return false;
    const uint8_t *found = memchr(rest->data, end, rest->size);
    *part = (struct span){rest->data, found ? (size_t)(found - rest->data) : rest->size};
    size_t used = part->size + (found != NULL);
    *rest = (struct span){rest->data + used, rest->size - used};
    return true;
}

struct text_lines text_lines_of(struct span text)
{
    return (struct text_lines){text, text.size && memchr(text.data, '\n', text.size) ? '\n' : '\r'};
}

bool text_next_line(struct text_lines *text, struct span *line)
{
    if (!text_next_part(&text->rest, text->end, line))
        return false;
    if (line->size >= 3 && memcmp(line->data, "\xef\xbb\xbf", 3) == 0)
        *line = (struct span){line->data + 3, line->size - 3};
    if (line->size && line->data[line->size - 1] == '\r')
        line->size--;
    return true;
}
