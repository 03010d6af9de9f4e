/*
 * A gap that follows a return at once hides its target, but the trace may hold the call or the
 * exception that it returns from. That is looked for backwards, as far as the last gap. It counts
 * only if every return between the two went where its own call or exception said.
 */
#pragma once

#include "hwtrace/chunks.h"

/* Fills in such targets in the chunk's path. Earlier chunks are decoded again if need be. */
void hidden_returns_resolve(const struct chunk *chunk, const struct path_builder *builder,
                            struct buffer *scratch);
