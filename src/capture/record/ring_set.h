/*
 * The rings of a recording. All the events of one CPU, or with --per-thread of one thread, write to
 * one ring; overwritable events share a second.
 */
#pragma once

#include "capture/open_events.h"
#include "linux/ring.h"

struct ring_slot {
    struct ring ring;
    uint32_t index;   /* the place of its CPU or thread, as ID_INDEX and AUXTRACE records give it */
    int32_t cpu, tid; /* -1: any */
    bool overwrites;
    int trace_fd;    /* the descriptor that fills the AUX area, or -1 */
    VECTOR(int) fds; /* all that write to it */
    size_t hung_up;  /* how many leading ones belong to threads that have ended */
};

struct ring_set {
    VECTOR(struct ring_slot) slots;
};

/* Sizes are in bytes. With 0, the set takes what suits the events and the locked-memory limit. */
struct ring_sizes {
    size_t records, aux;
};

/* "PAGES[,PAGES]", where either may be missing or be a size with a unit. */
struct error *ring_sizes_parse(const char *text, struct ring_sizes *sizes);

struct error *ring_set_map(struct ring_set *set, const struct open_events *events,
                           struct ring_sizes sizes, bool is_snapshot);

uint32_t ring_index_of(const struct target *target, const struct event_descriptor *descriptor);

/* The descriptor to poll for this ring, or -1 once all of its threads have ended. */
static inline int ring_slot_poll_fd(const struct ring_slot *slot)
{
    return slot->hung_up < slot->fds.count ? slot->fds.items[slot->hung_up] : -1;
}

void ring_set_release(struct ring_set *set);
