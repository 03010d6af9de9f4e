/*
 * A page's data follows its template in blocks: zlib streams in Base64, each in a script element.
 * So nothing from a recording is ever seen by the browser's HTML parser.
 */
#pragma once

#include "base/buffer.h"

void block_append(struct buffer *page, const char *id, const struct buffer *data);
void block_append_joined(struct buffer *page, const char *id, const struct buffer *const *parts,
                         size_t count);
