/* What `perch export` needs of a format. cli/commands/export.c has the table of them. */
#pragma once

#include "cli/common_options.h"

struct export_values {
    struct session_options session;
    const char *format, *output, *binary;
};

/* Reads the recording and appends the whole file to `out`. */
typedef struct error *export_function(const struct invocation *invocation,
                                      const struct export_values *values, struct buffer *out);

export_function export_autofdo, export_profgen, export_bolt;
