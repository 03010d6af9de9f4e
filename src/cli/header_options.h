/* --header and its kin, which report and script share. */
#pragma once

#include "cli/options.h"
#include "pipeline/session.h"

struct header_options {
    bool comes_first, is_alone, is_full;
};

extern const struct option_spec header_option_table[];

static inline bool header_is_wanted(const struct header_options *options)
{
    return options->comes_first || options->is_alone;
}

/* Prints nothing unless it is wanted. If no run is to follow, it also tells of an early end. */
struct error *header_print(const struct header_options *options, const struct session *session);
