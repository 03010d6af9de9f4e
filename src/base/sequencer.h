/*
 * Puts output that was made in parallel back in order. Pieces are numbered from 0 without gaps.
 * One that comes early is parked, and written by whoever writes the piece before it.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"

/* Called by one thread at a time, in order. */
typedef struct error *sequencer_write(void *context, const struct buffer *piece);

struct sequencer *sequencer_new(unsigned jobs, sequencer_write *write, void *context);

/*
 * Takes the piece's bytes and leaves an empty buffer in their place. Waits while this piece is too
 * far ahead. False once a write has failed: stop making pieces, but submit those already numbered.
 */
bool sequencer_submit(struct sequencer *sequencer, uint64_t number, struct buffer *piece);

/* Frees the sequencer and returns the first failed write. */
struct error *sequencer_finish(struct sequencer *sequencer);
