/* Whole files that were compressed: kernel modules and MiniDebugInfo. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/*
 * Fills an empty buffer. False if the bytes are not xz, zstd or gzip, are damaged, or unpack to
 * more than a thousand times their size or 1 GiB.
 */
bool unpack(struct span packed, struct buffer *unpacked);
