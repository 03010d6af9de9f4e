/*
 * Decodes ETMv4 and ETE. A trace unit repeats all its state every few kilobytes, so a stream can be
 * cut there and its parts decoded side by side. The exact place is a join: just after the packet
 * by which a decoder that began at an alignment packet knows all that an earlier one does.
 */
#pragma once

#include "hwtrace/path_builder.h"

/* A join lies within this many bytes of its alignment packet. */
enum { ETM4_JOIN_REACH = 256 };

/* A stream that speculates has no joins. */
bool etm4_can_be_cut(const struct trace_unit *unit);

/* The offset of the join after the alignment packet at `alignment`, or 0 if it has none. */
size_t etm4_find_join(const struct trace_unit *unit, struct span bytes, size_t alignment);

/*
 * Decodes `bytes`. If `join` is not 0, they start with an alignment packet, and another decoder
 * covers what comes before that offset.
 */
void etm4_decode(struct path_builder *builder, struct span bytes, size_t join);
