/* Cuts a print format into literal text and conversions, each with its compiled argument. */
#include <ctype.h>

#include "base/number.h"
#include "tracepoint/expression.h"

enum { MOST_WIDTH = 256 };

static const char *read_literal(const char *at, struct buffer *literal)
{
    for (; *at && (at[0] != '%' || at[1] == '%'); at++) {
        char character = *at;
        if ((character == '%' || character == '\\') && at[1]) {
            at++;
            character = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
        }
        buffer_char(literal, character);
    }
    return at;
}

static int read_width(const char **at)
{
    int width = 0;
    for (; isdigit((unsigned char)**at); ++*at)
        width = MIN(width * 10 + (**at - '0'), MOST_WIDTH);
    return width;
}

/* Returns where the conversion's letter is. */
static const char *read_modifiers(const char *at, uint8_t long_size, struct conversion *conversion)
{
    *conversion = (struct conversion){.size = sizeof(int32_t), .precision = -1};
    for (; *at == '-' || *at == '0' || *at == '#'; at++) {
        conversion->is_left_aligned |= *at == '-';
        conversion->is_zero_padded |= *at == '0';
        conversion->has_prefix |= *at == '#';
    }
    conversion->width = read_width(&at);
    if (*at == '.') {
        at++;
        conversion->precision = read_width(&at);
    }
    for (unsigned longs = 0; *at && strchr("hlLzZ", *at); at++) {
        if (*at == 'h')
            conversion->size = conversion->size == 2 ? 1 : 2;
        else
            conversion->size = *at == 'L' || longs++ ? sizeof(int64_t) : long_size;
    }
    return at;
}

/* Returns what follows the conversion, or NULL if it is one for the library. */
static const char *read_conversion(const char *at, uint8_t long_size, struct format_piece *piece)
{
    at = read_modifiers(at, long_size, &piece->conversion);
    piece->conversion.letter = *at;
    if (*at == 's') {
        piece->kind = PIECE_TEXT;
    } else if (*at && strchr("cdiouxX", *at)) {
        piece->kind = PIECE_NUMBER;
    } else if (*at == 'p' && at[1] && strchr("sSfF", at[1])) {
        piece->kind = PIECE_POINTER;
        piece->conversion.letter = isupper((unsigned char)*++at) ? 'S' : 's';
    } else if (*at == 'p' && !isalnum((unsigned char)at[1])) {
        piece->kind = PIECE_POINTER;
    } else {
        return NULL;
    }
    return at + 1;
}

const struct format_piece *format_compile(struct tracepoints *owner, struct tep_event *event)
{
    const struct compiler compiler = {owner, event};
    const struct tep_print_arg *argument = event->print_fmt.args;
    const char *at = event->print_fmt.format;
    AUTO_VECTOR VECTOR(struct format_piece) pieces = {0};
    CLEANUP(buffer_release) struct buffer literal = {0};
    if (!at || event->flags & (TEP_EVENT_FL_FAILED | TEP_EVENT_FL_ISBPRINT))
        return NULL;
    for (;; argument = argument->next) {
        literal.size = 0;
        at = read_literal(at, &literal);
        struct format_piece *piece = vector_push(&pieces, (struct format_piece){0});
        piece->literal.data = arena_copy(&owner->arena, buffer_string(&literal), literal.size);
        piece->literal.size = literal.size;
        if (!*at)
            return arena_copy(&owner->arena, pieces.items, pieces.count * sizeof *pieces.items);
        at = read_conversion(at + 1, owner->long_size, piece);
        if (!at || !argument)
            return NULL;
        piece->argument = piece->kind == PIECE_TEXT
                              ? expression_compile_text(&compiler, argument)
                              : expression_compile_number(&compiler, argument);
        if (!piece->argument)
            return NULL;
    }
}
