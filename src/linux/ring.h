/*
 * The buffers that the kernel shares with an event: a ring of records and, for hardware trace, a
 * ring of AUX bytes. An overwritable ring keeps the newest contents and never waits for its reader.
 */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "linux/kernel_interface.h"

struct ring_area {
    uint8_t *bytes; /* NULL unless mapped */
    size_t size;    /* a power of two */
    bool overwrites;
    uint64_t position; /* how far it has been read, in the kernel's unwrapped count */
};

struct ring {
    const struct kernel *kernel;
    int fd;
    struct perf_event_mmap_page *header;
    struct ring_area records, aux;
    uint64_t head; /* where the current pass ends */
};

/* These two return 0 or an errno value. `fd` stays the caller's. */
int ring_map(struct ring *ring, const struct kernel *kernel, int fd, size_t size, bool overwrites);
int ring_map_aux(struct ring *ring, size_t size, bool overwrites);
void ring_unmap(struct ring *ring);

/* Starts a pass over the records that are there now. */
void ring_begin_pass(struct ring *ring);

/* At the start of a pass: whether the kernel may have lacked room for a record. */
bool ring_is_nearly_full(const struct ring *ring);

/* The next record, or an empty span. One that wraps around is copied into `scratch`. */
struct span ring_next(struct ring *ring, struct buffer *scratch);

/* Gives the room of the records read so far back to the kernel. */
void ring_release_room(struct ring *ring);

/* For an overwritable ring: appends the records that are new since the last call, oldest first. */
void ring_copy_overwritable(struct ring *ring, struct buffer *out);

bool ring_has_new_aux(const struct ring *ring);

/* Appends the new trace, or its last `most` bytes, and returns its offset in the stream. */
uint64_t ring_copy_aux(struct ring *ring, size_t most, struct buffer *out);
