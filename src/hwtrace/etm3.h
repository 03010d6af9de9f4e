/* ETMv3 and PTM, the protocols of 32-bit cores, are decoded by the OpenCSD library. */
#pragma once

#include "base/buffer.h"
#include "hwtrace/path_builder.h"

/* The library has process-wide state, so calls from different threads take turns. */
void etm3_decode(struct path_builder *builder, struct span bytes);

/* Appends a line for each packet. */
void etm3_dump(const struct trace_unit *unit, struct span bytes, struct buffer *text);
