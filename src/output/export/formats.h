/* The formats that are written from a finished stack set. docs/exports.md describes them. */
#pragma once

#include "output/export/stream.h"
#include "view/stacks/walk.h"

typedef void stack_writer(struct export_stream *out, const struct stack_set *set, uint32_t event);

/* These need STACK_BY_FUNCTION, and the last a history too. */
stack_writer folded_write, svg_write, speedscope_write;

/* These need STACK_BY_ADDRESS, and the last a history too. pprof has all events, with `event` as
 * its default. */
stack_writer pprof_write, firefox_write;

/* Appends the names of the set's recordings. */
void export_title(struct buffer *out, const struct stack_set *set);
