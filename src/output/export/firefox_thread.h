/* The tables of one thread of a Firefox profile, which has its own numbers for everything. */
#pragma once

#include "base/json.h"
#include "base/text_pool.h"
#include "output/export/formats.h"

/* The profile's categories are those of enum code_kind, after this one. */
enum { CATEGORY_OTHER, FIRST_CODE_CATEGORY };

/* Some items of one of the set's tables, numbered as they are met. */
struct selection {
    uint32_t *places; /* by the set's id: the place here plus 1, or 0 */
    VECTOR(uint32_t) ids;
};

struct firefox_tables {
    struct export_stream *out;
    struct json *json;
    const struct stack_set *set;
    struct selection nodes, frames, functions, binaries;
    struct text_pool pool;
    VECTOR(const char *) strings;
};

void firefox_tables_init(struct firefox_tables *tables, struct export_stream *out,
                         struct json *json, const struct stack_set *set);
void firefox_tables_release(struct firefox_tables *tables);

/* Writes the members of a thread's object that are tables. */
void firefox_tables_write(struct firefox_tables *tables, const stack_spans *running,
                          const stack_spans *waiting, bool periods_are_time);

void firefox_milliseconds(struct json *json, const char *key, uint64_t nanoseconds);
