/* What `perch export` needs of a format. cli/commands/export.c has the table of them. */
#pragma once

#include "cli/common_options.h"
#include "output/export/stream.h"

typedef VECTOR(const char *) input_list;

struct export_values {
    struct session_options session;
    input_list inputs; /* never empty for a format; NULL stands for the default */
    const char *format, *output, *binary, *event;
    bool no_inline;
};

/* Reads the recordings and writes the whole file. */
typedef struct error *export_function(const struct invocation *invocation,
                                      const struct export_values *values,
                                      struct export_stream *out);

export_function export_folded, export_svg, export_pprof, export_firefox, export_speedscope,
    export_perfetto;
export_function export_autofdo, export_profgen, export_bolt;
