/*
 * A rule says how to get a caller's registers from those of its callee, at one instruction. Every
 * source of unwind knowledge is reduced to rules, so one walker serves all processors.
 */
#pragma once

#include "arch/registers.h"
#include "base/cursor.h"

/* Registers by DWARF number, and two more. */
enum { SLOT_PC = DWARF_REGISTER_LIMIT, SLOT_CFA, SLOT_COUNT };

enum place_kind {
    PLACE_SAME, /* the callee left it alone */
    PLACE_UNKNOWN,
    PLACE_IS, /* the callee's `base` plus `offset` */
    PLACE_AT, /* in memory there */
    PLACE_IS_EXPRESSION,
    PLACE_AT_EXPRESSION,
};

/* Where the caller's value of one register is. */
struct rule_place {
    uint8_t kind, base;
    uint8_t slot;   /* whose place this is; set only in a site's list */
    int32_t offset; /* or the size of the expression */
    const uint8_t *expression;
};

enum rule_kind {
    RULE_NONE,
    RULE_EXACT,     /* from call-frame information */
    RULE_DERIVED,   /* from the code, or a table that ignores prologues: its result is checked */
    RULE_SIGNAL,    /* it leads to an interrupted instruction, not to a return address */
    RULE_OUTERMOST, /* there is no caller */
};

struct rule {
    enum rule_kind kind;
    struct rule_place places[SLOT_COUNT];
};

static inline struct rule_place place_is(unsigned base, int64_t offset)
{
    return (struct rule_place){offset == (int32_t)offset ? PLACE_IS : PLACE_UNKNOWN, (uint8_t)base,
                               0, (int32_t)offset};
}

static inline struct rule_place place_at(unsigned base, int64_t offset)
{
    return (struct rule_place){offset == (int32_t)offset ? PLACE_AT : PLACE_UNKNOWN, (uint8_t)base,
                               0, (int32_t)offset};
}

/* The slot of a DWARF register, or REGISTER_NONE if perch does not follow it. */
static inline unsigned slot_of_column(const struct register_layout *layout, uint64_t column)
{
    if (column == layout->link_column)
        return layout->link;
    return column < layout->count && column != layout->link ? (unsigned)column : REGISTER_NONE;
}
