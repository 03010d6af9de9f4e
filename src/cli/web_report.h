/* Counts a recording for the web report, and writes the page. */
#pragma once

#include "cli/common_options.h"
#include "dwarf/source_text.h"

struct web_report_options {
    const char *path;
    struct source_text_options sources;
    bool intel_syntax, no_inline;
};

/* The options of the page's listings. Release `sources`. */
extern const struct option_spec web_report_code_options[];

struct error *web_report_write(const struct invocation *invocation,
                               const struct session_options *reading,
                               const struct web_report_options *options);
