/* Messages and progress on standard error. Any thread may call these. */
#pragma once

#include <stdint.h>

#include "base/memory.h"

enum log_level { LOG_QUIET = -1, LOG_NORMAL, LOG_VERBOSE, LOG_VERY_VERBOSE };

void log_set_level(enum log_level level);
enum log_level log_level(void);

/* "perch: MESSAGE", on one line: control characters are escaped. */
PRINTF_LIKE(1) void log_error(const char *format, ...);
PRINTF_LIKE(1) void log_warning(const char *format, ...); /* silenced by -q */
PRINTF_LIKE(1) void log_verbose(const char *format, ...); /* shown by -v */

/*
 * A progress bar, drawn only on a terminal and once the work has taken a noticeable time.
 * A `total` of 0 means unknown; `done` is then shown as bytes.
 */
void log_progress(const char *activity, uint64_t done, uint64_t total);
void log_progress_end(void);
