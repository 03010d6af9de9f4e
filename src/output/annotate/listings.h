/* Lists many functions: each is made and formatted by a worker, and they are written in order. */
#pragma once

#include "base/sequencer.h"
#include "view/annotate/listing_text.h"

struct listings_job {
    const struct listing_context *context;
    const struct hot_functions *functions;
    const struct listing_text_options *text; /* NULL for a JSON array */
    unsigned jobs;
    sequencer_write *write;
    void *write_context;
};

/* Warns once for each binary whose functions cannot be listed, and fails if none at all can. */
struct error *listings_write(const struct listings_job *job);
