/* Scoped locking, and work done once on first use. Zeroed mutexes and `once`s are ready to use. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/memory.h"

static inline void lock_release_at(pthread_mutex_t **mutex)
{
    pthread_mutex_unlock(*mutex);
}

/* Holds the mutex until the end of the enclosing block. */
#define LOCK_SCOPE(mutex) \
    __attribute__((unused)) CLEANUP(lock_release_at) pthread_mutex_t *held_mutex_ = \
        (pthread_mutex_lock(mutex), (mutex))

struct once {
    atomic_bool done;
    pthread_mutex_t mutex;
};

/*
 * True for exactly one caller, who does the work and calls once_end; the others wait for that.
 *
 *     if (once_begin(&object->symbols_once)) {
 *         load_symbols(object);
 *         once_end(&object->symbols_once);
 *     }
 */
static inline bool once_begin(struct once *once)
{
    if (LIKELY(atomic_load_explicit(&once->done, memory_order_acquire)))
        return false;
    pthread_mutex_lock(&once->mutex);
    if (!atomic_load_explicit(&once->done, memory_order_relaxed))
        return true;
    pthread_mutex_unlock(&once->mutex);
    return false;
}

/* The same, but false at once if another thread is doing the work. */
static inline bool once_try_begin(struct once *once)
{
    if (atomic_load_explicit(&once->done, memory_order_acquire) ||
        pthread_mutex_trylock(&once->mutex) != 0)
        return false;
    if (!atomic_load_explicit(&once->done, memory_order_relaxed))
        return true;
    pthread_mutex_unlock(&once->mutex);
    return false;
}

static inline void once_end(struct once *once)
{
    atomic_store_explicit(&once->done, true, memory_order_release);
    pthread_mutex_unlock(&once->mutex);
}
