/* The screen of an annotated function. */
#pragma once

#include "tui/browser.h"
#include "view/annotate/listing_text.h"
#include "view/browse/explorer.h"

/* What the browser's listings are made from. Keys change `text`, for later listings too. */
struct listing_source {
    struct listing_context context; /* a disassembler is loaded on first use, and left here */
    struct listing_text_options text;
    bool intel_syntax;
    struct explorer *explorer; /* if set, it gives the counts */
    const struct hot_functions
        *functions; /* those that < and > go through; NULL: all with samples */
};

struct error *listing_screen_open(struct browser *browser, struct listing_source *source,
                                  const struct code_function *function);

/* For the function that holds a site of the explorer's report. Errors are shown. */
void listing_screen_open_site(struct browser *browser, struct listing_source *source,
                              uint32_t site);
