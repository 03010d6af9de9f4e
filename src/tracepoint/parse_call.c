/* The kernel's helpers that print formats may call. */
#include "base/text.h"
#include "tracepoint/parser.h"

static uint64_t fold(const struct expression *expression)
{
    return expression_value(expression, &(struct event_data){0});
}

/* Kernels before 4.1 leave these enums unexpanded. */
static int64_t value_of_name(const char *name)
{
    static const char *const softirqs[] = {
        "HI_SOFTIRQ",       "TIMER_SOFTIRQ",   "NET_TX_SOFTIRQ", "NET_RX_SOFTIRQ",  "BLOCK_SOFTIRQ",
        "IRQ_POLL_SOFTIRQ", "TASKLET_SOFTIRQ", "SCHED_SOFTIRQ",  "HRTIMER_SOFTIRQ", "RCU_SOFTIRQ",
    };
    for (size_t i = 0; i < ARRAY_COUNT(softirqs); i++)
        if (text_equal(name, softirqs[i]))
            return (int64_t)i;
    return -1;
}

/* Reads any number of ", { VALUE, NAME }". */
static const struct named_value *parse_names(struct parser *parser)
{
    AUTO_VECTOR VECTOR(struct named_value) names = {0};
    while (parser_accept(parser, ",") && parser_accept(parser, "{")) {
        if (parser_accept(parser, "}"))
            continue;
        const struct expression *value = parse_expression(parser),
                                *name = parse_next_argument(parser);
        parser_expect(parser, "}");
        bool is_name = value->kind == EXPRESSION_CONSTANT && value->text;
        int64_t number = is_name ? value_of_name(value->text) : (int64_t)fold(value);
        vector_push(&names, (struct named_value){number, name->text});
    }
    vector_push(&names, (struct named_value){0});
    return arena_copy(parser->arena, names.items, names.count * sizeof *names.items);
}

static struct expression parse_named(struct parser *parser, enum expression_kind kind)
{
    struct expression named = {kind, .left = parse_expression(parser)};
    if (kind == EXPRESSION_FLAGS)
        named.text = parse_next_argument(parser)->text;
    named.names = parse_names(parser);
    return named;
}

static struct expression parse_list(struct parser *parser, enum expression_kind kind,
                                    const char *separator)
{
    struct expression list = {kind, .text = separator, .right = parse_expression(parser)};
    list.left = parse_next_argument(parser);
    return list;
}

static struct expression with_element_size(struct parser *parser, struct expression array)
{
    uint64_t size = fold(parse_next_argument(parser));
    if (!size || size > sizeof(uint64_t))
        parser_fail(parser);
    array.size = (uint32_t)size;
    return array;
}

static struct expression parse_whole_array(struct parser *parser)
{
    struct expression all = {EXPRESSION_CONSTANT, .number = UINT64_MAX};
    struct expression bytes =
        expression_of_field(parser_field(parser), EXPRESSION_DYNAMIC_CHARACTERS);
    return (struct expression){EXPRESSION_ARRAY, .left = parser_keep(parser, all),
                               .right = parser_keep(parser, bytes)};
}

/* __get_str, __get_rel_dynamic_array_len and their kin. */
static struct expression parse_getter(struct parser *parser, const char *name)
{
    struct expression data =
        expression_of_field(parser_field(parser), EXPRESSION_DYNAMIC_CHARACTERS);
    if (text_ends_with(name, "_len"))
        data.kind = EXPRESSION_DYNAMIC_SIZE;
    if (text_ends_with(name, "mask")) {
        data.kind = EXPRESSION_BITMASK;
        data.text = text_ends_with(name, "cpumask") ? "bl" : "b";
    }
    return data;
}

static struct expression parse_arguments(struct parser *parser, const char *name)
{
    if (text_starts_with(name, "__get_"))
        return parse_getter(parser, name);
    if (text_starts_with(name, "__print_flags"))
        return parse_named(parser, EXPRESSION_FLAGS);
    if (text_starts_with(name, "__print_symbolic"))
        return parse_named(parser, EXPRESSION_SYMBOL);
    if (text_equal(name, "__print_hex"))
        return parse_list(parser, EXPRESSION_HEX, " ");
    if (text_equal(name, "__print_hex_str"))
        return parse_list(parser, EXPRESSION_HEX, "");
    if (text_equal(name, "__print_array"))
        return with_element_size(parser, parse_list(parser, EXPRESSION_ARRAY, NULL));
    if (text_equal(name, "__print_dynamic_array"))
        return with_element_size(parser, parse_whole_array(parser));
    if (text_equal(name, "__builtin_expect"))
        return *parse_list(parser, EXPRESSION_CONSTANT, NULL).right;
    return *parser_fail(parser);
}

const struct expression *parse_call(struct parser *parser, const char *name)
{
    struct expression call = parse_arguments(parser, name);
    parser_expect(parser, ")");
    return parser_keep(parser, call);
}
