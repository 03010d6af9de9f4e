/* The events and features of a rewritten recording. */
#pragma once

#include "output/rewrite/rewrite.h"

struct rewritten_header {
    event_list events; /* one for each of the input's, at the same index */
    /* New events cannot be told from the old ones unless every record is given an ID. */
    bool adds_identifiers;
    bool replaces_trace;       /* with samples */
    bool has_timeless_samples; /* among those */
};

/* Derives the events, and gives the writer the features that still hold. */
struct error *rewritten_header_build(struct rewritten_header *header, const struct session *session,
                                     const struct rewrite_options *options, struct writer *writer);
void rewritten_header_release(struct rewritten_header *header);
