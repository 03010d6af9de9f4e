/*
 * A failed operation returns a `struct error *`; NULL is success. The message names the file, the
 * cause and the remedy, as in "perf.data: is empty; record it again". Only cli/ prints errors.
 */
#pragma once

#include "base/memory.h"

struct error {
    char *message;
    int system_code; /* an errno value, or 0 */
};

/* Returns from the calling function if the operation fails. */
#define TRY(operation) \
    do { \
        struct error *try_error_ = (operation); \
        if (UNLIKELY(try_error_)) \
            return try_error_; \
    } while (0)

NEVER_NULL PRINTF_LIKE(1) struct error *error_new(const char *format, ...);

/* The message, then ": " and the system's text for `code`. */
NEVER_NULL PRINTF_LIKE(2) struct error *error_system(int code, const char *format, ...);

/* Puts "context: " before the message. Passes NULL through. */
PRINTF_LIKE(2) struct error *error_prefix(struct error *error, const char *format, ...);

void error_free(struct error *error);
DEFINE_CLEANUP(error)
