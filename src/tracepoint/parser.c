#include "tracepoint/parser.h"

#include <ctype.h>

#include "base/text.h"

const struct expression *parser_fail(struct parser *parser)
{
    static const struct expression nothing = {EXPRESSION_CONSTANT};
    parser->failed = true;
    parser->at = "";
    return &nothing;
}

const struct expression *parser_keep(struct parser *parser, struct expression expression)
{
    return arena_copy(parser->arena, &expression, sizeof expression);
}

char parser_peek(struct parser *parser)
{
    while (isspace((unsigned char)*parser->at))
        parser->at++;
    return *parser->at;
}

bool parser_accept(struct parser *parser, const char *mark)
{
    bool is_next = parser_peek(parser) == *mark && text_starts_with(parser->at, mark);
    parser->at += is_next ? strlen(mark) : 0;
    return is_next;
}

void parser_expect(struct parser *parser, const char *mark)
{
    if (!parser_accept(parser, mark))
        parser_fail(parser);
}

const char *parser_name(struct parser *parser)
{
    parser_peek(parser);
    const char *start = parser->at;
    while (isalnum((unsigned char)*parser->at) || *parser->at == '_')
        parser->at++;
    size_t length = (size_t)(parser->at - start);
    if (!length)
        parser_fail(parser);
    return arena_text(parser->arena, start, length);
}

const char *parser_string(struct parser *parser)
{
    CLEANUP(buffer_release) struct buffer text = {0};
    parser_expect(parser, "\"");
    do {
        while (*parser->at && *parser->at != '"') {
            char character = *parser->at++;
            if (character == '\\' && *parser->at) {
                character = *parser->at++;
                character = (char)(character == 'n' ? '\n' : character == 't' ? '\t' : character);
            }
            buffer_char(&text, character);
        }
        parser_expect(parser, "\"");
    } while (parser_accept(parser, "\""));
    return arena_text(parser->arena, buffer_string(&text), text.size);
}

const struct tracepoint_field *parser_field(struct parser *parser)
{
    static const struct tracepoint_field nothing = {""};
    const char *name = parser_name(parser);
    for (size_t i = 0; i < parser->tracepoint->field_count; i++)
        if (text_equal(parser->tracepoint->fields[i].name, name))
            return &parser->tracepoint->fields[i];
    parser_fail(parser);
    return &nothing;
}
