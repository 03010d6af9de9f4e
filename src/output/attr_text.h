/* An event's attr in perf's words: each field that is not zero, with bit masks spelt out. */
#pragma once

#include "base/buffer.h"
#include "sample/attr.h"

enum attr_layout {
    ATTR_LAYOUT_BLOCK,  /* record -vv: a field a line, under a heading and between rules */
    ATTR_LAYOUT_COLONS, /* evlist -v: "type: 1 (PERF_TYPE_SOFTWARE), size: 136" */
    ATTR_LAYOUT_EQUALS, /* --header: "type = 1 (PERF_TYPE_SOFTWARE), size = 136" */
};

/* What the numbers in `type` and `config` stand for, where the caller knows; else NULL. */
struct attr_names {
    const char *pmu, *config;
};

/* `names` may be NULL. Only a block ends with a newline. */
void attr_text(struct buffer *out, const struct event_attr *attr, const struct attr_names *names,
               enum attr_layout layout);
