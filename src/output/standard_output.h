/* Where the sinks that stream text send it. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* A sink's `write`. */
struct error *write_standard_output(void *context, const struct buffer *text);

/* If standard output is a pipe, makes it hold a whole batch, so that the reader wakes less often.
 */
void widen_standard_output(void);
