/* For targets that run whole commands: a temporary folder, which is their home and workplace. */
#pragma once

#include "fuzz/support/fuzz.h"

/* Makes the folder, or empties it. */
void folder_reset(void);

/* NULL until then. */
const char *folder_path(void);

void folder_put(const char *name, struct span bytes);
PRINTF_LIKE(2) void folder_put_text(const char *name, const char *format, ...);

/*
 * Writes the files that one input holds. Each but the first, which is called `first_name`, follows
 * a line "==> NAME".
 */
void folder_unpack(struct span input, const char *first_name);

/* Runs a perch command line. It may fail, but whatever it prints must be printable. */
PRINTF_LIKE(1) void folder_run(const char *format, ...);
