/* The tables of --total-cycles, as text and as JSON. */
#pragma once

#include "base/json.h"
#include "view/report/report.h"

void blocks_text(struct buffer *out, const struct report *report, const struct report_table *table,
                 bool is_bare);

/* Adds the array "blocks" to the open object. */
void blocks_json(struct json *json, const struct report *report, const struct report_table *table);
