/* Hardware breakpoints: mem:ADDRESS[/LENGTH][:ACCESS][:MODIFIERS]. */
#pragma once

#include "base/error.h"
#include "sample/attr.h"

#define BREAKPOINT_PREFIX "mem:"

/* `modifiers` gets the end of `text`, or "". */
struct error *breakpoint_parse(const char *text, struct event_attr *attr, const char **modifiers);
