/*
 * Reads the C of a print format. Failure is sticky, as with a cursor: the rest of the text is
 * dropped, every function still returns something harmless, and the caller checks once.
 */
#pragma once

#include "tracepoint/expression.h"

struct parser {
    const struct tracepoint *tracepoint;
    struct arena *arena;
    const char *at;
    unsigned depth;
    bool failed;
};

/* These skip white space first. */
char parser_peek(struct parser *parser);
bool parser_accept(struct parser *parser, const char *mark);
void parser_expect(struct parser *parser, const char *mark);
const char *parser_name(struct parser *parser);
const char *parser_string(struct parser *parser); /* joins neighbours, and undoes escapes */
const struct tracepoint_field *parser_field(struct parser *parser);

const struct expression *parser_fail(struct parser *parser);
const struct expression *parser_keep(struct parser *parser, struct expression expression);

const struct expression *parse_expression(struct parser *parser);
const struct expression *parse_next_argument(struct parser *parser); /* with its comma */

/* A call of one of the kernel's helpers, such as __print_flags, from after its '('. */
const struct expression *parse_call(struct parser *parser, const char *name);
