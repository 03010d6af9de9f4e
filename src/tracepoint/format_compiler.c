/* Cuts a print format into literal text and conversions, each with its compiled argument. */
#include <ctype.h>

#include "base/number.h"
#include "tracepoint/parser.h"

static const char *read_literal(const char *at, struct buffer *literal)
{
    for (; *at && (at[0] != '%' || at[1] == '%'); at += *at == '%' ? 2 : 1)
        buffer_char(literal, *at);
    return at;
}

static int read_width(const char **at, struct parser *arguments, const struct expression **given)
{
    int width = 0;
    if (**at == '*') {
        ++*at;
        *given = parse_next_argument(arguments);
    }
    for (; isdigit((unsigned char)**at); ++*at)
        width = MIN(width * 10 + (**at - '0'), MOST_WIDTH);
    return width;
}

/* Returns where the conversion's letter is. */
static const char *read_modifiers(const char *at, struct parser *arguments,
                                  struct format_piece *piece)
{
    uint8_t long_size = arguments->tracepoint->owner->long_size;
    struct conversion *conversion = &piece->conversion;
    *conversion = (struct conversion){.size = sizeof(int32_t), .precision = -1};
    for (; *at && strchr("-0#+ ", *at); at++) {
        conversion->is_left_aligned |= *at == '-';
        conversion->is_zero_padded |= *at == '0';
        conversion->has_prefix |= *at == '#';
    }
    conversion->width = read_width(&at, arguments, &piece->width);
    if (*at == '.') {
        at++;
        conversion->precision = read_width(&at, arguments, &piece->precision);
    }
    for (unsigned longs = 0; *at && strchr("hlLzZ", *at); at++) {
        if (*at == 'h')
            conversion->size = conversion->size == 2 ? 1 : 2;
        else
            conversion->size = *at == 'L' || longs++ ? sizeof(int64_t) : long_size;
    }
    return at;
}

/* Returns what follows the conversion. */
static const char *read_conversion(const char *at, struct parser *arguments,
                                   struct format_piece *piece)
{
    at = read_modifiers(at, arguments, piece);
    piece->argument = parse_next_argument(arguments);
    piece->conversion.letter = *at;
    if (*at == 'p') {
        const char *start = ++at;
        while (isalnum((unsigned char)*at))
            at++;
        piece->conversion.extension = arena_text(arguments->arena, start, (size_t)(at - start));
        piece->kind = pointee_is_printed(piece->conversion.extension) ? PIECE_BYTES : PIECE_POINTER;
        return at;
    }
    if (!*at || !strchr("scdiouxX", *at)) {
        parser_fail(arguments);
        return at;
    }
    piece->kind = *at == 's' ? PIECE_TEXT : PIECE_NUMBER;
    return at + 1;
}

const struct format_piece *format_compile(const struct tracepoint *tracepoint, const char *text)
{
    struct arena *arena = &tracepoint->owner->arena;
    struct parser parser = {tracepoint, arena, text};
    AUTO_VECTOR VECTOR(struct format_piece) pieces = {0};
    CLEANUP(buffer_release) struct buffer literal = {0};
    for (const char *at = parser_string(&parser); !parser.failed;) {
        literal.size = 0;
        at = read_literal(at, &literal);
        struct format_piece *piece = vector_push(&pieces, (struct format_piece){0});
        piece->literal.data = arena_copy(arena, buffer_string(&literal), literal.size);
        piece->literal.size = literal.size;
        if (*at)
            at = read_conversion(at + 1, &parser, piece);
        else if (parser_peek(&parser) && !parser_accept(&parser, ","))
            break;
        else
            return arena_copy(arena, pieces.items, pieces.count * sizeof *pieces.items);
    }
    return NULL;
}
