/* Moves records and trace from the rings to a writer, noting on the way what they refer to. */
#pragma once

#include "capture/record/ring_set.h"
#include "capture/record/used_files.h"
#include "perfdata/writer.h"

struct collector_totals {
    uint64_t samples, lost_records, trace_buffers, truncated_traces;
    bool saw_full_ring;
    uint64_t first_time, last_time; /* of samples; 0 until one has a time */
};

/* Zero it, then set the first three members. */
struct collector {
    const struct recording *described; /* the events and their IDs */
    struct used_files *files;
    struct writer *writer;
    struct collector_totals totals;
    struct buffer staged, wrapped;
    struct sample_scratch *scratch;
    unsigned rounds_owed;
    bool takes_mappings_first;
};

/* Records that perch has made itself. */
struct error *collector_add(struct collector *collector, const struct buffer *records);

/*
 * Starts a pass over what the rings hold now, which collector_take_records goes on with. Tasks and
 * mappings are taken at once: a thread moves between CPUs, and a file that ends in mid-pass must
 * not have its samples from one ring without its mappings from another.
 */
void collector_begin_pass(struct collector *collector, struct ring_set *rings);

/* An overwritable ring gives the newest records that it holds. */
struct error *collector_take_records(struct collector *collector, struct ring_slot *slot);

/* Takes the new trace, or its last `most` bytes. */
struct error *collector_take_trace(struct collector *collector, struct ring_slot *slot,
                                   size_t most);

/*
 * Writes what is staged. `ends_round` says that every ring has been emptied, which lets a reader
 * put earlier records in order.
 */
struct error *collector_flush(struct collector *collector, bool ends_round);

void collector_release(struct collector *collector);
