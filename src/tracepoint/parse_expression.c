/* C expressions over a tracepoint's fields, by precedence climbing. */
#include <ctype.h>

#include "base/number.h"
#include "base/text.h"
#include "tracepoint/parser.h"

#define TYPE_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_* "

enum { DEEPEST_NESTING = 512 };

/* Each comes before those that are its prefix. */
static const struct binary_operator {
    const char *mark;
    unsigned precedence;
} binary_operators[] = {
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<<", 8}, {">>", 8},
    {"<=", 7}, {">=", 7}, {"<", 7}, {">", 7}, {"+", 9}, {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
};

static const struct expression *parse_unary(struct parser *parser);

static const struct expression *constant(struct parser *parser, uint64_t number)
{
    return parser_keep(parser, (struct expression){EXPRESSION_CONSTANT, .number = number});
}

static const struct expression *operation(struct parser *parser, uint16_t mark,
                                          const struct expression *left,
                                          const struct expression *right)
{
    return parser_keep(
        parser, (struct expression){EXPRESSION_OPERATION, mark, .left = left, .right = right});
}

/* From after "REC". */
static const struct expression *parse_field(struct parser *parser)
{
    parser_expect(parser, "->");
    const struct tracepoint_field *field = parser_field(parser);
    struct expression whole =
        expression_of_field(field, field->is_array ? EXPRESSION_CHARACTERS : EXPRESSION_FIELD);
    if (!parser_accept(parser, "["))
        return parser_keep(parser, whole);
    struct expression element = {EXPRESSION_ELEMENT, .offset = field->offset,
                                 .size = field->element_size, .left = parse_expression(parser)};
    parser_expect(parser, "]");
    return parser_keep(parser, element);
}

/* From after a '(': the words up to its ')', if they could name a type; else NULL. */
static const char *peek_type(struct parser *parser)
{
    char first = parser_peek(parser);
    size_t length = strspn(parser->at, TYPE_CHARACTERS);
    bool is_type = (islower((unsigned char)first) || first == '_') && parser->at[length] == ')';
    return is_type ? arena_text(parser->arena, parser->at, length) : NULL;
}

static const struct expression *parse_sizeof(struct parser *parser)
{
    const char *type = peek_type(parser);
    parser->at += type ? strlen(type) : 0;
    unsigned size =
        type ? type_size(parser->tracepoint->owner, type) : parse_expression(parser)->size;
    parser_expect(parser, ")");
    return size ? constant(parser, size) : parser_fail(parser);
}

static const struct expression *parse_word(struct parser *parser)
{
    const char *word = parser_name(parser);
    if (isdigit((unsigned char)*word))
        return constant(parser, strtoull(word, NULL, 0));
    if (text_equal(word, "REC"))
        return parse_field(parser);
    if (parser_accept(parser, "("))
        return text_equal(word, "sizeof") ? parse_sizeof(parser) : parse_call(parser, word);
    /* A name that only the kernel's source knows counts as 0, and prints as itself. */
    return parser_keep(parser, (struct expression){EXPRESSION_CONSTANT, .text = word});
}

/* As in perf, a cast cuts a number short and never extends its sign. */
static const struct expression *parse_cast(struct parser *parser, const char *type)
{
    const struct expression *value = parse_unary(parser);
    unsigned size = strchr(type, '*') ? 0 : type_size(parser->tracepoint->owner, type);
    if (!size || size == sizeof(uint64_t))
        return value;
    return operation(parser, '&', value, constant(parser, bits_extract(UINT64_MAX, 0, size * 8)));
}

static bool is_cast(const struct parser *parser, const char *type)
{
    struct parser rest = *parser;
    rest.at += strlen(type) + 1;
    char next = parser_peek(&rest);
    if (next == '-' || next == '&')
        return type_size(parser->tracepoint->owner, type) || text_ends_with(type, "_t");
    return isalnum((unsigned char)next) || (next && strchr("_(~!\"", next) && rest.at[1] != '=');
}

static const struct expression *parse_parentheses(struct parser *parser)
{
    const char *type = peek_type(parser);
    if (type && is_cast(parser, type)) {
        parser->at += strlen(type) + 1;
        return parse_cast(parser, type);
    }
    if (parser_accept(parser, "REC)"))
        return parse_field(parser);
    const struct expression *inner = parse_expression(parser);
    parser_expect(parser, ")");
    return inner;
}

static const struct expression *parse_operand(struct parser *parser)
{
    char first = parser_peek(parser);
    if (first == '"')
        return parser_keep(parser,
                           (struct expression){EXPRESSION_CONSTANT, .text = parser_string(parser)});
    if (first == '\'' && parser->at[1] && parser->at[2] == '\'') {
        parser->at += strlen("'c'");
        return constant(parser, (uint8_t)parser->at[-2]);
    }
    if (!first || !strchr("(&!~+-", first))
        return parse_word(parser);
    parser->at++;
    if (first == '(')
        return parse_parentheses(parser);
    /* Conversions that want a field's address read the field itself. */
    if (first == '&')
        return parse_unary(parser);
    return operation(parser, (uint8_t)first, constant(parser, 0), parse_unary(parser));
}

static const struct expression *nested(struct parser *parser,
                                       const struct expression *(*parse)(struct parser *))
{
    if (parser->depth == DEEPEST_NESTING)
        return parser_fail(parser);
    parser->depth++;
    const struct expression *expression = parse(parser);
    parser->depth--;
    return expression;
}

static const struct expression *parse_unary(struct parser *parser)
{
    return nested(parser, parse_operand);
}

static const struct binary_operator *peek_operator(struct parser *parser)
{
    char first = parser_peek(parser);
    for (size_t i = 0; i < ARRAY_COUNT(binary_operators); i++)
        if (first == *binary_operators[i].mark &&
            text_starts_with(parser->at, binary_operators[i].mark))
            return &binary_operators[i];
    return NULL;
}

static const struct expression *parse_binary(struct parser *parser, unsigned least_precedence)
{
    const struct expression *left = parse_unary(parser);
    for (const struct binary_operator *next;
         (next = peek_operator(parser)) && next->precedence >= least_precedence;) {
        parser->at += strlen(next->mark);
        left = operation(parser, OPERATION(next->mark[0], next->mark[1]), left,
                         parse_binary(parser, next->precedence + 1));
    }
    return left;
}

static const struct expression *parse_choice(struct parser *parser)
{
    struct expression choice = {EXPRESSION_CHOICE, .condition = parse_binary(parser, 0)};
    if (!parser_accept(parser, "?"))
        return choice.condition;
    choice.left = parse_expression(parser);
    parser_expect(parser, ":");
    choice.right = parse_expression(parser);
    return parser_keep(parser, choice);
}

const struct expression *parse_expression(struct parser *parser)
{
    return nested(parser, parse_choice);
}

const struct expression *parse_next_argument(struct parser *parser)
{
    parser_expect(parser, ",");
    return parse_expression(parser);
}
