/*
 * A location is a place in an object, whichever process mapped it and wherever. Each is interned
 * once for all workers and named at most once, so stages count and compare small ids. Ids depend on
 * thread timing: never let them decide an order that users see.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Dense, from 1. */
typedef uint32_t location_id;
enum { NO_LOCATION = 0 };

/* The values are those of PERF_RECORD_MISC_CPUMODE_MASK. */
enum cpu_mode {
    CPU_MODE_UNKNOWN,
    CPU_MODE_KERNEL,
    CPU_MODE_USER,
    CPU_MODE_HYPERVISOR,
    CPU_MODE_GUEST_KERNEL,
    CPU_MODE_GUEST_USER,
};

struct location_key {
    struct object *object; /* NULL where nothing was mapped */
    /* A file offset; the address itself in the kernel, in anonymous memory and without object. */
    uint64_t offset;
    uint8_t cpu_mode;
    bool is_return_address; /* the call, which names the line, lies just before it */
};

struct location {
    struct location_key key;
    /* Remembered by location_symbol() and location_source(). */
    _Atomic(const void *) symbol_cache, source_cache;
    _Atomic uint8_t ending_cache; /* what it means when a call chain ends here; 0 until asked */
};

/* Any thread may call these. Locations never move. */
struct location_table *location_table_new(void);
location_id location_table_intern(struct location_table *table, struct location_key key);
struct location *location_table_get(const struct location_table *table, location_id id);

/* Starts loading what interning the key will read, so that several look-ups can overlap. */
void location_table_prefetch(const struct location_table *table, struct location_key key);

/* Every id so far is below this. */
location_id location_table_limit(const struct location_table *table);
void location_table_free(struct location_table *table);
