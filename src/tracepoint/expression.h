/* The arguments of a print format, as trees. */
#pragma once

#include "tracepoint/formats.h"

enum expression_kind {
    EXPRESSION_CONSTANT,     /* `number`, or as text `text` */
    EXPRESSION_FIELD,        /* `size` bytes at `offset` */
    EXPRESSION_ELEMENT,      /* the same, `left` elements further on */
    EXPRESSION_DYNAMIC_SIZE, /* of the data that the word at `offset` points to */
    EXPRESSION_OPERATION,    /* `left` and `right`, joined by `operation` */
    EXPRESSION_CHOICE,       /* `condition` ? `left` : `right` */

    /* Only as text. */
    EXPRESSION_CHARACTERS,
    EXPRESSION_DYNAMIC_CHARACTERS,
    EXPRESSION_BITMASK, /* dynamic data, as the conversion %p`text` shows it */
    EXPRESSION_FLAGS,   /* the `names` of the bits of `left`, with `text` between them */
    EXPRESSION_SYMBOL,  /* the one of `names` for `left` */
    EXPRESSION_HEX,     /* `left` bytes of the characters `right`, with `text` between */
    EXPRESSION_ARRAY,   /* `left` numbers of `size` bytes, from the characters `right` */
};

struct named_value {
    int64_t value;    /* -1 if the format gives a name that only the kernel's source knows */
    const char *name; /* NULL at the end of a list */
};

#define OPERATION(first, second) ((uint16_t)((uint8_t)(first) | (uint8_t)(second) << 8))

struct expression {
    enum expression_kind kind;
    uint16_t operation; /* its character, or OPERATION() of its two */
    bool is_relative;   /* dynamic data is counted from the end of its word */
    uint32_t offset, size;
    uint64_t number;
    const char *text;
    const struct expression *condition, *left, *right;
    const struct named_value *names;
    const struct tracepoint_field *field; /* if it stands for a whole field */
};

static inline struct expression expression_of_field(const struct tracepoint_field *field,
                                                    enum expression_kind kind)
{
    return (struct expression){kind, .is_relative = field->is_relative, .offset = field->offset,
                               .size = field->size, .field = field};
}

/* A sample's raw data. What lies outside it reads as zero. */
struct event_data {
    struct span bytes;
    bool swap;
};

uint64_t expression_value(const struct expression *expression, const struct event_data *data);

/* 0 unless `size` is that of an integer. */
uint64_t event_data_number(const struct event_data *data, uint64_t offset, uint32_t size);

/* The data of a __data_loc or __rel_loc field; the cursor has failed if it is not all there. */
struct cursor event_data_dynamic(const struct event_data *data, uint32_t offset, bool is_relative);
