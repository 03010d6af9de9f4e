/* A report as JSON; docs/report.md describes the form. */
#pragma once

#include "base/json.h"
#include "view/report/report.h"

/* Adds the array "tables" to the open object. */
void report_json(struct json *json, const struct report *report);
