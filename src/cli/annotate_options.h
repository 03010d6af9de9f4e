/* The options that shape a listing, for every command that shows one. */
#pragma once

#include "cli/options.h"
#include "view/annotate/listing_text.h"

struct annotate_style {
    struct listing_text_options text;
    struct source_text_options sources;
    bool intel_syntax;
    bool has_color_choice; /* else text.uses_color is yet to be decided */
};

/* clang-format off */
#define ANNOTATE_STYLE_DEFAULTS {.text.shows_source = true}
/* clang-format on */

/* Fills a struct annotate_style. */
extern const struct option_spec annotate_style_options[];

void annotate_style_release(struct annotate_style *style);
