/* Trace packets as text, for -D. */
#pragma once

#include "base/buffer.h"
#include "hwtrace/input.h"

/* Appends a heading for each source in the fragment, and a line for each of its packets. */
void trace_fragment_dump(const struct trace_input *input, const struct trace_fragment *fragment,
                         struct buffer *text);
